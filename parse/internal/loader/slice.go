package loader

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// A depth says how much of a declaration is needed. One may be needed at several.
type depth uint8

const (
	// surface is a type that a signature reaches: its fields, and the methods that
	// are looked for.
	surface depth = 1 << iota
	// whole is a type to wrap: every method of an interface, and the exported ones of
	// any other type, promoted ones too.
	whole
	// value is whatever an expression or a directive names. A value may have to be
	// assignable to it, so its methods are looked for on every other type.
	value
)

// The slicer is the part of a Program that knows what is needed.
type slicer struct {
	requests []func()
	wanted   map[string]bool // the methods that are looked for
	widened  bool            // wanted has grown since a type was followed
	methods  map[token.Pos]Method
}

// A Method is the declaration of a method of a type to wrap, or of one that it embeds.
type Method struct {
	Package *Package
	Source  *Source
	Field   *ast.Field // a concrete method is put as an interface would declare it
}

// isGeneric reports whether m has type parameters. It looks at the text, since a
// parser older than Go 1.27 drops them.
func (m Method) isGeneric() bool {
	if m.Source == nil { // the method Error of error
		return false
	}
	afterName := m.Source.syntaxText[m.Field.Names[0].End()-m.Source.syntax.FileStart:]
	return bytes.HasPrefix(bytes.TrimSpace(afterName), []byte("["))
}

// NeedInterface asks for a type to wrap, with all its methods. Besides an interface,
// it may be a function type, or a concrete type or an alias of one.
func (p *Package) NeedInterface(name string) { p.request(name, whole) }

// NeedValue asks for a variable, constant, function or type that a directive names.
func (p *Package) NeedValue(name string) { p.request(name, value) }

func (p *Package) request(name string, d depth) {
	p.program.requests = append(p.program.requests, func() { p.require(name, d) })
}

// LookFor asks for the methods with these names on every type that is needed.
func (s *slicer) LookFor(names ...string) {
	for _, name := range names {
		s.widened = s.widened || !s.wanted[name]
		s.wanted[name] = true
	}
}

// Follow finds all that the requests so far need. It returns the methods of the
// types to wrap, by the position of their names.
func (p *Program) Follow() map[token.Pos]Method {
	for again := true; again; again = p.widened {
		if p.widened {
			for _, pkg := range p.all {
				clear(pkg.needed)
			}
		}
		p.widened = false
		for _, follow := range p.requests {
			follow()
		}
	}
	return p.methods
}

// require is need for a name that can be declared only in p.
func (p *Package) require(name string, d depth) {
	if !p.need(name, d) {
		p.miss(name)
	}
}

// need keeps the declaration of name and follows it. It reports whether there is one.
func (p *Package) need(name string, d depth) bool {
	if p.needed[name]&d != 0 || p.PkgPath == "unsafe" {
		return true
	}
	f, node := p.find(name)
	if f == nil {
		return false
	}
	p.needed[name] |= d
	p.kept[node] = true

	w := &walker{pkg: p, file: f, owner: name}
	switch node := node.(type) {
	case *ast.TypeSpec:
		w.declare(node.TypeParams)
		w.typeSpec(node, d)
		p.needMethods(name, d)
	case *ast.FuncDecl:
		w.declare(node.Type.TypeParams)
		w.walk(node.Type, value)
	default:
		w.walk(node, value)
	}
	return true
}

func (p *Package) needMethods(typeName string, d depth) {
	for _, written := range append([]string{typeName}, p.aliases[typeName]...) {
		for _, e := range p.outlined[written] {
			_, name, _ := strings.Cut(e.name, ".")
			wrapped := d == whole && token.IsExported(name)
			if !wrapped && !p.program.wanted[name] {
				continue
			}
			fn, ok := p.parse(e.file)[e.name].(*ast.FuncDecl)
			if !ok {
				continue
			}
			p.kept[fn] = true
			p.need(written, surface) // it may be an alias
			w := &walker{pkg: p, file: e.file, owner: written}
			_, w.locals = receiver(fn.Recv.List[0].Type)
			w.declare(fn.Type.TypeParams)
			w.walk(fn.Type, surface)
			if wrapped {
				w.record(&ast.Field{Doc: fn.Doc, Names: []*ast.Ident{fn.Name}, Type: fn.Type})
			}
		}
	}
}

// miss notes that p's source does not declare a name that is needed.
func (p *Package) miss(name string) {
	if types.Universe.Lookup(name) == nil {
		p.missing = append(p.missing, name)
	}
}
