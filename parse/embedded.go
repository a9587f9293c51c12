package parse

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// A declared method is one of an interface, with every place that declares it.
type declared struct {
	method *types.Func
	places []token.Pos // outermost first
}

// declarations returns t's methods in the order of their source, embedded ones first,
// and whether all that t embeds is known.
func declarations(t *types.Interface) (all []*declared, complete bool) {
	complete = true
	byID := map[string]*declared{}
	seen := map[*types.Interface]bool{}
	var visit func(*types.Interface)
	visit = func(t *types.Interface) {
		if seen[t] {
			return
		}
		seen[t] = true
		for e := range t.EmbeddedTypes() {
			complete = complete && shape.IsValid(e)
			if inner, ok := e.Underlying().(*types.Interface); ok {
				visit(inner)
			}
		}
		for _, m := range slices.SortedFunc(t.ExplicitMethods(),
			func(a, b *types.Func) int { return cmp.Compare(a.Pos(), b.Pos()) }) {
			d := byID[m.Id()]
			if d == nil {
				d = &declared{}
				byID[m.Id()], all = d, append(all, d)
			}
			d.method, d.places = m, slices.Insert(d.places, 0, m.Pos())
		}
	}
	visit(t)
	return all, complete
}

// readMethod returns the method's doc, and the directives written on it.
// It may be declared in several embedded interfaces, which must then agree. If the
// wrapped interface declares it again with directives, it keeps only their safety,
// so that a write marked once does not fall to a default.
func (b *builder) readMethod(d *declared) (doc []string, entries []policy.Entry) {
	var own, inherited []*directive.Directive
	for _, pos := range d.places {
		decl, ok := b.run.methods[pos]
		if !ok || decl.Package.Std() { // its docs would change the output with each Go release
			continue
		}
		c := readField(decl.Field)
		reportAll(b.report, c.problems)
		if doc == nil {
			doc = c.doc
		}
		add := func(isInherited bool) {
			more := policy.Entries(b.report, c.directives, true)
			b.names.resolve(site{decl.Package, decl.Source}, more)
			for _, e := range more {
				e.Inherited = isInherited
				entries = append(entries, e)
			}
		}
		if b.spec.Pos() <= pos && pos < b.spec.End() {
			own = c.directives
			add(false)
			continue
		}
		isSafety := func(d *directive.Directive) bool { return d.Slot == directive.Safety }
		if own != nil {
			c.directives = slices.DeleteFunc(c.directives, func(d *directive.Directive) bool {
				return !isSafety(d) || slices.ContainsFunc(own, isSafety)
			})
		}
		switch {
		case len(c.directives) == 0:
		case inherited == nil:
			inherited = c.directives
			add(true)
		case !slices.EqualFunc(inherited, c.directives,
			func(a, b *directive.Directive) bool { return a.Text == b.Text }):
			b.report.Error(b.spec.Name.Pos(),
				diag.Aboutf(d.method.Name(), "is embedded twice with different directives").
					Fixf("declare it again in %s with the ones that you want", b.model.Name))
		}
	}
	return doc, entries
}
