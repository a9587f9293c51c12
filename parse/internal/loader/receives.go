package loader

import (
	"go/ast"
	"slices"
)

// receives reports whether the named type is an interface with a method Recv. A
// wrapper may stand in for such a stream, and so has to declare all its methods.
func (p *Package) receives(name string) bool {
	known, ok := p.streams[name]
	if ok {
		return known
	}
	p.streams[name] = false // in case it embeds itself
	d, _ := p.find(name)
	if spec, ok := d.node.(*ast.TypeSpec); ok {
		p.streams[name] = (&walker{pkg: p, file: d.file}).receives(spec.Type)
	}
	return p.streams[name]
}

func (w *walker) receives(t ast.Expr) bool {
	t, _ = splitInstance(t)
	switch t := t.(type) {
	case *ast.Ident:
		return w.pkg.receives(t.Name) || slices.ContainsFunc(w.file.dots, func(dep *Package) bool { return dep.receives(t.Name) })
	case *ast.SelectorExpr:
		x, ok := t.X.(*ast.Ident)
		return ok && w.file.imports[x.Name] != nil && w.file.imports[x.Name].receives(t.Sel.Name)
	case *ast.InterfaceType:
		return slices.ContainsFunc(t.Methods.List, func(f *ast.Field) bool {
			return f.Names == nil && w.receives(f.Type) || f.Names != nil && f.Names[0].Name == "Recv"
		})
	}
	return false
}
