package values

import (
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

const (
	unseen       kind = "something that only the runtime can see into"
	hiddenReader kind = "a reader, a writer or a transaction in an unexported field"
)

// isUsedUp reports whether the runtime stops a call for a value of type t that it finds.
func (f *Finder) isUsedUp(t types.Type) bool {
	m := shape.TraitsOf(t)
	return (m.IsUsedUp() || isHTTP(t)) && !m.IsService()
}

func (f *Finder) usedUpKind(t types.Type) kind {
	// Fields under a lock cannot be read, so their types must do.
	locked := shape.HasLock(t) && !f.isService(t) && !f.isClient(t) && shape.HasField(t, f.isUsedUp)
	return kindIf(unseen, locked || f.isUsedUp(t) && !isHTTP(t))
}

// buriedKind recognises a struct that hides a reader, a writer or a transaction from the wrapper,
// or an interface that could be one.
func (f *Finder) buriedKind(t types.Type) kind {
	if f.inputKind(t) != nothing || f.isOthers(t) && f.usedUpKind(t) == nothing {
		return nothing
	}
	k := nothing
	for _, v := range shape.FieldsOf(t) {
		switch {
		case f.Sees(v):
		case f.usedUp.has(v.Type()):
			return hiddenReader
		case f.opaque.has(v.Type()) || f.callerKind(v.Type()) == handler:
			k = unseen
		}
	}
	return k
}

// opaqueKind recognises an interface or a type parameter that could be anything.
func opaqueKind(t types.Type) kind {
	iface, ok := t.Underlying().(*types.Interface)
	return kindIf(unseen, ok && iface.NumMethods() == 0 && terms(iface) == nil)
}

// findData has what the value at may point to put back, and what it may hide looked for.
// top says that it is a parameter, or is embedded in one.
func (a *analysis) findData(at model.Place, t types.Type, top bool) {
	add := func(use model.Use) {
		at.Use = use
		a.Replayed = append(a.Replayed, at)
	}
	if !a.shared.has(t) || a.seenTo(at.Label) || a.typeVouched(t) || a.isService(t) || a.inputKind(t) != nothing ||
		a.callerKind(t) != nothing || a.areOptions(t) {
		return
	}
	changes := a.Stream == nil // a stream's later attempts go on from what it has done
	opaque := opaqueKind(t) != nothing || !shape.IsError(t) && slices.ContainsFunc(methodsOf(t), (*types.Func).Exported)
	switch element := shape.ElementOf(t); {
	case opaque && changes:
		add(model.Inspect)
		return
	case element != nil && opaqueKind(element) != nothing && !shape.IsTypeParam(element) && changes:
		add(model.InspectEach)
		return
	case changes && a.isData(t) && (top || accumulates(t, at)):
		add(model.Restore)
		if shape.IsMap(shape.Deref(t)) {
			pointee := at.Field(model.Pointee, true)
			pointee.Label, pointee.Use = at.Label, model.Map
			a.Replayed = append(a.Replayed, pointee)
		}
	case changes && shape.IsMap(t):
		add(model.Map)
	}

	fields, pointer := shape.StructOf(t), shape.IsPointer(t)
	switch {
	case a.buriedKind(t) != nothing, fields == nil && a.buried.has(t):
		add(model.Hidden)
		if a.buried.first(t) == hiddenReader {
			a.warnOnce(at, "may hold "+string(hiddenReader))
		}
	case fields != nil && (top || a.vouchedBelow(at.Label) || a.buried.has(t)) && len(at.Path) < maxFieldDepth &&
		!a.isOthers(t):
		for _, v := range a.VisibleFields(t) {
			if !pointer || a.isData(t) || a.opaque.has(v.Type()) || a.buried.has(v.Type()) {
				a.findData(at.Field(v.Name(), pointer), v.Type(), top && v.Embedded() && !shape.IsPointer(v.Type()))
			}
		}
	case opaque || a.opaque.has(t) || a.buried.has(t):
		add(model.Search)
	}
}

// maxFieldDepth is how far the fields of a parameter are taken one by one.
const maxFieldDepth = 4

// accumulates reports whether attempts could add to what the field at points to. The optional
// strings and numbers of a request are left out.
func accumulates(pointer types.Type, at model.Place) bool {
	basic, ok := shape.Deref(pointer).Underlying().(*types.Basic)
	return !ok || basic.Info()&types.IsNumeric != 0 && (basic.Kind() == types.Int || !at.Indirect())
}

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
