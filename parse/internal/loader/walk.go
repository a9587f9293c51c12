package loader

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A walker follows the names in one declaration.
type walker struct {
	pkg    *Package
	file   *file
	owner  string   // the declaration, or the type that it is a method of
	locals []string // its type parameters

	mentioned []typeParam // each use of those so far
}

func (w *walker) declare(params *ast.FieldList) {
	if params != nil {
		for _, f := range params.List {
			for _, name := range f.Names {
				w.locals = append(w.locals, name.Name)
			}
		}
		w.walk(params, surface)
	}
}

func (w *walker) typeSpec(spec *ast.TypeSpec, d depth) {
	iface, isInterface := spec.Type.(*ast.InterfaceType)
	_, isStruct := spec.Type.(*ast.StructType)
	defined := !spec.Assign.IsValid() // a literal behind an alias may have to be written out
	switch {
	case d == whole || isInterface && d == surface && mayBeStream(iface):
		w.wrapped(spec.Type)
		w.walk(spec.Type, surface)
	case defined && isStruct:
		w.walk(spec.Type, surface)
	case defined && isInterface && d == surface && spec.TypeParams == nil: // a generic one is walked in full, for cycles
		for _, f := range iface.Methods.List {
			if f.Names == nil || w.pkg.program.wanted[f.Names[0].Name] || len(iface.Methods.List) == 1 {
				w.walk(f.Type, surface)
			} else {
				w.walkStandard(f.Type)
			}
		}
	default:
		w.walk(spec.Type, d)
	}
}

// mayBeStream reports whether t declares Recv, or embeds what may bring it to other methods.
// A wrapper may stand in for such a stream, and so has to declare all its methods.
func mayBeStream(t *ast.InterfaceType) bool {
	return len(t.Methods.List) > 1 &&
		slices.ContainsFunc(t.Methods.List, func(f *ast.Field) bool { return f.Names == nil || f.Names[0].Name == "Recv" })
}

// walkStandard follows the contexts, readers and requests in a method that is not looked for.
// They show whether its interface is a handler or a source.
func (w *walker) walkStandard(method ast.Expr) {
	for node := range ast.Preorder(method) {
		if n, ok := node.(*ast.SelectorExpr); ok {
			dep := w.file.imports[types.ExprString(n.X)]
			if dep != nil && slices.Contains([]string{"context", "io", "iter", "os", "net/http"}, dep.PkgPath) {
				dep.need(n.Sel.Name, surface)
			}
		}
	}
}

// wrapped follows the parts of a type to wrap that bring it methods.
func (w *walker) wrapped(t ast.Expr) {
	t, _ = splitInstance(t)
	switch t := t.(type) {
	case *ast.Ident, *ast.SelectorExpr:
		w.walk(t, whole)
	case *ast.StarExpr:
		w.wrapped(t.X)
	case *ast.StructType:
		for _, f := range t.Fields.List {
			if f.Names == nil {
				w.wrapped(f.Type)
			}
		}
	case *ast.InterfaceType:
		for _, f := range t.Methods.List {
			if f.Names == nil {
				w.wrapped(f.Type)
			} else {
				w.record(f)
			}
		}
	}
}

// splitInstance returns the generic type that n instantiates, and its arguments.
// Any other n comes back without its parentheses.
func splitInstance(n ast.Expr) (generic ast.Expr, args []ast.Expr) {
	switch n := ast.Unparen(n).(type) {
	case *ast.IndexExpr:
		return ast.Unparen(n.X), []ast.Expr{n.Index}
	case *ast.IndexListExpr:
		return ast.Unparen(n.X), n.Indices
	default:
		return n, nil
	}
}

func (w *walker) record(method *ast.Field) {
	w.pkg.program.methods[method.Names[0].Pos()] = Method{w.pkg, w.file.Source, method}
}

func (w *walker) walk(root ast.Node, d depth) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			if !w.ident(n.Name, d) {
				w.miss(n.Name)
			}
		case *ast.SelectorExpr:
			w.selector(n, d)
		case *ast.IndexExpr, *ast.IndexListExpr:
			w.instance(n.(ast.Expr), d)
		case *ast.Field: // not its names
			w.walk(n.Type, d)
		case *ast.FuncLit: // not its body
			w.walk(n.Type, d)
		case *ast.KeyValueExpr:
			key, ok := n.Key.(*ast.Ident)
			if !ok {
				return true
			}
			w.ident(key.Name, d) // not missing if it is a field's name
			w.walk(n.Value, d)
		case *ast.InterfaceType:
			w.methods(n, d)
		case *ast.ArrayType:
			if n.Len != nil {
				w.walk(n.Len, value)
			}
			w.walk(n.Elt, d)
		default:
			return true
		}
		return false
	})
}

func (w *walker) methods(t *ast.InterfaceType, d depth) {
	for _, f := range t.Methods.List {
		if f.Names == nil {
			w.walk(f.Type, d)
			continue
		}
		w.walk(f.Type, surface)
		if d == value {
			w.pkg.program.LookFor(f.Names[0].Name)
		}
	}
}

// ident follows an unqualified name, and reports whether it is declared.
func (w *walker) ident(name string, d depth) bool {
	if i := slices.Index(w.locals, name); i >= 0 {
		w.mentioned = append(w.mentioned, typeParam{w.owner, i})
		return true
	}
	return name == "_" || w.pkg.need(name, d) ||
		token.IsExported(name) && slices.ContainsFunc(w.file.dots, func(dep *Package) bool { return dep.need(name, d) })
}

func (w *walker) miss(name string) {
	w.pkg.miss(name)
	for _, dep := range w.file.dots {
		dep.miss(name)
	}
}

func (w *walker) selector(n *ast.SelectorExpr, d depth) {
	x, _ := n.X.(*ast.Ident)
	switch {
	case x != nil && w.file.imports[x.Name] != nil:
		w.file.imports[x.Name].require(n.Sel.Name, d)
	case x == nil:
		w.walk(n.X, d)
		fallthrough
	case w.ident(x.Name, d): // and not C, or a package that cannot be found
		w.pkg.program.LookFor(n.Sel.Name) // a field or a method
	}
}
