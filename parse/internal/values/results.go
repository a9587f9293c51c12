package values

import (
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// The kinds of result that go on using the call's context.
const (
	resource kind = "something still open"
	context  kind = "a context"
)

func (f *Finder) outputKind(t types.Type) kind {
	s := f.shape(t)
	switch {
	case shape.IsResponse(t):
		return resource
	case shape.PointsTo(t, "bytes", "Buffer", "Reader"), shape.PointsTo(t, "strings", "Reader", "Builder"):
		return nothing
	case shape.HasContext(t):
		return context
	case s.IsReader(), s.IsWriter(), shape.IsChannel(t), s.IsIterator(), s.IsTransaction(),
		shape.TakesNothing(s.Method("Close")), shape.TakesNothing(s.Method("Stop")):
		return resource
	}
	return nothing
}

// openResults are those that outlive a call.
type openResults struct {
	held []finding
	kept []int // the results with parts that use the context, but cannot be held

	// endless is the obstacle to giving an attempt a context that ends, if a result
	// that came too late could not be given back.
	endless *policy.Problem
}

func (a *analysis) findOpen() (open openResults) {
	endless := func(what string) *policy.Problem {
		return a.Problemf("returns %s, and nothing tells when that is finished with", what).
			Fixf("remove the directive, and let the caller's context bound the call")
	}
	for i, t := range a.Out {
		if i == a.Error || alreadyRead(t) {
			continue
		}
		found := a.outputs.find(model.Place{Var: i}, t, nil)
		if found == nil && shape.IsFunc(t) {
			open.endless = endless("a function")
		}
		if found == nil && slices.ContainsFunc(a.outputs.parts(t), isFuncField) {
			found = []finding{{Place: model.Place{Var: i}, typ: t}}
		}
		for _, f := range found {
			switch {
			case f.kind == context && shape.ContextKind(t) == model.StandardContext, f.kind == resource &&
				shape.IsMap(t), f.kind == tooLarge:
				open.endless = endless(string(f.kind) + " (" + a.TypeString(t) + ")")
			case f.kind == context: // as a response has, in its request
			case f.unreachable:
				open.kept = append(open.kept, i)
			default:
				open.held = append(open.held, f)
			}
		}
	}
	return open
}

// isFuncField recognises a field with a function, which may use the context.
func isFuncField(p part) bool { return p.reachable && p.step.Field != "" && shape.IsFunc(p.typ) }

// alreadyRead recognises a response in the style of oapi-codegen, whose body is bytes.
func alreadyRead(t types.Type) bool {
	body := shape.Field(t, "Body")
	return body != nil && shape.HasStatus(t) && types.Identical(body, shape.Bytes)
}

// hold has the held results kept alive. If the context can end, those of interface
// type are wrapped, so that it is released as soon as they are finished with.
func (a *analysis) hold(open openResults) {
	p := a.Policy
	canEnd := !p.Uninterruptible && max(p.Timeout, p.Deadline, p.Hedge) > 0
	for _, f := range open.held {
		// What lies behind a pointer may be shared, and what the interface takes back
		// must keep its dynamic type.
		if canEnd && !f.Indirect() && !a.takes(f.typ) {
			f.Holder = a.holder(f.typ)
		}
		a.Held = append(a.Held, f.Place)
	}
	a.keep(open, canEnd)
}

// holder returns the wrapper for results of type t, or nil if the runtime has
// one of its own or none can be written.
func (f *Finder) holder(t types.Type) *model.Holder {
	iface, ok := t.Underlying().(*types.Interface)
	source, err := f.WriteType(t)
	if !ok || err != nil || shape.Is(t, "io", "Reader", "ReadCloser") || source[0].Kind == model.Literal ||
		source[0].Kind == model.TypeParam {
		return nil
	}
	for _, h := range f.wrapped.Holders {
		if slices.Equal(h.Type, source) {
			return h
		}
	}
	s, field := f.shape(t), source[0].Text // the name that t has when embedded
	h := &model.Holder{Type: source, Bytes: s.IsReader() || s.IsWriter() || s.Any("ReadAt")}
	for fn := range iface.Methods() {
		ends, onError := ends(s, fn)
		if fn.Name() == field || fn.Name() == "release" || field == "release" {
			return nil
		}
		if ends {
			sig, err := f.WriteSignature(fn.Name(), fn.Signature())
			if err != nil {
				return nil
			}
			h.Ends = append(h.Ends, model.End{Signature: sig, OnError: onError})
		}
	}
	if h.Ends == nil {
		return nil
	}
	f.wrapped.Holders = append(f.wrapped.Holders, h)
	return h
}

// ends reports whether a value of shape s is finished with once fn has returned,
// and whether that is so only if fn failed.
func ends(s shape.Shape, fn *types.Func) (ends, onError bool) {
	switch name := fn.Name(); name {
	case "Recv", "RecvMsg": // any error ends a gRPC stream
		return s.Any("RecvMsg") && shape.EndsInError(fn.Signature()), true
	case "Commit", "Rollback":
		return s.IsTransaction() && !s.Any("Close"), false
	default:
		return name == "CloseAndRecv" || slices.Contains(s.Ends(), name), false
	}
}

// reads reports whether io.EOF from the method is likely to mean the end of its data.
func (a *analysis) reads() bool {
	fills := shape.Contains(a.In, shape.Bytes) && shape.Returns(a.Type, shape.Int, shape.Error)
	calls := slices.ContainsFunc(a.Replayed, func(p model.Place) bool { return p.Use == model.Watch })
	return fills || calls || shape.StartsWith(a.Name, "Read", "Next", "Recv", "Receive", "Decode", "Peek")
}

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
