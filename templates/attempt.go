package templates

import (
	"github.com/dave/jennifer/jen"
)

// attempt returns the closure that makes one attempt.
func (e *method) attempt() jen.Code {
	closure := jen.Func().Params(jen.Id(e.ctx).Add(e.code(from(contextPackage, "Context"))))
	var body []jen.Code
	switch {
	case e.bundle != "":
		closure, body = closure.Params(jen.Id(e.result).Id(e.bundle), jen.Id(e.err).Error()), e.steps("=")
	case e.names != nil:
		closure, body = closure.Params(jen.Id(e.err).Error()), e.steps("=")
	case e.result == "_":
		closure, body = closure.Params(jen.Struct(), jen.Error()), []jen.Code{jen.Return(jen.Struct().Values(), e.callNext())}
	case e.result == "":
		closure, body = closure.Error(), []jen.Code{jen.Return(e.callNext())}
	default:
		closure, body = closure.Params(e.code(e.Results[1-e.m.Error].Type...), jen.Error()), e.oneResult()
	}
	return closure.Block(append(e.watchCallbacks(), body...)...)
}

// oneResult returns the body of an attempt that has one result beside its error.
func (e *method) oneResult() []jen.Code {
	switch {
	case e.m.Error == 0 || e.m.Held != nil || e.m.Policy.OnResult != nil:
		return e.steps(":=")
	case e.m.Judged:
		return []jen.Code{jen.Return(e.retrywrap("Judge").Call(e.callNext()))}
	}
	return []jen.Code{jen.Return(e.callNext())}
}

func (e *method) callNext() jen.Code {
	args := e.arguments()
	for _, i := range e.m.Cloned {
		args[i] = e.retrywrap("CloneRequest").Call(args[i])
	}
	for n, i := range e.m.Outputs {
		args[i] = e.output(n)
		if e.isVariadic(i) {
			args[i] = e.output(n).Op("...")
		}
	}
	return e.invoke(args)
}

// steps calls the wrapped method, and then holds and judges its results.
func (e *method) steps(assign string) []jen.Code {
	var steps []jen.Code
	for n, i := range e.m.Outputs {
		steps = append(steps, e.output(n).Op("=").Add(e.retryarg("Own")).Call(jen.Id(e.params[i])))
	}
	steps = append(steps, jen.List(e.results()...).Op(assign).Add(e.callNext()))
	for _, p := range e.m.Held {
		steps = append(steps, e.hold(p))
	}
	if e.m.Judged {
		judge := e.retrywrap("Judge").Call(e.resultAt(e.m.StatusAt), jen.Id(e.err))
		if e.bundle == "" && e.m.Policy.OnResult == nil {
			return append(steps, jen.Return(judge))
		}
		steps = append(steps, jen.List(jen.Id("_"), jen.Id(e.err)).Op("=").Add(judge))
	}
	if again := e.m.Policy.OnResult; again != nil {
		steps = append(steps, jen.If(jen.Id(e.err).Op("==").Nil().Op("&&").Add(e.code(*again)).Call(e.resultAt(0))).Block(
			jen.Id(e.err).Op("=").Add(e.retry("ErrAgain"))))
	}
	if e.result == "" {
		return append(steps, jen.Return(jen.Id(e.err)))
	}
	return append(steps, jen.Return(jen.Id(e.result), jen.Id(e.err)))
}
