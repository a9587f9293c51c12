package templates

import (
	"fmt"
	"slices"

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
	outputs  []string          // an attempt's own copies of Values.Outputs, in the bundle
	watches  map[string]string // the variables for callbacks, by label
	shadowed []int             // the parameters of which an attempt has its own variable
}

// newMethod names m's parameters, after the given names and all that its body refers to.
func (w *wrapper) newMethod(m *model.Method, outer ...string) *method {
	declare := func(outer []string) *method {
		return &method{signature: w.newFunction(outer...).declare(m.Signature), m: m, watches: map[string]string{}}
	}
	return declare(append(outer, w.referredBy(func() { declare(nil).body() })...))
}

func (w *wrapper) method(m *model.Method) string {
	e := w.newMethod(m)
	e.receiver = e.take("r", "w")
	return comment(docOf(m)...) + block(e.method(e.receiver, "*"+w.instance(w.Wrapper)), e.body()...)
}

// member returns a field of the wrapper, or the variable that stands for it in a closure.
func (e *method) member(name string) string {
	if e.receiver == "" {
		return name
	}
	return e.receiver + "." + name
}

// callOn calls this method on what the wrapper has in the given field.
func (e *method) callOn(field string, args []string) string {
	if e.receiver != "" {
		field += "." + e.m.Name
	}
	return call(e.member(field), args...)
}

func (e *method) guard() string { return e.member(e.guards[e.m]) }

// body returns the statements of the method. Its header must have been written.
func (e *method) body() []string { return append(e.unwrapParams(), e.calls()...) }

func (e *method) calls() []string {
	if e.m.Stream != nil {
		return e.streamBody()
	}
	if e.m.Policy != nil {
		return e.guardedBody()
	}
	next := e.callOn(e.next, e.arguments())
	if e.m.Wrapped == nil || len(e.Results) == 1 {
		return []string{e.forward(e.wrapResults(next)[0])}
	}
	results := resultNames(e.scope, e.Results)
	return []string{commas(results...) + " := " + next, returns(e.wrapResults(results...)...)}
}

// guardedBody returns the body of a method that has a policy.
func (e *method) guardedBody() []string {
	if e.m.ResultError != model.NoResultError { // from here on, it is like any method that returns (T, error)
		e.Results = append(slices.Clip(e.Results), model.Var{})
	}
	body, ctx := e.nameContext()
	body = append(body, e.nameResults())
	prelude, args := e.args()
	body = append(body, prelude...)

	run, outcome, fallback := e.retry("Call"), e.outcome(), e.m.Policy.Fallback
	switch {
	case e.m.ResultError == model.LastResult:
		run = e.retrywrap("CallLast")
		if !fallback {
			outcome[1] = "_"
		}
	case e.m.Policy.Hedge > 0:
		run = e.retry("Hedge")
	case e.result == "":
		run = e.retry("Do")
	}
	run = call(run, append([]string{ctx, e.guard(), e.attempt()}, args...)...)
	results := e.wrapResults(e.results()...)
	if slices.Equal(results, outcome) && !fallback {
		return append(body, e.finish(run))
	}
	after := e.copyBack()
	if fallback && after != "" {
		after = e.fallBack(ctx) + block(" else", after)
	} else if fallback {
		after = e.fallBack(ctx)
	}
	return append(body, commas(outcome...)+" := "+run, after, e.finish(results...))
}

// finish returns the results, with the error inside if that is where it belongs.
func (e *method) finish(results ...string) string {
	switch e.m.ResultError {
	case model.SettableResult:
		return returns(e.retrywrap("SetErr", results...))
	case model.LastResult:
		return returns(results[0])
	default:
		return returns(results...)
	}
}

// withError has a call return its error beside its result, if it keeps it inside.
func (e *method) withError(result string) string {
	if e.m.ResultError == model.NoResultError {
		return result
	}
	return e.retrywrap("ErrOf", result)
}

// fallBack calls the fallback if the call with the context ctx has given up.
func (e *method) fallBack(ctx string) string {
	cause := e.take("cause")
	standby := e.callOn(e.fallback, e.withContext(e.arguments(cause), call(e.guard()+".FallbackContext", ctx, cause)))
	check := fmt.Sprintf("if %s := %s; %s.ShouldFallBack(%[1]s)", cause, e.err, e.guard())
	if e.m.ResultError == model.LastResult {
		return block(check, e.result+" = "+standby)
	}
	return block(check, e.assign(e.withError(standby)), e.err+" = "+call(e.guard()+".FellBack", cause, e.err))
}
