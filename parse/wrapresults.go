package parse

import (
	"go/types"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/policy"
)

// wrapResults finds the results of m that come back wrapped, and the parameters that may be such.
func (b *builder) wrapResults(m *policy.Method) {
	m.Handed, _ = b.findSiblings(m.In)
	e := m.Nearest("wrap-results")
	if e.Off {
		return
	}
	wrapped, unbuilt := b.findSiblings(m.Out)
	var obstacle *policy.Problem
	switch {
	case wrapped != nil:
	case unbuilt != "":
		obstacle = m.Problemf("returns %s, whose wrapper is not built wherever this one is", unbuilt).
			Fixf("declare the two under the same build constraints").AsSurprise()
	default:
		obstacle = m.Problemf("returns no annotated interface of this package").
			Fixf("declare one here with directives of its own, or remove the directive")
		obstacle.Routine = true
	}
	m.Fits(e, obstacle)
	m.Wrapped = wrapped
	for _, r := range wrapped {
		r.Of.IsResult = true
		b.checkAsked(r.Of)
	}
}

// findSiblings returns the annotated interfaces among the types, and the name of one that it
// leaves out because its wrapper may not be built.
func (b *builder) findSiblings(list []types.Type) (found []model.WrappedResult, unbuilt string) {
	for i, t := range list {
		switch s, args := b.siblingOf(t); {
		case s == nil || !types.IsInterface(t):
		case !s.source.builtWith(b.source):
			unbuilt = s.model.Name
		default:
			result := model.WrappedResult{Result: i, Of: &s.model}
			for arg := range args.Types() {
				source, _ := b.WriteType(arg) // it is part of the signature, which has been written
				result.TypeArgs = append(result.TypeArgs, source)
			}
			found = append(found, result)
		}
	}
	return found, unbuilt
}

// checkAsked refuses to ask a wrapped result about errors, since all results of a type share one policy.
// Either of the two interfaces may be built first, so both call it.
func (b *builder) checkAsked(iface *model.Interface) {
	if iface.IsResult && iface.AskedAt.IsValid() {
		b.ErrorAt(iface.AskedAt,
			"every "+iface.Name+" from wrap-results shares one policy, which has no value to ask; "+
				"name a func(error) bool, or write //retry:wrap-results off")
	}
}

// siblingOf returns the annotated type that t is, if any, and its type arguments.
func (b *builder) siblingOf(t types.Type) (*annotated, *types.TypeList) {
	switch t := t.(type) {
	case *types.Named:
		return b.siblings[t.Obj()], t.TypeArgs()
	case *types.Alias:
		if s := b.siblings[t.Obj()]; s != nil {
			return s, t.TypeArgs()
		}
		return b.siblingOf(t.Rhs())
	}
	return nil, nil
}

// siblings lists the annotated types of pkg by their names. An alias of another package's
// interface is listed under that name too, which is the one that its methods use.
func (d *packageDir) siblings(pkg *types.Package) map[*types.TypeName]*annotated {
	siblings := map[*types.TypeName]*annotated{}
	for _, s := range d.sources {
		for _, a := range s.interfaces {
			obj, ok := pkg.Scope().Lookup(a.model.Name).(*types.TypeName)
			if !ok || obj.Pos() != a.spec.Name.Pos() {
				continue
			}
			siblings[obj] = a
			named, ok := types.Unalias(obj.Type()).(*types.Named)
			if ok && named.TypeParams() == nil && a.spec.TypeParams == nil && named.Obj().Pkg() != nil &&
				siblings[named.Obj()] == nil {
				siblings[named.Obj()] = a
			}
		}
	}
	return siblings
}

// builtWith reports whether s is sure to be built whenever other is.
func (s *source) builtWith(other *source) bool {
	conditions := func(s *source) []string {
		output := outputPath(s.Path)
		suffix := strings.TrimSuffix(output[strings.LastIndex(output, "_retry")+len("_retry"):], ".go")
		return append(strings.Split(suffix, "_"), buildConstraint(s.Syntax()))
	}
	met := conditions(other) // which has "", for no constraint
	return s == other || !slices.ContainsFunc(conditions(s), func(c string) bool { return !slices.Contains(met, c) })
}
