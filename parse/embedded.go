package parse

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// declarations returns t's methods in the order of their source, embedded ones first. It also
// returns every declaration of each, outermost first and by Id, and whether all that t embeds is known.
func declarations(t *types.Interface) (methods []*types.Func, places map[string][]*types.Func, complete bool) {
	places, complete = map[string][]*types.Func{}, true
	seen := map[*types.Interface]bool{}
	var visit func(*types.Interface)
	visit = func(t *types.Interface) {
		seen[t] = true
		for e := range t.EmbeddedTypes() {
			complete = complete && shape.IsValid(e)
			if inner, ok := e.Underlying().(*types.Interface); ok && !seen[inner] {
				visit(inner)
			}
		}
		for _, m := range slices.SortedFunc(t.ExplicitMethods(),
			func(a, b *types.Func) int { return int(a.Pos() - b.Pos()) }) {
			if places[m.Id()] == nil {
				methods = append(methods, m)
			}
			places[m.Id()] = slices.Insert(places[m.Id()], 0, m)
		}
	}
	visit(t)
	for i, m := range methods {
		methods[i] = places[m.Id()][0]
	}
	return methods, places, complete
}

// readMethod returns the method's doc, and the directives written on it.
// It may be declared in several embedded interfaces, which must then agree. If the
// wrapped interface declares it again with directives, it keeps only their safety,
// so that a write marked once does not fall to a default.
func (b *builder) readMethod(places []*types.Func) (doc []string, entries []policy.Entry) {
	isSafety := func(d *directive.Directive) bool { return d.Slot == directive.Safety }
	sameText := func(a, b *directive.Directive) bool { return a.Text == b.Text }
	var own, inherited []*directive.Directive
	for _, fn := range places {
		decl, ok := b.run.methods[fn.Pos()]
		if !ok || decl.Package.Std() { // its docs would change the output with each Go release
			continue
		}
		c := readField(decl.Field)
		reportAll(b.Reporter, c.problems)
		if doc == nil {
			doc = c.doc
		}
		if own != nil {
			c.directives = slices.DeleteFunc(c.directives, func(d *directive.Directive) bool {
				return !isSafety(d) || slices.ContainsFunc(own, isSafety)
			})
		}
		isOwn := encloses(b.spec, fn.Pos())
		switch {
		case len(c.directives) == 0, !isOwn && slices.EqualFunc(inherited, c.directives, sameText):
			continue
		case isOwn:
			own = c.directives
		case inherited == nil:
			inherited = c.directives
		default:
			b.Errorf(b.Pos, "%s is embedded twice with different directives; "+
				"declare it again in %s with the ones that you want", fn.Name(), b.Model.Name)
			continue
		}
		more := b.Entries(true, c.directives...)
		b.resolve(site{decl.Package, decl.Source}, more)
		for _, e := range more {
			e.Inherited = !isOwn
			entries = append(entries, e)
		}
	}
	return doc, entries
}

func encloses(node ast.Node, pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() }
