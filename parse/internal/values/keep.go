package values

import (
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// keeperKind recognises a place where a result could keep its context, as the runtime does.
func keeperKind(t types.Type) kind {
	switch u := t.Underlying().(type) {
	case *types.Signature, *types.Chan:
		return context
	case *types.Interface:
		return kindIf(context, !shape.IsError(t) && terms(u) == nil)
	}
	return kindIf(context, shape.IsSync(t))
}

// userKind recognises a context, or a request, which has one.
func userKind(t types.Type) kind { return kindIf(context, shape.HasContext(t)) }

// streamKind recognises an interface through which a connection may go on being used.
func (f *Finder) streamKind(t types.Type) kind {
	return kindIf(resource, !f.isService(t) && slices.ContainsFunc(methodsOf(t), func(m *types.Func) bool {
		return shape.StartsWith(m.Name(), "Read", "Recv", "Receive", "Next", "Send", "Events", "Wait", "Unsubscribe")
	}))
}

// keep adds the results that may use the context, but have nothing that is held.
//
// The runtime keeps the context of any result that could use it, unless the method has
// held results, and so is taken to say which do. It also shows such an attempt its
// deadline, at which a server would end a stream. So streams must be named here too.
func (a *analysis) keep(open openResults, canEnd bool) {
	var kept []model.Place
	streams := false
	for i, t := range a.Out {
		if i == a.Error || alreadyRead(t) || !a.keepers.has(t) {
			continue
		}
		a.MayKeep = true
		held := slices.IndexFunc(open.held, func(f finding) bool { return f.Var == i })
		switch {
		case held >= 0 && open.held[held].Path == nil:
			continue
		case slices.Contains(open.kept, i), held < 0 && a.streams.has(t):
			streams = true
		case !a.users.has(t) && (held >= 0 || !types.IsInterface(t)):
			continue
		}
		kept = append(kept, model.Place{Var: i, Use: model.KeepContext})
	}
	if a.Held != nil || streams && canEnd {
		a.Held = append(a.Held, kept...)
	}
}
