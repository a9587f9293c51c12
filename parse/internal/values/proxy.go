package values

import (
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// proxy returns what stands in for results of type t, which has Recv.
func (f *Finder) proxy(t types.Type) (*model.Proxy, *policy.Problem) {
	const fix = "return an interface with only Recv and Close"
	iface, ok := t.Underlying().(*types.Interface)
	switch {
	case !ok || shape.IsTypeParam(t):
		return nil, policy.NewProblem("%s is not an interface, so nothing can stand in for it", f.TypeString(t)).
			Fixf(fix)
	case f.takes(t):
		return nil, policy.NewProblem("a method takes %s back, and may need the original", f.TypeString(t)).
			Fixf("give the two different types")
	}

	item := recvItem(t)
	written, typeErr := f.WriteType(t)
	itemWritten, itemErr := f.WriteType(item)
	if typeErr != nil || itemErr != nil {
		return nil, policy.NewProblem("%s or its items cannot be written in this package", f.TypeString(t)).Fixf(fix)
	}
	for _, p := range f.wrapped.Proxies {
		if slices.Equal(p.Type, written) {
			return p, nil
		}
	}
	p := &model.Proxy{Type: written, Item: itemWritten}
	for fn := range iface.Methods() {
		sig, err := f.WriteSignature(fn.Name(), fn.Signature())
		if err != nil || !f.Sees(fn) {
			return nil, policy.NewProblem("the method %s of %s cannot be written in this package",
				fn.Name(), f.TypeString(t)).
				Fixf(fix)
		}
		role := roleOf(fn)
		if role == model.Asks && mayMoveItems(fn, item) {
			return nil, policy.NewProblem("the method %s of %s may move items that the wrapper would not see",
				fn.Name(), f.TypeString(t)).
				Fixf(fix)
		}
		p.Methods = append(p.Methods, model.ProxyMethod{Signature: sig, Role: role})
	}
	return p, nil
}

func hasRole(p *model.Proxy, role model.Role) bool {
	return slices.ContainsFunc(p.Methods, func(m model.ProxyMethod) bool { return m.Role == role })
}

// roleOf knows the same ways to end a stream as the runtime does.
func roleOf(fn *types.Func) model.Role {
	name, sig := fn.Name(), fn.Signature()
	fails := shape.Returns(sig, shape.Error)
	switch {
	case name == "Recv":
		return model.Receives
	case name == "RecvMsg" && fails && shape.Takes(sig, shape.Any):
		return model.ReceivesInto
	case (name == "Close" || name == "Stop") && isCommand(sig),
		name == "Close" && shape.TakesNothing(sig) && fails,
		name == "Cancel" && isCommand(sig) && !fails:
		return model.Ends
	}
	return model.Asks
}

// mayMoveItems reports whether fn may take items from the stream, or talk to its server.
func mayMoveItems(fn *types.Func, item types.Type) bool {
	if fn.Name() == "SendMsg" { // every gRPC stream has it, also those that cannot send
		return false
	}
	if shape.StartsWith(fn.Name(), "Recv", "Receive", "Next", "Read", "Skip", "Seek", "Send", "Write") {
		return true
	}
	results := shape.Types(fn.Signature().Results())
	if _, basic := item.(*types.Basic); basic && len(results) == 1 {
		item = types.NewSlice(item) // a string or a number alone is more likely a name or a count
	}
	return slices.ContainsFunc(results, func(t types.Type) bool {
		switch u := t.Underlying().(type) {
		case *types.Slice:
			return types.Identical(t, item) || types.Identical(u.Elem(), item)
		case *types.Chan:
			return types.Identical(u.Elem(), item)
		}
		return types.Identical(t, item) || iteratorItem(t) != nil
	})
}
