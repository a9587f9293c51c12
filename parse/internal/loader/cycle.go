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
	flows := p.flows()
	for _, f := range flows {
		if !f.grows || !reaches(flows, f.to, f.from, map[typeParam]bool{}) {
			continue
		}
		delete(p.kept, p.index.decls[f.from.of].node)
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

// flows returns those in the slice's generic types and their methods, in the order of the source.
func (p *Package) flows() (flows []flow) {
	for _, f := range p.slice() {
		for _, d := range f.Decls {
			switch d := d.(type) {
			case *ast.FuncDecl:
				if d.Recv.NumFields() == 1 {
					name, params := receiver(d.Recv.List[0].Type)
					flows = append(flows, flowsIn(d.Type, name, params)...)
				}
			case *ast.GenDecl:
				for _, spec := range d.Specs {
					if spec, ok := spec.(*ast.TypeSpec); ok && spec.TypeParams != nil {
						flows = append(flows, flowsIn(spec, spec.Name.Name, fieldNames(spec.TypeParams))...)
					}
				}
			}
		}
	}
	return flows
}

// flowsIn returns the flows in a declaration that has the params of the type named owner.
func flowsIn(decl ast.Node, owner string, params []string) (flows []flow) {
	for n := range ast.Preorder(decl) {
		expr, _ := n.(ast.Expr)
		generic, args := splitInstance(expr)
		name, ok := generic.(*ast.Ident)
		if !ok {
			continue
		}
		for i, arg := range args {
			_, bare := ast.Unparen(arg).(*ast.Ident)
			for j, param := range params {
				if mentions(arg, param) {
					flows = append(flows, flow{typeParam{owner, j}, typeParam{name.Name, i}, arg, !bare})
				}
			}
		}
	}
	return flows
}

// mentions reports whether the type t is made from the one with the given name.
func mentions(t ast.Expr, name string) (found bool) {
	ast.Inspect(t, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			found = found || n.Name == name
		case *ast.Field: // not its names
			found = found || mentions(n.Type, name)
		case *ast.SelectorExpr: // another package's
		case *ast.ArrayType: // not its length
			found = found || mentions(n.Elt, name)
		default:
			return !found
		}
		return false
	})
	return found
}
