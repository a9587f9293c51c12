package parse

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/internal/suggest"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
	"github.com/retrygen/retrygen/parse/internal/typesource"
)

// A resolver finds the errors and functions that the directives of one interface name.
type resolver struct {
	run    *run
	report *diag.Reporter
	writer *typesource.Writer
	at     site       // of the interface
	iface  *ast.Ident // its name
	model  *model.Interface

	rules      map[directive.Word][]model.Rule
	predicates map[directive.Word]*declaration // nil after an error
}

// A declaration is what a name stands for, and how the wrapper writes it.
type declaration struct {
	types.Object
	name model.Piece
}

// resolve looks up the names in entries, which are written at the given site.
func (r *resolver) resolve(at site, entries []policy.Entry) {
	for _, e := range entries {
		for _, w := range e.Declarations() {
			switch receiver := at.receiver(directive.SplitName(w.Text)); {
			case !slices.Contains(directive.Classes, e.Name):
				r.predicates[w] = r.lookup(at, w)
			case receiver != nil:
				r.rules[w] = r.ownRule(e.Name, w, receiver)
			default:
				r.rules[w] = r.rulesFor(e.Name, w, r.lookup(at, w))
			}
		}
	}
}

// ownRule returns the rule for a method of receiver, which the wrapped type must have too.
func (r *resolver) ownRule(class string, w directive.Word, receiver types.Type) []model.Rule {
	n := directive.SplitName(w.Text)
	for _, t := range []types.Type{receiver, r.writer.Package.Scope().Lookup(r.iface.Name).Type()} {
		obj, _ := r.at.pkg.Select(t, n.Ident)
		if _, ok := obj.(*types.Func); !ok || n.Pointer || !shape.IsPredicate(r.at.pkg, obj.Type(), shape.Error) {
			r.report.Error(w.Pos, diag.Newf("%s has no method %s(error) bool", r.writer.String(t), n.Ident).
				Fixf("name such a method of the wrapped type, as %s.Method", r.iface.Name))
			return nil
		}
	}
	r.model.AskedAt = r.report.Position(w.Pos)
	return []model.Rule{{Class: class, Kind: model.OwnPredicate, Name: model.Piece{Text: w.Text}}}
}

// lookup resolves a name in a directive, or reports why it cannot and returns nil.
func (r *resolver) lookup(at site, w directive.Word) *declaration {
	n := directive.SplitName(w.Text)
	pkg, problem := r.run.home(at, n)
	if pkg == nil {
		r.report.Error(w.Pos, problem)
		return nil
	}
	obj := pkg.Check().Scope().Lookup(n.Ident)
	if obj == nil {
		names := slices.DeleteFunc(pkg.Names(), func(name string) bool {
			return pkg != at.pkg && !token.IsExported(name)
		})
		r.report.Error(w.Pos, diag.Newf("package %s declares no %s", pkg.Name, n.Ident).
			Fixf("%s", suggest.Or(n.Ident, names, "declare it, or write pkg.Name for another package's")))
		return nil
	}
	if pkg != r.at.pkg && !isTest(r.at.file.Path) && pkg.DependsOn(r.at.pkg.PkgPath) {
		r.report.Error(w.Pos, diag.Newf("%s imports this package, so the wrapper cannot import it", pkg.PkgPath).
			Fixf("move %s, or pass retry.WithClassifier", n.Ident))
		return nil
	}
	name, err := r.writer.Name(obj)
	switch {
	case err == nil:
		return &declaration{obj, name}
	case at.pkg != r.at.pkg:
		r.report.Error(r.iface.Pos(), diag.Newf("an embedded method's directive names %s, but %v", w.Text, err).
			Fixf("declare the method again in %s, with directives of its own", r.iface.Name))
	default:
		r.report.Error(w.Pos, diag.Newf("%v", err).Fixf("name something that this package can use"))
	}
	return nil
}

// rulesFor returns the rules for one name in a transient, not-applied or permanent directive.
func (r *resolver) rulesFor(class string, w directive.Word, d *declaration) (rules []model.Rule) {
	if d == nil {
		return nil
	}
	add := func(kind model.RuleKind) { rules = append(rules, model.Rule{Class: class, Kind: kind, Name: d.name}) }
	pointer, t := directive.SplitName(w.Text).Pointer, d.Type()
	what := "of type " + r.writer.String(t)
	switch _, isType := d.Object.(*types.TypeName); {
	case isType && typeParamsOf(t).Len() > 0:
		r.report.Error(w.Pos, diag.Newf("%s is generic", w.Text).
			Fixf("name an alias of one instance, or a func(error) bool"))
		return nil
	case isType:
		what = "a type with no method Error() string"
		// A type with a value receiver is an error both ways, and code returns either.
		if !pointer && shape.IsError(t) {
			add(model.ErrorType)
		}
		if shape.IsError(types.NewPointer(t)) {
			add(model.ErrorPointer)
		}
	case !pointer && shape.IsError(t):
		add(model.Sentinel)
	case !pointer && shape.IsPredicate(r.at.pkg, t, shape.Error):
		add(model.Predicate)
	}
	if rules == nil {
		r.report.Error(w.Pos, diag.Newf("%s is %s", w.Text, what).
			Fixf("name a sentinel error, an error type or a func(error) bool"))
	}
	return rules
}

// typeParamsOf returns the type parameters of a named type or an alias, or nil.
func typeParamsOf(t types.Type) *types.TypeParamList {
	if generic, ok := t.(interface{ TypeParams() *types.TypeParamList }); ok {
		return generic.TypeParams()
	}
	return nil
}
