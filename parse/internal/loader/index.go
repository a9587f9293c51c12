package loader

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
)

// An index finds a package's declarations without parsing every file. The files'
// outlines tell which to parse.
type index struct {
	files []*file

	outlined        map[string][]*file // by the names in their outlines
	outlinedMethods map[string][]outlinedMethod
	aliases         map[string][]string // of each type, those that are used as receivers

	decls   map[string]decl // of the files parsed so far
	methods map[string][]decl
}

type file struct {
	*Source
	parsed  *ast.File           // nil until it is needed
	imports map[string]*Package // by the name that it gives them
	dots    []*Package          // those that it imports with a dot
}

type outlinedMethod struct {
	file *file
	name string
}

type decl struct {
	file *file
	node ast.Node // a spec, a function, or a whole group of constants
}

func (p *Package) indexed() *index {
	if p.index != nil {
		return p.index
	}
	p.index = &index{
		outlined: map[string][]*file{}, outlinedMethods: map[string][]outlinedMethod{}, aliases: map[string][]string{},
		decls: map[string]decl{}, methods: map[string][]decl{},
	}
	x := p.index
	for _, path := range p.GoFiles { // the loop below waits for each in turn
		go func() { p.program.sources.Get(path).outlined() }()
	}
	var aliases []string
	for _, source := range p.sources() {
		f, o := &file{Source: source}, source.outlined()
		x.files, aliases = append(x.files, f), append(aliases, o.aliases...)
		for _, name := range o.names {
			x.outlined[name] = append(x.outlined[name], f)
		}
		for _, m := range o.methods {
			x.outlinedMethods[m.receiver] = append(x.outlinedMethods[m.receiver], outlinedMethod{f, m.name})
		}
		if o.broken {
			p.parse(f)
		}
	}
	for _, alias := range aliases {
		if x.outlinedMethods[alias] != nil {
			name := p.unalias(alias)
			x.aliases[name] = append(x.aliases[name], alias)
		}
	}
	return x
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

// Names returns every package-level name in p, sorted. It parses all of p.
func (p *Package) Names() []string {
	for _, f := range p.indexed().files {
		p.parse(f)
	}
	return slices.Sorted(maps.Keys(p.index.decls))
}

// Declares reports whether p has a package-level declaration of name, other than
// one that retrygen wrote.
func (p *Package) Declares(name string) bool {
	d, ok := p.find(name)
	return ok && !d.file.Ours
}

// parse records the declarations and imports of f.
func (p *Package) parse(f *file) {
	if f.parsed != nil {
		return
	}
	x := p.index
	f.parsed, f.imports = f.declarations(), map[string]*Package{}
	for _, spec := range f.parsed.Imports {
		if name, dep := p.Imported(spec); dep != nil && name == "." {
			f.dots = append(f.dots, dep)
		} else if dep != nil {
			f.imports[name] = dep
		}
	}
	Declarations(f.parsed, func(name *ast.Ident, node ast.Node) {
		if _, taken := x.decls[name.Name]; !taken && name.Name != "_" {
			x.decls[name.Name] = decl{f, node}
		}
	})
	for _, d := range f.parsed.Decls {
		if fn, ok := d.(*ast.FuncDecl); ok && fn.Recv.NumFields() == 1 {
			name, _ := receiver(fn.Recv.List[0].Type)
			x.methods[name] = append(x.methods[name], decl{f, fn})
		}
	}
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
	x := p.indexed()
	for _, f := range x.outlined[name] {
		if _, ok := x.decls[name]; !ok {
			p.parse(f)
		}
	}
	d, ok := x.decls[name]
	return d, ok
}

// findMethods returns those methods of the named type that are wanted.
func (p *Package) findMethods(typeName string, wanted func(name string) bool) (found []decl) {
	x := p.indexed()
	for _, receiver := range append([]string{typeName}, x.aliases[typeName]...) {
		for _, m := range x.outlinedMethods[receiver] {
			if wanted(m.name) {
				p.parse(m.file)
			}
		}
		for _, d := range x.methods[receiver] {
			if wanted(d.node.(*ast.FuncDecl).Name.Name) {
				found = append(found, d)
			}
		}
	}
	return found
}
