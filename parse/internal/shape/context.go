package shape

import (
	"go/types"

	"github.com/retrygen/retrygen/internal/model"
)

// ContextKind says whether t is a context or an *http.Request.
func ContextKind(t types.Type) model.ContextKind {
	if IsRequest(t) {
		return model.RequestContext
	}
	deadline, value := Method(t, "Deadline"), Method(t, "Value")
	done := types.NewChan(types.RecvOnly, types.NewStruct(nil, nil))
	if !HasGetter(t, "Done", done) || !HasGetter(t, "Err", Error) ||
		!Takes(deadline) || deadline.Results().Len() != 2 ||
		!Is(deadline.Results().At(0).Type(), "time", "Time") ||
		!Returns(value, Any) || value.Params().Len() != 1 {
		return model.NoContext
	}
	if iface, ok := t.Underlying().(*types.Interface); ok && !IsTypeParam(t) && iface.NumMethods() == 4 {
		return model.StandardContext
	}
	return model.CustomContext
}

// HasContext reports whether t is a context or an *http.Request.
func HasContext(t types.Type) bool { return ContextKind(t) != model.NoContext }

// ContextOf says where the context of a method with these parameters comes from.
func ContextOf(params []types.Type) model.Context {
	for _, kind := range []model.ContextKind{model.StandardContext, model.CustomContext, model.RequestContext} {
		for i, t := range params {
			if ContextKind(t) == kind {
				return model.Context{Kind: kind, Param: i}
			}
		}
	}
	for i, t := range params {
		if kind := carrierKind(t); kind != model.NoContext {
			return model.Context{Kind: kind, Param: i}
		}
	}
	return model.Context{}
}

// carrierKind says whether t carries a context, and whether it can be had with another.
func carrierKind(t types.Type) model.ContextKind {
	if get := Method(t, "Context"); !Takes(get) || !isOnlyContext(get.Results()) {
		return model.NoContext
	}
	if with := Method(t, "WithContext"); Returns(with, t) && isOnlyContext(with.Params()) {
		return model.DerivedContext
	}
	return model.CarriedContext
}
