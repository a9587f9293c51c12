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
		for _, n := range e.Declarations {
			switch receiver := at.receiver(n); {
			case !slices.Contains(directive.Classes, e.Name):
				e.Func = b.lookup(at, n)
			case receiver != nil:
				b.addOwnRule(e, n, receiver)
			default:
				b.addRules(e, n, b.lookup(at, n))
			}
		}
	}
}

// addOwnRule adds to e the rule for a method of receiver, which the wrapped type must have too.
func (b *builder) addOwnRule(e *policy.Entry, n directive.Name, receiver types.Type) {
	for _, t := range []types.Type{receiver, b.Package.Scope().Lookup(b.Model.Name).Type()} {
		obj, _ := b.Loaded.Select(t, n.Ident)
		if _, ok := obj.(*types.Func); !ok || n.Pointer || !shape.IsPredicate(b.Loaded, obj.Type(), shape.Error) {
			b.Errorf(n.Pos, "%s has no method %s(error) bool; name such a method of the wrapped type, as %s.Method",
				b.TypeString(t), n.Ident, b.Model.Name)
			return
		}
	}
	b.Model.AskedAt = b.Position(n.Pos)
	e.Rules = append(e.Rules, model.Rule{Class: e.Name, Kind: model.OwnPredicate, Name: model.Piece{Text: n.Text}})
}

// lookup resolves a name in a directive, or reports why it cannot and returns nil.
func (b *builder) lookup(at site, n directive.Name) *policy.Declaration {
	pkg, err := b.run.home(at, n)
	if err != nil {
		b.Errorf(n.Pos, "%v", err)
		return nil
	}
	obj := pkg.Check().Scope().Lookup(n.Ident)
	if obj == nil {
		names := slices.DeleteFunc(pkg.Names(), func(name string) bool {
			return pkg != at.pkg && !token.IsExported(name)
		})
		b.Errorf(n.Pos, "package %s declares no %s; %s",
			pkg.Name, n.Ident, suggest.Or(n.Ident, names, "declare it, or write pkg.Name for another package's"))
		return nil
	}
	if pkg != b.Loaded && !isTest(b.source.Path) && pkg.DependsOn(b.Loaded.PkgPath) {
		b.Errorf(n.Pos, "%s imports this package, so the wrapper cannot import it; "+
			"move %s, or pass retry.WithClassifier", pkg.PkgPath, n.Ident)
		return nil
	}
	name, err := b.WriteName(obj)
	switch {
	case err == nil:
		return &policy.Declaration{Object: obj, Source: name}
	case at.pkg != b.Loaded:
		b.Errorf(b.Pos, "an embedded method's directive names %s, but %v; "+
			"declare the method again in %s, with directives of its own", n.Text, err, b.Model.Name)
	default:
		b.Errorf(n.Pos, "%v; name something that this package can use", err)
	}
	return nil
}

// addRules adds to e the rules for d, which n names in a transient, not-applied or permanent directive.
func (b *builder) addRules(e *policy.Entry, n directive.Name, d *policy.Declaration) {
	if d == nil {
		return
	}
	add := func(kind model.RuleKind) {
		e.Rules = append(e.Rules, model.Rule{Class: e.Name, Kind: kind, Name: d.Source})
	}
	const fix = "name a sentinel error, an error type or a func(error) bool"
	t := d.Type()
	isValue := !n.Pointer && shape.IsError(t)
	switch _, isType := d.Object.(*types.TypeName); {
	case isType && typeParamsOf(t).Len() > 0:
		b.Errorf(n.Pos, "%s is generic; name an alias of one instance, or a func(error) bool", n.Text)
	case isType && shape.IsError(types.NewPointer(t)):
		if isValue { // it is an error both ways, and code returns either
			add(model.ErrorType)
		}
		add(model.ErrorPointer)
	case isType && isValue:
		add(model.ErrorType)
	case isType:
		b.Errorf(n.Pos, "%s is a type with no method Error() string; "+fix, n.Text)
	case isValue:
		add(model.Sentinel)
	case !n.Pointer && shape.IsPredicate(b.Loaded, t, shape.Error):
		add(model.Predicate)
	default:
		b.Errorf(n.Pos, "%s is of type %s; "+fix, n.Text, b.TypeString(t))
	}
}

// typeParamsOf returns the type parameters of a named type or an alias, or nil.
func typeParamsOf(t types.Type) *types.TypeParamList {
	if generic, ok := t.(interface{ TypeParams() *types.TypeParamList }); ok {
		return generic.TypeParams()
	}
	return nil
}
