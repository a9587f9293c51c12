// Package loader type-checks as little as it can. It asks the go command for
// metadata only, since export data would compile every dependency. Then it
// follows the declarations that were asked for through source, parsing only the
// files that hold them, and type-checks that slice of each package.
//
// A type in the slice has all its fields, exported or not, but only the methods
// that are looked for. So ask about methods through [Lookup] and [Package.Select],
// which know what was loaded, and never through go/types.
package loader

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Config says what to load.
type Config struct {
	Tags     string
	Tests    bool
	Patterns []string

	// Outputs are the generated files to load, by path. Those on disk may be stale or
	// broken, so they are left out of every package that retrygen could write to.
	Outputs map[string][]byte
}

// A Program is the package graph of one run of the go command.
type Program struct {
	Roots   []*Package
	sources *Sources
	outputs map[string]*Source
	ordered []*Package          // imports first
	all     map[string]*Package // by ID, which is the import path except in a variant built for a test
	slicer
}

// A Package is a node of the graph. Its files are read when they are first needed.
// Check sets its Types and TypeErrors, most of which come from slicing and mean nothing.
type Package struct {
	*packages.Package
	Local bool // wrappers are being generated for it

	program *Program
	index
	needed  map[string]depth
	kept    map[ast.Node]bool
	missing []string // the names that were needed and are not declared, with repeats
	flows   []flow
	cycle   *types.Error
}

// list is a variable so that a test can put a full type-check in its place.
var list = func(c *packages.Config, patterns []string, _ *Sources) ([]*packages.Package, error) {
	return packages.Load(c, patterns...)
}

// Load lists the packages that match, and all that they import.
func Load(c Config, sources *Sources) (*Program, error) {
	config := &packages.Config{
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps |
			packages.NeedModule | packages.NeedForTest,
		Tests: c.Tests, Overlay: c.Outputs,
	}
	if c.Tags != "" {
		config.BuildFlags = []string{"-tags=" + c.Tags}
	}
	roots, err := list(config, c.Patterns, sources)
	if err != nil {
		return nil, err
	}
	p := &Program{
		sources: sources, outputs: map[string]*Source{}, all: map[string]*Package{},
		slicer: slicer{wanted: map[string]bool{}, methods: map[token.Pos]Method{}},
	}
	for path, text := range c.Outputs {
		p.outputs[path] = &Source{Path: path, Text: text, Ours: true, fset: sources.Fset}
	}
	p.LookFor(shapeMembers...)
	packages.Visit(roots, nil, func(meta *packages.Package) {
		pkg := &Package{
			Package: meta, program: p,
			needed: map[string]depth{}, kept: map[ast.Node]bool{},
		}
		p.all[meta.ID] = pkg
		p.ordered = append(p.ordered, pkg)
	})
	for _, meta := range roots {
		p.Roots = append(p.Roots, p.all[meta.ID])
	}
	return p, nil
}

// Package returns the package with the given import path, or nil.
func (p *Program) Package(path string) *Package { return p.all[path] }

// Std reports whether p is in the standard library.
func (p *Package) Std() bool {
	first, _, _ := strings.Cut(p.PkgPath, "/")
	return p.Module == nil && !strings.Contains(first, ".")
}

// Imported returns the package that spec names in one of p's files, or nil, and
// what that file calls it.
func (p *Package) Imported(spec *ast.ImportSpec) (name string, dep *Package) {
	path, _ := strconv.Unquote(spec.Path.Value)
	dep = p.imported(path)
	if dep != nil {
		name = dep.Name
	}
	if spec.Name != nil {
		name = spec.Name.Name
	}
	return name, dep
}

func (p *Package) imported(path string) *Package {
	if meta := p.Imports[path]; meta != nil {
		return p.program.all[meta.ID]
	}
	return nil
}

// DependsOn reports whether p imports the package at path, directly or not.
func (p *Package) DependsOn(path string) (found bool) {
	packages.Visit([]*packages.Package{p.Package}, nil, func(dep *packages.Package) { found = found || dep.PkgPath == path })
	return found
}

// writable reports whether retrygen could be asked to write p's wrappers.
func (p *Package) writable() bool { return p.Local || p.Module != nil && p.Module.Main }

// sources returns the files that p is checked with.
func (p *Package) sources() (files []*Source) {
	for _, path := range p.GoFiles {
		if f := p.program.outputs[path]; f != nil {
			files = append(files, f)
		} else if f := p.program.sources.Get(path); !f.Ours || !p.writable() {
			files = append(files, f)
		}
	}
	return files
}

// A Missing name was needed from a package whose source does not declare it. The
// package's generated files may.
type Missing struct{ Dir, Name string }

// Missing returns the names that Follow did not find in the packages that retrygen
// could write to. A package's come before those of the packages that import it.
func (p *Program) Missing() (names []Missing) {
	for _, pkg := range p.ordered {
		if pkg.writable() {
			for _, name := range pkg.missing {
				names = append(names, Missing{pkg.Dir, name})
			}
		}
	}
	return names
}
