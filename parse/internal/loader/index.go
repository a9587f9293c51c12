package loader

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"
)

// An index finds a package's declarations without parsing every file. The files'
// outlines tell which to parse.
type index struct {
	files    []*file
	outlined map[string][]entry  // by name, or for a method by its receiver's
	aliases  map[string][]string // of each type, those that are used as receivers
}

type file struct {
	*Source
	decls   map[string]ast.Node // nil until it is needed
	imports map[string]*Package // by the name that it gives them
	dots    []*Package          // those that it imports with a dot
}

// An entry says that a file may declare a name, which for a method is Type.Method.
type entry struct {
	file *file
	name string
}

func (p *Package) buildIndex() {
	if p.outlined != nil {
		return
	}
	p.outlined, p.aliases = map[string][]entry{}, map[string][]string{}
	for _, path := range p.GoFiles { // the loop below waits for each in turn
		go func() { p.program.sources.Get(path).outlined() }()
	}
	var aliases []string
	for _, source := range p.sources() {
		f, o := &file{Source: source}, source.outlined()
		p.files = append(p.files, f)
		aliases = append(aliases, o.aliases...)
		names := o.names
		if o.broken {
			names = slices.Sorted(maps.Keys(p.parse(f)))
		}
		for _, name := range names {
			key, _, _ := strings.Cut(name, ".")
			p.outlined[key] = append(p.outlined[key], entry{f, name})
		}
	}
	for _, alias := range aliases {
		if len(p.outlined[alias]) > 1 {
			name := p.unalias(alias)
			p.aliases[name] = append(p.aliases[name], alias)
		}
	}
}

// unalias returns the type that gets a method whose receiver is written as name.
func (p *Package) unalias(name string) string {
	for seen := map[string]bool{}; !seen[name]; {
		seen[name] = true
		_, node := p.find(name)
		if spec, ok := node.(*ast.TypeSpec); ok && spec.Assign.IsValid() {
			name, _ = receiver(spec.Type)
		}
	}
	return name
}

// find returns the declaration of a package-level name, or nil.
func (p *Package) find(name string) (*file, ast.Node) {
	p.buildIndex()
	for _, e := range p.outlined[name] {
		if e.name == name && p.parse(e.file)[name] != nil {
			return e.file, e.file.decls[name]
		}
	}
	return nil, nil
}

// Files returns p's source files, without retrygen's own.
func (p *Package) Files() []*Source {
	return slices.DeleteFunc(p.sources(), func(f *Source) bool { return f.Ours })
}

// Names returns every package-level name in p, sorted. It parses all of p.
func (p *Package) Names() []string {
	p.buildIndex()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.outlined)), func(name string) bool { return !p.Declares(name) })
}

// Declares reports whether p has a package-level declaration of name, other than
// one that retrygen wrote.
func (p *Package) Declares(name string) bool {
	f, _ := p.find(name)
	return f != nil && !f.Ours
}

// parse returns the declarations of f, and records its imports.
func (p *Package) parse(f *file) map[string]ast.Node {
	if f.decls != nil {
		return f.decls
	}
	f.decls, f.imports = Declarations(f.declarations()), map[string]*Package{}
	for _, spec := range f.syntax.Imports {
		if name, dep := p.Imported(spec); dep != nil && name == "." {
			f.dots = append(f.dots, dep)
		} else {
			f.imports[name] = dep
		}
	}
	return f.decls
}

// Declarations returns what declares each package-level name in f, and each Type.Method: a
// spec, a function, or a whole group of constants.
func Declarations(f *ast.File) map[string]ast.Node {
	nodes := map[string]ast.Node{}
	for _, d := range slices.Backward(f.Decls) { // the first of a name counts
		switch d := d.(type) {
		case *ast.FuncDecl:
			name := d.Name.Name
			if d.Recv.NumFields() > 0 {
				typeName, _ := receiver(d.Recv.List[0].Type)
				name = typeName + "." + name
			}
			nodes[name] = d
		case *ast.GenDecl:
			for _, spec := range slices.Backward(d.Specs) {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					nodes[spec.Name.Name] = spec
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						nodes[name.Name] = spec
						if d.Tok == token.CONST { // iota and repetition tie a group together
							nodes[name.Name] = d
						}
					}
				}
			}
		}
	}
	delete(nodes, "_")
	return nodes
}

// receiver returns the name and the type parameters in a receiver's type.
func receiver(t ast.Expr) (name string, params []string) {
	for n := range ast.Preorder(t) {
		if id, ok := n.(*ast.Ident); ok && name == "" {
			name = id.Name
		} else if ok {
			params = append(params, id.Name)
		}
	}
	return name, params
}
