package parse

import (
	"errors"
	"go/token"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/typesource"
)

// addMethod makes the model of one method, which has the given doc and directives of its own.
func (b *builder) addMethod(fn *types.Func, doc []string, own []policy.Entry) {
	// A fault is reported where it is, if a directive can be written there, and
	// otherwise on the type that brought it in.
	foreign := fn.Pkg() != b.Package || b.Model.Kind == model.Concrete
	pos := fn.Pos()
	if foreign {
		pos = b.Pos
	}

	signature, err := b.WriteSignature(fn.Name(), fn.Signature())
	m := b.NewMethod(&model.Method{Signature: signature, Doc: doc}, fn.Signature(), own)
	b.Model.Methods = append(b.Model.Methods, m.Method)
	switch decl := b.run.methods[fn.Pos()]; {
	case errors.Is(err, typesource.ErrInvalid) && decl.Field != nil:
		b.reportInvalid(decl.Package, decl.Field, pos, m.Name)
	case errors.Is(err, typesource.ErrInvalid) && b.Model.Kind == model.Function:
		b.reportInvalid(b.Loaded, b.spec, pos, m.Name)
	case err != nil:
		b.Errorf(pos, "%s cannot be written in this package: %v; if a public alias names that type, "+
			"declare the method again with it, or else wrap an interface without this method", m.Name, err)
	default:
		b.values.Guard(m, foreign)
		if m.Policy == nil {
			b.holdsErrors = b.holdsErrors || m.ResultError == model.NoResultError && m.HoldsError()
			m.ResultError = model.NoResultError
		}
		m.RecordReach()
		b.wrapResults(m)
		b.checkBuiltins(m.Method, pos)
	}
}

// checkBuiltins checks that the package does not hide a name that the method's code needs.
func (b *builder) checkBuiltins(m *model.Method, pos token.Pos) {
	var needed []string
	if p := m.Policy; p != nil {
		needed = append(needed, "error")
		places := slices.Concat(m.Replayed, m.Held, p.Logged)
		for _, place := range []*model.Place{p.Key, p.Partition} {
			if place != nil {
				places = append(places, *place)
			}
		}
		if p.Fallback || p.OnResult != nil ||
			slices.ContainsFunc(places, func(p model.Place) bool {
				return p.Path != nil || p.Holder != nil ||
					p.Use >= model.Once
			}) {
			needed = append(needed, "nil", "append")
		}
	}
	counts := m.Stream != nil && m.Stream.Resume != nil && (m.Stream.Resume.Elements || m.Stream.Resume.Pages)
	if counts || slices.ContainsFunc(m.Replayed, func(p model.Place) bool { return p.Unset == model.Empty }) {
		needed = append(needed, "len")
	}
	if m.Wrapped != nil || m.Stream != nil {
		needed = append(needed, "nil")
	}
	b.needBuiltins(pos, m.Name, needed...)
}

// needBuiltins reports those of the predeclared names that the package hides.
func (b *builder) needBuiltins(pos token.Pos, wrapped string, names ...string) {
	for _, name := range names {
		if b.Declared[name] {
			b.Errorf(pos, "the wrapper of %s needs the predeclared %s, which this package hides; "+
				"rename the package's own", wrapped, name)
		}
	}
}
