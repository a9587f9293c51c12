package templates

import (
	"github.com/retrygen/retrygen/internal/model"
)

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
