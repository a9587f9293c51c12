package parse

import (
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/selector"
	"github.com/retrygen/retrygen/parse/internal/shape"
	"github.com/retrygen/retrygen/parse/internal/values"
)

// A signature answers what package policy asks about a method's types.
type signature struct {
	values.Method
	selectors selector.Resolver
	names     *resolver
}

// findError finds the result that says whether a call failed, or says why there is none.
func (s signature) findError() diag.Problem {
	s.Error = len(s.Out) - 1
	for s.Error >= 0 && !types.Identical(s.Out[s.Error], shape.Error) {
		s.Error--
	}
	if s.Directives.Take("result-error", s.needsResultError()) != nil {
		s.Error, s.ResultError = 1, model.LastResult
		if shape.IsSettable(s.Out[0]) {
			s.ResultError = model.SettableResult
		}
	}
	if s.Error >= 0 {
		return diag.None
	}
	problem := diag.Aboutf(s.Name, "has no error result").Fixf("add one, or remove the directive")
	for _, t := range s.Out {
		if shape.IsError(t) {
			problem = diag.Aboutf(s.Name, "returns %s, which cannot hold the wrapper's own errors",
				s.names.writer.String(t)).
				Fixf("make it return error")
			problem.Surprising = true
			return problem
		}
	}
	if s.holdsError() {
		problem = diag.Aboutf(s.Name, "keeps its error in its result, and has no result-error directive").
			Fixf("add //retry:result-error")
		problem.Surprising = s.Directives.Nearest("result-error").Directive == nil
	}
	return problem
}

func (s signature) holdsError() bool {
	return len(s.Out) == 1 && shape.HoldsError(s.Out[0])
}

func (s signature) needsResultError() (obstacle diag.Problem) {
	switch {
	case s.Error >= 0:
		obstacle = diag.Aboutf(s.Name, "has an error result")
	case s.holdsError():
		return diag.None
	default:
		obstacle = diag.Aboutf(s.Name, "does not return one value with a method Err() error").
			Fixf("make it return that or an error")
	}
	obstacle.Routine = true
	return obstacle
}

func (s signature) HasParam(name string) bool {
	_, _, problem := s.selectors.Param(s.Name, s.Type, name)
	return problem == diag.None
}

// Key resolves the PARAM or PARAM.Field of an idempotency key.
func (s signature) Key(text string) (*model.Place, diag.Problem) {
	return s.find(text, shape.IsKey, "a string, an integer, bytes, a fmt.Stringer or a pointer to one")
}

func (s signature) Partition(text string) (*model.Place, diag.Problem) {
	return s.find(text, shape.IsPartition, "a string, an integer, a bool, bytes, a fmt.Stringer or a pointer to one")
}

// Value resolves what is logged. A context or a function would show only its insides.
func (s signature) Value(text string) (*model.Place, diag.Problem) {
	return s.find(text, func(t types.Type) bool { return shape.ContextKind(t) == model.NoContext && !shape.IsFunc(t) },
		"a value that can be printed, such as one of its fields")
}

// find resolves a selector, whose type must be as wanted.
func (s signature) find(text string, accept func(types.Type) bool, wanted string) (*model.Place, diag.Problem) {
	place, t, problem := s.selectors.Param(s.Name, s.Type, text)
	if problem == diag.None && !accept(t) {
		problem = diag.Newf("%s is of type %s", text, s.names.writer.String(t)).Fixf("name %s", wanted)
		problem.Surprising = true
	}
	return &place, problem
}

// Predicate checks the function of on-result, which is nil if w names none.
func (s signature) Predicate(w directive.Word) (*model.Piece, diag.Problem) {
	d := s.names.predicates[w]
	if d == nil {
		return nil, diag.None
	}
	switch first := s.Out[0]; {
	case s.Error == 0:
		return &d.name, diag.Aboutf(s.Name, "has no result before its error")
	case !shape.IsPredicate(s.selectors.Package, d.Type(), first) || w.Text[0] == '*':
		return &d.name, diag.Newf("%s cannot judge the result of %s", w.Text, s.Name).
			Fixf("name a func(%s) bool", s.names.writer.String(first))
	}
	return &d.name, diag.None
}

// Condition finds the parameter for the function of if=, which is nil if w names none.
func (s signature) Condition(w directive.Word) (*model.Condition, diag.Problem) {
	d := s.names.predicates[w]
	if d == nil {
		return nil, diag.None
	}
	_, isType := d.Object.(*types.TypeName)
	var fits []int
	for i, t := range s.In {
		if shape.IsPredicate(s.selectors.Package, d.Type(), t) {
			fits = append(fits, i)
		}
	}
	switch {
	case len(fits) == 0 || isType || w.Text[0] == '*':
		problem := diag.Aboutf(s.Name, "has no parameter that %s, a %s, can judge",
			w.Text, s.names.writer.String(d.Type()))
		return nil, problem.Fixf("name a func(T) bool, where T is the type of one parameter")
	case len(fits) > 1:
		first, second := s.Param(fits[0]).Label, s.Param(fits[1]).Label
		return nil, diag.Newf("%s could judge %s or %s of %s", w.Text, first, second, s.Name).
			Asks("give one of them a type of its own, or give %s another mark", s.Name)
	}
	return &model.Condition{Func: d.name, Param: fits[0]}, diag.None
}

func (s signature) Rules(w directive.Word) []model.Rule { return s.names.rules[w] }

func (s signature) TakesRequest() bool {
	return slices.ContainsFunc(s.In, func(t types.Type) bool { return shape.PointsTo(t, "net/http", "Request") })
}
