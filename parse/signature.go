package parse

import (
	"go/types"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/selector"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// A signature answers what package policy asks about a method's types.
type signature struct {
	m         *model.Method
	typ       *types.Signature
	selectors selector.Resolver
}

// findError finds the result that says whether a call failed, or says why there is none.
func (s signature) findError(directives *policy.Directives) diag.Problem {
	m, results := s.m, s.typ.Results()
	for m.Error = results.Len() - 1; m.Error >= 0; m.Error-- {
		if types.Identical(results.At(m.Error).Type(), shape.Error) {
			break
		}
	}
	if directives.Take("result-error", s.needsResultError()) != nil {
		if m.Error, m.ResultError = 1, model.LastResult; shape.IsSettable(results.At(0).Type()) {
			m.ResultError = model.SettableResult
		}
	}
	if m.Error >= 0 {
		return diag.None
	}
	problem := diag.Aboutf(m.Name, "has no error result").Fixf("add one, or remove the directive")
	for v := range results.Variables() {
		if shape.IsError(v.Type()) {
			problem = diag.Aboutf(m.Name, "returns %s, which cannot hold the wrapper's own errors", s.selectors.Source.String(v.Type())).Fixf("make it return error")
			problem.Surprising = true
			return problem
		}
	}
	if s.holdsError() {
		problem = diag.Aboutf(m.Name, "keeps its error in its result, and has no result-error directive").Fixf("add //retry:result-error")
		problem.Surprising = directives.Nearest("result-error").Directive == nil
	}
	return problem
}

func (s signature) holdsError() bool {
	return s.typ.Results().Len() == 1 && shape.HoldsError(s.typ.Results().At(0).Type())
}

func (s signature) needsResultError() (obstacle diag.Problem) {
	switch {
	case s.m.Error >= 0:
		obstacle = diag.Aboutf(s.m.Name, "has an error result").Fixf("remove the directive")
	case s.holdsError():
		return diag.None
	default:
		obstacle = diag.Aboutf(s.m.Name, "does not return one value with a method Err() error").Fixf("make it return that or an error")
	}
	obstacle.Routine = true
	return obstacle
}

func (s signature) hasParam(name string) bool {
	_, _, problem := s.selectors.Param(s.m.Name, s.typ, name)
	return problem == diag.None
}

// key resolves the PARAM or PARAM.Field of an idempotency key.
func (s signature) key(text string) (*model.Place, diag.Problem) {
	return s.find(text, shape.IsKey, "a string, an integer, bytes, a fmt.Stringer or a pointer to one")
}

func (s signature) partition(text string) (*model.Place, diag.Problem) {
	return s.find(text, shape.IsPartition, "a string, an integer, a bool, bytes, a fmt.Stringer or a pointer to one")
}

// value resolves what is logged. A context or a function would show only its insides.
func (s signature) value(text string) (*model.Place, diag.Problem) {
	return s.find(text, func(t types.Type) bool { return shape.ContextKind(t) == model.NoContext && !shape.IsFunc(t) },
		"a value that can be printed, such as one of its fields")
}

// find resolves a selector, whose type must be as wanted.
func (s signature) find(text string, accept func(types.Type) bool, wanted string) (*model.Place, diag.Problem) {
	place, t, problem := s.selectors.Param(s.m.Name, s.typ, text)
	if problem == diag.None && !accept(t) {
		problem = diag.Newf("%s is of type %s", text, s.selectors.Source.String(t)).Fixf("name %s", wanted)
		problem.Surprising = true
	}
	return &place, problem
}

// predicate checks the function of on-result, which is nil if w names none.
func (s signature) predicate(w directive.Word, d *declaration) (*model.Piece, diag.Problem) {
	if d == nil {
		return nil, diag.None
	}
	switch first := s.typ.Results().At(0).Type(); {
	case s.m.Error == 0:
		return &d.name, diag.Aboutf(s.m.Name, "has no result before its error").Fixf("remove the directive")
	case !shape.IsPredicate(s.selectors.Package, d.Type(), first) || w.Text[0] == '*':
		return &d.name, diag.Newf("%s cannot judge the result of %s", w.Text, s.m.Name).Fixf("name a func(%s) bool", s.selectors.Source.String(first))
	}
	return &d.name, diag.None
}

// condition finds the parameter for the function of if=, which is nil if w names none.
func (s signature) condition(w directive.Word, d *declaration) (*model.Condition, diag.Problem) {
	if d == nil {
		return nil, diag.None
	}
	_, isType := d.Object.(*types.TypeName)
	fits := s.paramsOf(func(t types.Type) bool { return shape.IsPredicate(s.selectors.Package, d.Type(), t) })
	switch {
	case len(fits) == 0 || isType || w.Text[0] == '*':
		problem := diag.Aboutf(s.m.Name, "has no parameter that %s, a %s, can judge", w.Text, s.selectors.Source.String(d.Type()))
		return nil, problem.Fixf("name a func(T) bool, where T is the type of one parameter")
	case len(fits) > 1:
		first, second := selector.ParamName(s.typ, fits[0]), selector.ParamName(s.typ, fits[1])
		return nil, diag.Newf("%s could judge %s or %s of %s", w.Text, first, second, s.m.Name).
			Asks("give one of them a type of its own, or give %s another mark", s.m.Name)
	}
	return &model.Condition{Func: d.name, Param: fits[0]}, diag.None
}

// paramsOf returns the parameters whose types are accepted.
func (s signature) paramsOf(accept func(types.Type) bool) (found []int) {
	for i := range s.typ.Params().Len() {
		if accept(s.typ.Params().At(i).Type()) {
			found = append(found, i)
		}
	}
	return found
}
