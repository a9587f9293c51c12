package parse

import (
	"errors"
	"go/token"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
	"github.com/retrygen/retrygen/parse/internal/typesource"
	"github.com/retrygen/retrygen/parse/internal/values"
)

// addMethod makes the model of one method, which has the given doc and directives of its own.
func (b *builder) addMethod(fn *types.Func, doc []string, own []policy.Entry) {
	// A fault is reported where it is, if a directive can be written there, and
	// otherwise on the type that brought it in.
	foreign := fn.Pkg() != b.writer.Package || b.model.Kind == model.Concrete
	position := func(obj types.Object) token.Pos {
		if foreign || obj.Pkg() != b.writer.Package || !obj.Pos().IsValid() {
			return b.spec.Name.Pos()
		}
		return obj.Pos()
	}

	signature, err := b.writer.Signature(fn)
	m := &model.Method{Signature: signature, Doc: doc}
	directives := b.defaults.For(m.Name, own)
	switch decl := b.run.methods[fn.Pos()]; {
	case errors.Is(err, typesource.ErrInvalid) && decl.Field != nil:
		b.reportInvalid(decl.Package, decl.Field, position(fn), m.Name)
	case errors.Is(err, typesource.ErrInvalid) && b.model.Kind == model.Function:
		b.reportInvalid(b.source.pkg, b.spec, position(fn), m.Name)
	case err != nil:
		b.report.Error(position(fn), diag.Aboutf(m.Name, "cannot be written in this package: %v", err).
			Fixf("if a public alias names that type, declare the method again with it, "+
				"or else wrap an interface without this method"))
	default:
		sig := fn.Signature()
		method := values.Method{
			Method: m, Type: sig, In: shape.Types(sig.Params()), Out: shape.Types(sig.Results()),
			Directives: directives, Foreign: foreign, Position: position,
		}
		b.guard(method)
		directives.RecordReach(m)
		b.wrapResults(method)
		b.checkBuiltins(m, position(fn))
	}
	m.Notes = directives.Notes
	b.model.Methods = append(b.model.Methods, m)
}

// guard gives m its policy, unless it goes straight through.
func (b *builder) guard(m values.Method) {
	sig := signature{m, b.selectors(), b.names}
	m.Context = shape.ContextOf(m.In)
	m.Policy = m.Directives.Choose(sig, m.Context, b.streams.Admit(m, sig.findError()))
	if m.Policy == nil {
		b.holdsErrors = b.holdsErrors || m.ResultError == model.NoResultError && sig.holdsError()
		m.ResultError = model.NoResultError
		return
	}
	if c := m.Context; c.Kind == model.CarriedContext || c.Kind == model.DerivedContext {
		m.Directives.Notes = append(m.Directives.Notes,
			"the context is "+m.Param(c.Param).Label+".Context()")
	}
	m.StatusAt, m.Judged = statusAt(m.Out)
	m.Stream = b.streams.Find(m)
	if m.Stream != nil {
		b.streams.Analyse(m)
	}
	if m.Stream != nil || m.Policy == nil {
		return
	}
	analysis := b.values.Analyse(m)
	if m.ResultError == model.LastResult {
		m.Directives.Notes = append(m.Directives.Notes,
			"no result can be made for a refusal, so the first attempt is never refused and the last result comes back")
		analysis.Obstacles.Hedge = diag.Aboutf(m.Name,
			"returns a result that cannot be made for a call that ends with attempts in flight")
	}
	m.Directives.ChooseLimits(m.Policy, m.Context, analysis.Obstacles)
	analysis.Finish()
}

// statusAt returns the result that is an HTTP response, or else the first that has a status.
func statusAt(results []types.Type) (result int, found bool) {
	for i, t := range results {
		if shape.PointsTo(t, "net/http", "Response") {
			return i, true
		}
		if !found && shape.HasStatus(t) {
			result, found = i, true
		}
	}
	return result, found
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
		if b.writer.Declared[name] {
			problem := diag.Newf("the wrapper of %s needs the predeclared %s, which this package hides", wrapped, name)
			b.report.Error(pos, problem.Fixf("rename the package's own"))
		}
	}
}
