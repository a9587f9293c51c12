package templates

import (
	"github.com/dave/jennifer/jen"

	"github.com/retrygen/retrygen/internal/model"
)

// nameContext names the context of an attempt. It returns that of the call, and the
// statements that come before its use.
func (e *method) nameContext() (prelude []jen.Code, ctx jen.Code) {
	c := e.m.Context
	if c.Kind == model.StandardContext {
		e.ctx = e.params[c.Param]
	} else if c.Replaceable() || e.m.Held != nil {
		e.ctx = e.take("ctx")
	}
	if c.Kind == model.NoContext {
		return nil, e.code(from(contextPackage, "Background")).Call()
	}
	switch param := jen.Id(e.params[c.Param]); c.Kind {
	case model.RequestContext:
		return nil, param.Dot("Context").Call()
	case model.CarriedContext:
		return nil, e.retrywrap("ContextOf").Call(param)
	case model.DerivedContext:
		return []jen.Code{
			jen.Id(e.ctx).Op(":=").Add(e.retrywrap("ContextOf")).Call(param),
			jen.Defer().Add(e.retrywrap("RestoreContext")).Call(jen.Id(e.ctx), param),
		}, jen.Id(e.ctx)
	default:
		return nil, param
	}
}

// withContext has the argument that supplies the context, if it can, supply ctx.
func (e *method) withContext(args []jen.Code, ctx jen.Code) []jen.Code {
	switch c := e.m.Context; c.Kind {
	case model.StandardContext:
		args[c.Param] = ctx
	case model.RequestContext, model.DerivedContext:
		args[c.Param] = e.retrywrap("WithContext").Call(ctx, args[c.Param])
	default:
	}
	return args
}
