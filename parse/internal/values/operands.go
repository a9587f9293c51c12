package values

import (
	"go/types"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// mayHoldOperands reports whether a value of type t may have strings or integers that can be read.
func (f *Finder) mayHoldOperands(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Info()&(types.IsString|types.IsInteger) != 0
	case *types.Slice:
		return !f.areOptions(t) && !types.IsInterface(u.Elem())
	case *types.Pointer, *types.Struct, *types.Array:
		return isMessage(t) || !f.isOthers(t) && f.inputKind(t) == nothing && !isImmutable(t)
	}
	return shape.IsTypeParam(t)
}

// findOperands finds the parameters that tell apart the calls of a method which may rely on a derived key.
func (a *analysis) findOperands() {
	p := a.Policy
	if p.Safety == model.Idempotent && p.If == nil || p.Safety == model.KeyParam || a.Context.Kind == model.NoContext {
		return
	}
	for i, t := range a.In {
		if a.mayHoldOperands(t) {
			a.Operands = append(a.Operands, i)
		}
	}
}
