package loader

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"sync"
)

// An index finds a package's declarations.
type index struct {
	files   []*file
	decls   map[string]decl
	methods map[string][]decl // by the name of their type
}

type file struct {
	*Source
	imports map[string]*Package // by the name that it gives them
	dots    []*Package          // those that it imports with a dot
}

type decl struct {
	file *file
	node ast.Node // a spec, a function, or a whole group of constants
}

func (p *Package) indexed() *index {
	if p.index != nil {
		return p.index
	}
	p.index = &index{decls: map[string]decl{}, methods: map[string][]decl{}}
	sources := p.sources()
	var wg sync.WaitGroup
	for _, source := range sources {
		wg.Go(func() { source.Syntax() })
	}
	wg.Wait()
	for _, source := range sources {
		p.add(source)
	}
	for _, f := range p.index.files {
		for _, d := range f.Syntax().Decls {
			if fn, ok := d.(*ast.FuncDecl); ok && fn.Recv.NumFields() == 1 {
				name, _ := receiver(fn.Recv.List[0].Type)
				name = p.unalias(name)
				p.index.methods[name] = append(p.index.methods[name], decl{f, fn})
			}
		}
	}
	return p.index
}

// unalias returns the type that gets a method whose receiver is written as name.
func (p *Package) unalias(name string) string {
	for seen := map[string]bool{}; !seen[name]; {
		seen[name] = true
		d, _ := p.find(name)
		if spec, ok := d.node.(*ast.TypeSpec); ok && spec.Assign.IsValid() {
			name, _ = receiver(spec.Type)
		}
	}
	return name
}

// Files returns p's source files, without retrygen's own.
func (p *Package) Files() []*Source {
	return slices.DeleteFunc(p.sources(), func(f *Source) bool { return f.Ours })
}

// Names returns every package-level name in p, sorted.
func (p *Package) Names() []string { return slices.Sorted(maps.Keys(p.indexed().decls)) }

// Declares reports whether p has a package-level declaration of name, other than
// one that retrygen wrote.
func (p *Package) Declares(name string) bool {
	d, ok := p.find(name)
	return ok && !d.file.Ours
}

// add records the declarations and imports of a file.
func (p *Package) add(source *Source) {
	x := p.index
	f := &file{Source: source, imports: map[string]*Package{}}
	x.files = append(x.files, f)
	for _, spec := range f.Syntax().Imports {
		if name, dep := p.Imported(spec); dep != nil && name == "." {
			f.dots = append(f.dots, dep)
		} else if dep != nil {
			f.imports[name] = dep
		}
	}
	Declarations(f.Syntax(), func(name *ast.Ident, node ast.Node) {
		if _, taken := x.decls[name.Name]; !taken && name.Name != "_" {
			x.decls[name.Name] = decl{f, node}
		}
	})
}

// Declarations visits the package-level names of f.
func Declarations(f *ast.File, visit func(name *ast.Ident, node ast.Node)) {
	for _, d := range f.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			if d.Recv == nil {
				visit(d.Name, d)
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					visit(spec.Name, spec)
				case *ast.ValueSpec:
					var node ast.Node = spec
					if d.Tok == token.CONST { // iota and repetition tie a group together
						node = d
					}
					for _, name := range spec.Names {
						visit(name, node)
					}
				}
			}
		}
	}
}

// receiver returns the name and the type parameters in a receiver's type.
func receiver(t ast.Expr) (name string, params []string) {
	ast.Inspect(t, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && name == "" {
			name = id.Name
		} else if ok {
			params = append(params, id.Name)
		}
		return true
	})
	return name, params
}

func (p *Package) find(name string) (decl, bool) {
	d, ok := p.indexed().decls[name]
	return d, ok
}
