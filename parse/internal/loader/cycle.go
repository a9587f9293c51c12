package loader

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
)

// Cycle returns the first instantiation cycle in what is needed of p and of its
// imports, or nil. Such a type, as in type T[P any] struct{ next *T[[]P] }, has no
// end, and go/types reports it only in a package that has no other error.
func (p *Package) Cycle() *types.Error {
	p.Check()
	return p.cycle
}

// A typeParam is one parameter of a generic type of this package.
type typeParam struct {
	of    string
	index int
}

// A flow says that a type argument is made from a type parameter.
type flow struct {
	from, to typeParam
	arg      ast.Expr
	grows    bool // the argument is more than the parameter itself
}

// dropCycles takes out of the slice each type with a parameter that flows back into
// itself and grows on the way, so that nothing can follow it for ever. Imports have
// no cycles, so such a flow never leaves its package.
func (p *Package) dropCycles() {
	for _, f := range p.flows {
		if !f.grows || !reaches(p.flows, f.to, f.from, map[typeParam]bool{}) {
			continue
		}
		_, node := p.find(f.from.of)
		delete(p.kept, node)
		if p.cycle == nil {
			p.cycle = &types.Error{Fset: p.program.sources.Fset, Pos: f.arg.Pos(), Msg: fmt.Sprintf(
				"instantiation cycle: %s refers to itself with the ever larger type argument %s", f.from.of, types.ExprString(f.arg))}
		}
	}
}

func reaches(flows []flow, from, to typeParam, seen map[typeParam]bool) bool {
	if seen[from] {
		return false
	}
	seen[from] = true
	return from == to || slices.ContainsFunc(flows, func(f flow) bool { return f.from == from && reaches(flows, f.to, to, seen) })
}

// instance follows a generic type with its arguments, and records the flows into them.
func (w *walker) instance(n ast.Expr, d depth) {
	generic, args := splitInstance(n)
	w.walk(generic, d)
	for i, arg := range args {
		start := len(w.mentioned)
		w.walk(arg, d)
		_, bare := ast.Unparen(arg).(*ast.Ident)
		for _, from := range w.mentioned[start:] {
			w.pkg.flows = append(w.pkg.flows, flow{from, typeParam{types.ExprString(generic), i}, arg, !bare})
		}
	}
}
