package templates

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/retrygen/retrygen/internal/model"
)

// A method emits one method of a wrapper.
type method struct {
	*signature
	m        *model.Method
	receiver string // "" in the closure of a function type

	ctx, err string
	result   string            // the variable for what Call or Hedge returns; "" with Do
	bundle   string            // its type, if that holds several results
	names    []string          // of several results, by index: fields of the bundle, or else variables
	outputs  []string          // the fields of the bundle for Values.Outputs
	watches  map[string]string // the variables for callbacks, by label
	shadowed []int             // the parameters of which an attempt has its own variable
}

func (f *function) newMethod(m *model.Method) *method {
	if m.Policy != nil {
		f.referBody(m)
	}
	for _, h := range m.Handed {
		f.reserve(h.Of.Wrapper)
		f.refer(slices.Concat(h.TypeArgs...)...)
	}
	return &method{signature: f.declare(m.Signature), m: m, watches: map[string]string{}}
}

func (w *wrapper) method(m *model.Method) jen.Code {
	e := w.newFunction().newMethod(m)
	e.receiver = e.take("r", "w")
	receiver := jen.Id(e.receiver).Op("*").Add(w.instance(w.Wrapper))
	return comment(docOf(m)...).Func().Params(receiver).Add(e.header()).Block(e.body()...)
}

// referBody reserves what the body of a guarded method refers to.
func (f *function) referBody(m *model.Method) {
	f.refer(from(retryPackage, "Call"), from(retrywrapPackage, "Key"), from(retryargPackage, "Map"), from(contextPackage, "Context"))
	for _, r := range m.Results {
		f.refer(r.Type...)
	}
	if m.Policy != nil && m.Policy.OnResult != nil {
		f.refer(*m.Policy.OnResult)
	}
	if m.Policy != nil && m.Policy.If != nil {
		f.refer(m.Policy.If.Func)
	}
	f.referValues(m)
	f.refer(f.streamNames(m)...)
}

// member returns a field of the wrapper, or the variable that stands for it in a closure.
func (e *method) member(name string) *jen.Statement {
	if e.receiver == "" {
		return jen.Id(name)
	}
	return jen.Id(e.receiver).Dot(name)
}

// callOn calls this method on what the wrapper has in the given field.
func (e *method) callOn(field string, args []jen.Code) *jen.Statement {
	if e.receiver == "" {
		return e.member(field).Call(args...)
	}
	return e.member(field).Dot(e.m.Name).Call(args...)
}

func (e *method) guard() *jen.Statement { return e.member(e.guards[e.m]) }

// body returns the statements of the method. Its header must have been written.
func (e *method) body() []jen.Code { return append(e.unwrapParams(), e.calls()...) }

func (e *method) calls() []jen.Code {
	if e.m.Stream != nil {
		return e.streamBody()
	}
	if e.m.Policy != nil {
		return e.guardedBody()
	}
	call := e.callOn(e.next, e.arguments())
	if e.m.Wrapped == nil {
		return []jen.Code{e.forward(call)}
	}
	if len(e.Results) == 1 {
		return []jen.Code{jen.Return(e.wrapResults(call)...)}
	}
	var results []jen.Code
	for i, r := range e.Results {
		results = append(results, jen.Id(e.take(r.Name, fmt.Sprintf("r%d", i+1))))
	}
	return []jen.Code{jen.List(results...).Op(":=").Add(call), jen.Return(e.wrapResults(slices.Clone(results)...)...)}
}

// guardedBody returns the body of a method that has a policy.
func (e *method) guardedBody() []jen.Code {
	if e.m.ResultError != model.NoResultError { // from here on, it is like any method that returns (T, error)
		e.Results = append(slices.Clip(e.Results), model.Var{})
	}
	body, ctx := e.nameContext()
	body = append(body, e.nameResults()...)
	prelude, args := e.args()
	body = append(body, prelude...)

	run, outcome := e.retry("Do"), []jen.Code{jen.Id(e.err)}
	if e.result != "" {
		run, outcome = e.retry("Call"), []jen.Code{jen.Id(e.result), jen.Id(e.err)}
	}
	if e.m.Policy.Hedge > 0 {
		run = e.retry("Hedge")
	}
	if e.m.ResultError == model.LastResult {
		if run = e.retrywrap("CallLast"); !e.m.Policy.Fallback {
			outcome[1] = jen.Id("_")
		}
	}
	call := run.Call(append([]jen.Code{ctx, e.guard(), e.attempt()}, args...)...)
	asItIs := e.bundle == "" && len(e.Results) == len(outcome) && e.m.Error == len(outcome)-1 && e.m.Wrapped == nil && e.m.ResultError != model.LastResult
	if asItIs && !e.m.Policy.Fallback {
		return append(body, e.finish(call))
	}
	body = append(body, jen.List(outcome...).Op(":=").Add(call))
	switch copyBack := e.copyBack(); {
	case !e.m.Policy.Fallback:
		body = append(body, copyBack...)
	case copyBack == nil:
		body = append(body, e.fallBack(ctx))
	default:
		body = append(body, e.fallBack(ctx).Else().Block(copyBack...))
	}
	return append(body, e.finish(e.wrapResults(e.results()...)...))
}

// finish returns the results, with the error inside if that is where it belongs.
func (e *method) finish(results ...jen.Code) jen.Code {
	switch e.m.ResultError {
	case model.SettableResult:
		return jen.Return(e.retrywrap("SetErr").Call(results...))
	case model.LastResult:
		return jen.Return(results[0])
	default:
		return jen.Return(results...)
	}
}

// invoke calls the wrapped method in an attempt, with the attempt's context.
func (e *method) invoke(args []jen.Code) jen.Code {
	call := e.callOn(e.next, e.withContext(args, jen.Id(e.ctx)))
	if e.m.Moves {
		return e.retryarg("Moved").Call(call)
	}
	return e.withError(call)
}

// withError has call return its error beside its result, if it keeps it inside.
func (e *method) withError(call jen.Code) jen.Code {
	if e.m.ResultError == model.NoResultError {
		return call
	}
	return e.retrywrap("ErrOf").Call(call)
}

// fallBack calls the fallback if the call with the context ctx has given up.
func (e *method) fallBack(ctx jen.Code) *jen.Statement {
	cause := jen.Id(e.take("cause"))
	call := e.callOn(e.fallback, e.withContext(e.arguments(cause), e.guard().Dot("FallbackContext").Call(ctx, cause)))
	check := jen.If(cause.Clone().Op(":=").Id(e.err), e.guard().Dot("ShouldFallBack").Call(cause))
	if e.m.ResultError == model.LastResult {
		return check.Block(jen.Id(e.result).Op("=").Add(call))
	}
	return check.Block(
		jen.List(e.results()...).Op("=").Add(e.withError(call)),
		jen.Id(e.err).Op("=").Add(e.guard()).Dot("FellBack").Call(cause, jen.Id(e.err)),
	)
}
