package parse

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/internal/suggest"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// resolve looks up the names in entries, which are written at the given site.
func (b *builder) resolve(at site, entries []policy.Entry) {
	for i := range entries {
		e := &entries[i]
		for _, w := range e.Declarations {
			switch receiver := at.receiver(directive.SplitName(w.Text)); {
			case !slices.Contains(directive.Classes, e.Name):
				e.Func = b.lookup(at, w)
			case receiver != nil:
				e.Rules = append(e.Rules, b.ownRule(e.Name, w, receiver)...)
			default:
				e.Rules = append(e.Rules, b.rulesFor(e.Name, w, b.lookup(at, w))...)
			}
		}
	}
}

// ownRule returns the rule for a method of receiver, which the wrapped type must have too.
func (b *builder) ownRule(class string, w directive.Word, receiver types.Type) []model.Rule {
	n := directive.SplitName(w.Text)
	for _, t := range []types.Type{receiver, b.Package.Scope().Lookup(b.Model.Name).Type()} {
		obj, _ := b.Loaded.Select(t, n.Ident)
		if _, ok := obj.(*types.Func); !ok || n.Pointer || !shape.IsPredicate(b.Loaded, obj.Type(), shape.Error) {
			b.Errorf(w.Pos, "%s has no method %s(error) bool; name such a method of the wrapped type, as %s.Method",
				b.TypeString(t), n.Ident, b.Model.Name)
			return nil
		}
	}
	b.Model.AskedAt = b.Position(w.Pos)
	return []model.Rule{{Class: class, Kind: model.OwnPredicate, Name: model.Piece{Text: w.Text}}}
}

// lookup resolves a name in a directive, or reports why it cannot and returns nil.
func (b *builder) lookup(at site, w directive.Word) *policy.Declaration {
	n := directive.SplitName(w.Text)
	pkg, err := b.run.home(at, n)
	if err != nil {
		b.Errorf(w.Pos, "%v", err)
		return nil
	}
	obj := pkg.Check().Scope().Lookup(n.Ident)
	if obj == nil {
		names := slices.DeleteFunc(pkg.Names(), func(name string) bool {
			return pkg != at.pkg && !token.IsExported(name)
		})
		b.Errorf(w.Pos, "package %s declares no %s; %s",
			pkg.Name, n.Ident, suggest.Or(n.Ident, names, "declare it, or write pkg.Name for another package's"))
		return nil
	}
	if pkg != b.Loaded && !isTest(b.source.Path) && pkg.DependsOn(b.Loaded.PkgPath) {
		b.Errorf(w.Pos, "%s imports this package, so the wrapper cannot import it; "+
			"move %s, or pass retry.WithClassifier", pkg.PkgPath, n.Ident)
		return nil
	}
	name, err := b.WriteName(obj)
	switch {
	case err == nil:
		return &policy.Declaration{Object: obj, Source: name}
	case at.pkg != b.Loaded:
		b.Errorf(b.Pos, "an embedded method's directive names %s, but %v; "+
			"declare the method again in %s, with directives of its own", w.Text, err, b.Model.Name)
	default:
		b.Errorf(w.Pos, "%v; name something that this package can use", err)
	}
	return nil
}

// rulesFor returns the rules for one name in a transient, not-applied or permanent directive.
func (b *builder) rulesFor(class string, w directive.Word, d *policy.Declaration) (rules []model.Rule) {
	if d == nil {
		return nil
	}
	add := func(kind model.RuleKind) { rules = append(rules, model.Rule{Class: class, Kind: kind, Name: d.Source}) }
	pointer, t := directive.SplitName(w.Text).Pointer, d.Type()
	what := "of type " + b.TypeString(t)
	switch _, isType := d.Object.(*types.TypeName); {
	case isType && typeParamsOf(t).Len() > 0:
		b.Errorf(w.Pos, "%s is generic; name an alias of one instance, or a func(error) bool", w.Text)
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
	case !pointer && shape.IsPredicate(b.Loaded, t, shape.Error):
		add(model.Predicate)
	}
	if rules == nil {
		b.Errorf(w.Pos, "%s is %s; name a sentinel error, an error type or a func(error) bool", w.Text, what)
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
