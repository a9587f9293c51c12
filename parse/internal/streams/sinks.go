package streams

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/shape"
	"github.com/retrygen/retrygen/parse/internal/values"
)

// pushed returns the stream among m's parameters: a sink or an io.Writer.
func (f *Finder) pushed(m values.Method) (s stream, obstacle diag.Problem) {
	sinks := f.sinks(m)
	switch {
	case len(sinks) == 0:
		return s, diag.Aboutf(m.Name, "has no stream").Fixf(streamForms)
	case len(sinks) > 1:
		return s, diag.Newf("both %s and %s are handed data", sinks[0].Label, sinks[1].Label).
			Fixf("vouch for the one that is not the stream with //retry:replayable")
	}
	s.Stream = &model.Stream{Kind: model.Writer, Place: sinks[0].Place}
	for i, t := range m.Out {
		if len(m.Out) == 2 && isInteger(t) && t == t.Underlying() {
			s.Total = &model.Place{Var: i}
		} else if i != m.Error {
			s.doubts = append(s.doubts,
				diag.Aboutf(m.Name, "returns the %s of its last attempt, "+
					"which may have seen only the end of the stream", f.text(t)).
					Fixf("add up in the callback or writer whatever must cover all of it"))
		}
	}
	sig := shape.FuncOf(sinks[0].Type)
	if sig == nil {
		return s, diag.None
	}

	var err error
	s.Kind, s.Stops = model.Sink, shape.Returns(sig, shape.Bool)
	if s.Sink, err = f.selectors.Source.Signature(types.NewFunc(token.NoPos, nil, "", sig)); err != nil {
		return s, diag.Newf("the type of %s cannot be written in this package: %v", s.Place.Label, err)
	}
	s.items = shape.Types(sig.Params())
	if shape.Contains(s.items, shape.Error) {
		return s, diag.Newf("%s is handed errors too, so a call of it may deliver nothing", s.Place.Label).
			Fixf("have %s return them", m.Name)
	}
	return s, diag.None
}

// sinks returns the parameters and their fields that are handed data, unless
// replayable vouches for them.
func (f *Finder) sinks(m values.Method) (sinks []values.Open) {
	add := func(p model.Place, t types.Type) {
		vouched := slices.ContainsFunc(m.Directives.Names("replayable"), func(w directive.Word) bool {
			return w.Text == p.Label
		})
		if !vouched && (f.isSink(t) || shape.Is(t, "io", "Writer")) {
			sinks = append(sinks, values.Open{Place: p, Type: t})
		}
	}
	for i, t := range m.In {
		add(m.Param(i), t)
		if shape.ContextKind(t) != model.NoContext {
			continue
		}
		for _, v := range shape.FieldsOf(t) {
			if shape.Visible(v, f.selectors.Source.Package) && v.Name() != "_" {
				add(m.Param(i).Field(v.Name(), shape.IsPointer(t)), v.Type())
			}
		}
	}
	return sinks
}

// isSink reports whether t is a sink for which a stand-in can be written.
func (f *Finder) isSink(t types.Type) bool {
	sig := shape.FuncOf(t)
	return f.values.IsSink(t) &&
		(shape.Returns(sig) || shape.Returns(sig, shape.Error) || shape.Returns(sig, shape.Bool))
}
