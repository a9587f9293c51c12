package values

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// findUnhedgeable finds the arguments of which attempts in flight can have neither a copy nor a share.
func (a *analysis) findUnhedgeable() {
	mayWrite := func(label string) {
		a.unhedgeable = cmp.Or(a.unhedgeable,
			a.Problemf("may write to %s, which cannot be copied for each attempt", label).
				Fixf("if it is only read, write //retry:replayable %s", label).AsSurprise())
	}
	for _, p := range a.requests {
		sent := a.Context == model.Context{Kind: model.RequestContext, Param: p.Var} || a.Judged
		if p.Path != nil || !sent { // so what an attempt writes to it may be its result
			mayWrite(p.Label)
		}
	}
	for i, t := range a.In {
		label := a.Param(i).Label
		opaque := shape.IsPointer(t) && !a.isData(t) && !isHTTP(t) && !shape.TraitsOf(t).IsService()
		if opaque && len(a.Out) == 1 && a.ResultError == model.NoResultError && !a.seenTo(label) && !a.typeVouched(t) {
			mayWrite(label)
		}
	}
}

// findShared gives each attempt of a hedged call its own copy of what it could change.
func (a *analysis) findShared() {
	for _, p := range a.requests {
		a.Cloned = append(a.Cloned, p.Var)
	}
	for i, t := range a.In {
		a.Borrowed = a.Borrowed || a.shared.has(t)
		copied := a.isData(t) || shape.IsMap(t) || shape.ElementOf(t) != nil ||
			shape.IsStruct(t) && a.shared.has(t) && !a.isOthers(t)
		if copied && !a.areOptions(t) && a.inputKind(t) == nothing && !a.seenTo(a.Param(i).Label) && !a.typeVouched(t) {
			a.Outputs = append(a.Outputs, i)
		}
	}
	a.Replayed = slices.DeleteFunc(a.Replayed, func(p model.Place) bool {
		// A pointer that is not copied keeps its Restore, and so the call is not hedged while it is set.
		copied := p.Use == model.Map || p.Use == model.Restore && !p.Indirect() && (p.Path == nil || token.IsExported(p.Path[len(p.Path)-1].Field))
		return p.Use == model.WatchReplayable || copied && slices.Contains(a.Outputs, p.Var)
	})
}

const shared kind = "memory that the caller can change"

func sharedKind(t types.Type) kind {
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return nothing
	case *types.Basic:
		return kindIf(shared, u.Kind() == types.UnsafePointer)
	case *types.Interface:
		return kindIf(shared, shape.ContextKind(t) != model.StandardContext && terms(u) == nil)
	}
	return shared
}

// isImmutable knows the common values that hold a pointer, but never change.
func isImmutable(t types.Type) bool {
	return shape.Is(t, "time", "Time") || shape.Is(t, "net/netip", "Addr", "AddrPort", "Prefix")
}
