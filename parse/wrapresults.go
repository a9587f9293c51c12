package parse

import (
	"go/types"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/values"
)

// A sibling is an annotated interface of the package that a wrapper is written for.
type sibling struct {
	*annotated
	source *source
}

// wrapResults finds the results of m that come back wrapped, and the parameters that may be such.
func (b *builder) wrapResults(m values.Method) {
	for i, t := range m.In {
		if s, args := b.siblingOf(t); s.annotated != nil && s.source.builtWith(b.source) {
			m.Handed = append(m.Handed, b.wrapped(i, s, args))
		}
	}
	e := m.Directives.Nearest("wrap-results")
	if e.Directive == nil || e.Off {
		return
	}
	obstacle := diag.Aboutf(m.Name, "returns no annotated interface of this package").
		Fixf("declare one here with directives of its own, or remove the directive")
	obstacle.Routine = true
	var wrapped []model.WrappedResult
	for i, t := range m.Out {
		s, args := b.siblingOf(t)
		switch {
		case s.annotated == nil:
		case !s.source.builtWith(b.source):
			obstacle = diag.Aboutf(m.Name, "returns %s, whose wrapper is not built wherever this one is", s.model.Name).
				Fixf("declare the two under the same build constraints")
			obstacle.Surprising = true
		default:
			wrapped = append(wrapped, b.wrapped(i, s, args))
		}
	}
	if wrapped != nil {
		obstacle = diag.None
	}
	if !m.Directives.Fits(e, obstacle) {
		return
	}
	m.Wrapped = wrapped
	for _, r := range wrapped {
		r.Of.IsResult = true
		b.checkAsked(r.Of)
	}
}

// checkAsked refuses to ask a wrapped result about errors, since all results of a type share one policy.
// Either of the two interfaces may be built first, so both call it.
func (b *builder) checkAsked(iface *model.Interface) {
	if iface.IsResult && iface.AskedAt.IsValid() {
		problem := diag.Newf("every %s from wrap-results shares one policy, which has no value to ask", iface.Name)
		b.report.ErrorAt(iface.AskedAt, problem.Fixf("name a func(error) bool, or write //retry:wrap-results off"))
	}
}

func (b *builder) wrapped(i int, s sibling, args *types.TypeList) model.WrappedResult {
	result := model.WrappedResult{Result: i, Of: &s.model}
	for arg := range args.Types() {
		source, _ := b.writer.Type(arg) // it is part of the signature, which has been written
		result.TypeArgs = append(result.TypeArgs, source)
	}
	return result
}

// siblingOf returns the annotated interface that t is, if any, and its type arguments.
func (b *builder) siblingOf(t types.Type) (sibling, *types.TypeList) {
	if !types.IsInterface(t) {
		return sibling{}, nil
	}
	if b.siblings == nil {
		b.findSiblings()
	}
	for {
		named, ok := t.(interface {
			Obj() *types.TypeName
			TypeArgs() *types.TypeList
		})
		if !ok {
			return sibling{}, nil
		}
		if s, ok := b.siblings[named.Obj()]; ok {
			return s, named.TypeArgs()
		}
		alias, ok := t.(*types.Alias)
		if !ok {
			return sibling{}, nil
		}
		t = alias.Rhs()
	}
}

// findSiblings lists the annotated types by their names. An alias of another package's
// interface is listed under that name too, which is the one that its methods use.
func (b *builder) findSiblings() {
	b.siblings = map[*types.TypeName]sibling{}
	i := slices.IndexFunc(b.run.dirs, func(d *packageDir) bool { return slices.Contains(d.sources, b.source) })
	for _, s := range b.run.dirs[i].sources {
		for _, a := range s.interfaces {
			obj, ok := b.writer.Package.Scope().Lookup(a.model.Name).(*types.TypeName)
			if !ok || obj.Pos() != a.spec.Name.Pos() {
				continue
			}
			b.siblings[obj] = sibling{a, s}
			if named, ok := types.Unalias(obj.Type()).(*types.Named); ok &&
				named.TypeParams().Len()+typeParamsOf(obj.Type()).Len() == 0 &&
				named.Obj().Pkg() != nil && b.siblings[named.Obj()].annotated == nil {
				b.siblings[named.Obj()] = sibling{a, s}
			}
		}
	}
}

// builtWith reports whether s is sure to be built whenever other is.
func (s *source) builtWith(other *source) bool {
	conditions := func(s *source) []string {
		output := outputPath(s.Path)
		suffix := strings.TrimSuffix(output[strings.LastIndex(output, "_retry")+len("_retry"):], ".go")
		return append(strings.Split(suffix, "_"), "//go:build "+buildConstraint(s.Syntax()))
	}
	met := append(conditions(other), "//go:build ")
	return s == other || !slices.ContainsFunc(conditions(s), func(c string) bool { return !slices.Contains(met, c) })
}
