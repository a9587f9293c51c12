package policy

import (
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// FindError finds the result that says whether a call failed, or says why there is none.
func (m *Method) FindError() *Problem {
	m.Error = len(m.Out) - 1
	for m.Error >= 0 && !types.Identical(m.Out[m.Error], shape.Error) {
		m.Error--
	}
	if !m.take("result-error", m.needsResultError()).Off {
		m.Error, m.ResultError = 1, model.LastResult
		if shape.IsSettable(m.Out[0]) {
			m.ResultError = model.SettableResult
		}
	}
	switch own := slices.IndexFunc(m.Out, shape.IsError); {
	case m.Error >= 0:
		return nil
	case own >= 0:
		return m.Problemf("returns %s, which cannot hold the wrapper's own errors", m.TypeString(m.Out[own])).
			Fixf("make it return error").AsSurprise()
	case m.HoldsError():
		problem := m.Problemf("keeps its error in its result, and has no result-error directive")
		problem.surprising = m.Nearest("result-error").Name == ""
		return problem.Fixf("add //retry:result-error")
	}
	return m.Problemf("has no error result").Fixf("add one, or remove the directive")
}

// HoldsError reports whether m's only result keeps an error inside, as a go-redis command does.
func (m *Method) HoldsError() bool {
	return len(m.Out) == 1 && shape.HasGetter(m.Out[0], "Err", shape.Error) && !shape.HasContext(m.Out[0])
}

func (m *Method) needsResultError() (obstacle *Problem) {
	switch {
	case m.Error >= 0:
		obstacle = m.Problemf("has an error result")
	case m.HoldsError():
		return nil
	default:
		obstacle = m.Problemf("does not return one value with a method Err() error").
			Fixf("make it return that or an error")
	}
	obstacle.Routine = true
	return obstacle
}

func (m *Method) needsContext() *Problem {
	switch m.Context.Kind {
	case model.NoContext:
		return m.Problemf("takes no context.Context").Fixf("add one, or remove the directive")
	case model.CustomContext:
		return m.Problemf("takes a context of its own type, which the wrapper cannot derive from").
			Fixf("take a context.Context, or remove the directive").AsSurprise()
	case model.CarriedContext:
		return m.Problemf("takes its context from a parameter that has no WithContext").
			Fixf("give that type a method WithContext(context.Context) that returns a copy, or take a context.Context").
			AsSurprise()
	default:
		return nil
	}
}

// needsResult returns an obstacle unless the function of on-result can judge the first result.
func (m *Method) needsResult(e Entry) *Problem {
	switch name := e.Names[0].Text; {
	case m.Error == 0:
		return m.Problemf("has no result before its error")
	case !shape.IsPredicate(m.Loaded, e.Func.Type(), m.Out[0]) || name[0] == '*':
		return NewProblem("%s cannot judge the result of %s", name, m.Name).
			Fixf("name a func(%s) bool", m.TypeString(m.Out[0]))
	}
	return nil
}

// condition finds the parameter for the function of if=.
func (m *Method) condition(e Entry) (*model.Condition, *Problem) {
	if e.Func == nil {
		return nil, nil
	}
	_, isType := e.Func.Object.(*types.TypeName)
	var fits []model.Place
	for i, t := range m.In {
		if shape.IsPredicate(m.Loaded, e.Func.Type(), t) {
			fits = append(fits, m.Param(i))
		}
	}
	switch name := e.If.Text; {
	case fits == nil || isType || name[0] == '*':
		return nil, m.Problemf("has no parameter that %s, a %s, can judge", name, m.TypeString(e.Func.Type())).
			Fixf("name a func(T) bool, where T is the type of one parameter")
	case len(fits) > 1:
		return nil, NewProblem("%s could judge %s or %s of %s", name, fits[0].Label, fits[1].Label, m.Name).
			Asks("give one of them a type of its own, or give %s another mark", m.Name)
	}
	return &model.Condition{Func: e.Func.Source, Param: fits[0].Var}, nil
}
