package values

import (
	"go/types"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// findPushed makes s the stream among the parameters: a sink or an io.Writer.
func (a *analysis) findPushed(s *stream) *policy.Problem {
	sinks := a.sinks()
	switch {
	case sinks == nil:
		return a.Problemf("has no stream").Fixf(streamForms)
	case len(sinks) > 1:
		return policy.NewProblem("both %s and %s are handed data", sinks[0].Label, sinks[1].Label).
			Fixf("vouch for the one that is not the stream with //retry:replayable")
	}
	s.Kind, s.Place = model.Writer, sinks[0].Place
	for i, t := range a.Out {
		if len(a.Out) == 2 && isInteger(t) && t == t.Underlying() {
			s.Total = &model.Place{Var: i}
		} else if i != a.Error {
			s.doubts = append(s.doubts, t)
		}
	}
	sig := shape.FuncOf(sinks[0].typ)
	if sig == nil {
		return nil
	}

	s.Kind, s.Stops, s.items = model.Sink, shape.Returns(sig, shape.Bool), shape.Types(sig.Params())
	var err error
	s.Sink, err = a.WriteSignature("", sig)
	switch {
	case err != nil:
		return policy.NewProblem("the type of %s cannot be written in this package: %v", s.Place.Label, err)
	case shape.Contains(s.items, shape.Error):
		return policy.NewProblem("%s is handed errors too, so a call of it may deliver nothing", s.Place.Label).
			Fixf("have %s return them", a.Name)
	}
	return nil
}

// sinks returns the parameters and their fields that are handed data, unless
// replayable vouches for them.
func (a *analysis) sinks() (sinks []finding) {
	add := func(p model.Place, t types.Type) {
		if !directive.Has(a.Listed("replayable"), p.Label) && (a.isSink(t) || shape.Is(t, "io", "Writer")) {
			sinks = append(sinks, finding{Place: p, typ: t})
		}
	}
	for i, t := range a.In {
		add(a.Param(i), t)
		if !shape.HasContext(t) {
			for _, v := range a.VisibleFields(t) {
				add(a.Param(i).Field(v.Name(), shape.IsPointer(t)), v.Type())
			}
		}
	}
	return sinks
}

// isSink reports whether t is a callback that is handed data, and for which a stand-in can be written.
func (f *Finder) isSink(t types.Type) bool {
	sig := shape.FuncOf(t)
	return (returnsAtMostError(sig) || shape.Returns(sig, shape.Bool)) && len(dataOf(sig)) > 0 &&
		f.callerKind(t) == callback
}

// returnsAtMostError accepts a nil sig.
func returnsAtMostError(sig *types.Signature) bool {
	return shape.Returns(sig) || shape.Returns(sig, shape.Error)
}
