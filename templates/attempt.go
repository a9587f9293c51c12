package templates

import (
	"fmt"

	"github.com/retrygen/retrygen/internal/model"
)

// attempt returns the closure that makes one attempt.
func (e *method) attempt() string {
	head := "func(" + e.ctx + " " + e.text(contextType) + ") "
	var results, body string
	switch {
	case e.bundle != "":
		results, body = fmt.Sprintf("(%s %s, %s error)", e.result, e.bundle, e.err), e.steps(" = ")
	case e.names != nil:
		results, body = "("+e.err+" error)", e.steps(" = ")
	case e.result == "_":
		results, body = "(struct{}, error)", returns("struct{}{}", e.callNext())
	case e.result == "":
		results, body = "error", returns(e.callNext())
	default:
		results, body = "("+e.text(e.Results[1-e.m.Error].Type...)+", error)", e.oneResult()
	}
	return block(head+results, append(e.watchCallbacks(), body)...)
}

// oneResult returns the body of an attempt that has one result beside its error.
func (e *method) oneResult() string {
	switch {
	case e.m.Error == 0 || e.m.Held != nil || e.m.Policy.OnResult != nil:
		return e.steps(" := ")
	case e.m.Judged:
		return returns(e.retrywrap("Judge", e.callNext()))
	}
	return returns(e.callNext())
}

// callNext calls the wrapped method in an attempt, with the attempt's context.
func (e *method) callNext() string {
	args := e.arguments()
	for _, i := range e.m.Cloned {
		args[i] = e.retrywrap("CloneRequest", args[i])
	}
	for n, i := range e.m.Outputs {
		args[i] = e.outputs[n] + e.dots(i)
	}
	next := e.callOn(e.next, e.withContext(args, e.ctx))
	if e.m.Moves {
		return e.retryarg("Moved", next)
	}
	return e.withError(next)
}

// steps calls the wrapped method, and then holds and judges its results.
func (e *method) steps(assign string) string {
	var steps []string
	for n, i := range e.m.Outputs {
		steps = append(steps, e.outputs[n]+" = "+e.retryarg("Own", e.params[i]))
	}
	steps = append(steps, commas(e.results()...)+assign+e.callNext())
	for _, p := range e.m.Held {
		steps = append(steps, e.hold(p))
	}
	again := e.m.Policy.OnResult
	if e.m.Judged && e.bundle == "" && again == nil {
		return lines(append(steps, returns(e.judged()))...)
	}
	steps = append(steps, e.judge())
	if again != nil {
		wanted := []string{e.err + " == nil", call(e.text(*again), e.resultAt(0))}
		steps = append(steps, when(wanted, e.err+" = "+e.retry("ErrAgain")))
	}
	return lines(append(steps, returns(e.outcome()...))...)
}

// outcome returns the variables for what an attempt and the runtime return.
func (e *method) outcome() []string {
	if e.result == "" {
		return []string{e.err}
	}
	return []string{e.result, e.err}
}

func (e *method) judged() string { return e.retrywrap("Judge", e.resultAt(e.m.StatusAt), e.err) }

// judge returns the statement that makes a failure of a result's status, or "".
func (e *method) judge() string {
	if !e.m.Judged || e.m.Error < 0 {
		return ""
	}
	return "_, " + e.err + " = " + e.judged()
}

var contextType = from(contextPackage, "Context")

// nameContext names the context of an attempt. It returns that of the call, and the
// statements that come before its use.
func (e *method) nameContext() (prelude []string, ctx string) {
	c := e.m.Context
	if c.Kind == model.StandardContext {
		e.ctx = e.params[c.Param]
	} else if c.Replaceable() || e.m.Held != nil {
		e.ctx = e.take("ctx")
	}
	if c.Kind == model.NoContext {
		return nil, e.text(from(contextPackage, "Background()"))
	}
	switch param := e.params[c.Param]; c.Kind {
	case model.RequestContext:
		return nil, param + ".Context()"
	case model.CarriedContext:
		return nil, e.retrywrap("ContextOf", param)
	case model.DerivedContext:
		return []string{
			e.ctx + " := " + e.retrywrap("ContextOf", param),
			"defer " + e.retrywrap("RestoreContext", e.ctx, param),
		}, e.ctx
	default:
		return nil, param
	}
}

// withContext has the argument that supplies the context, if it can, supply ctx.
func (e *method) withContext(args []string, ctx string) []string {
	if c := e.m.Context; c.Kind == model.StandardContext {
		args[c.Param] = ctx
	} else if c.Replaceable() {
		args[c.Param] = e.retrywrap("WithContext", ctx, args[c.Param])
	}
	return args
}
