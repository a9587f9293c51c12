// Package parse turns packages and their directives into a checked model. Every
// diagnostic comes from here.
//
// It is a part of the retrygen command, and its API is not for other programs.
package parse

import (
	"errors"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/loader"
)

// A Renderer returns the source of a package's wrappers, by path.
type Renderer func(*model.Package) (map[string][]byte, error)

// Load returns the packages that match the patterns and have directives or
// generated files. tags are build tags. Mistakes
// in source are in each package's Errors. render is called only for a package
// whose wrappers are named by other source.
func Load(tags string, patterns []string, render Renderer) ([]*model.Package, error) {
	s := &supplier{
		config: loader.Config{Tags: tags, Patterns: asPackages(patterns), Outputs: map[string][]byte{}}, render: render,
		supplied: map[loader.Missing]bool{}, fromDisk: map[string]*model.Package{},
	}
	for {
		r, err := newRun(s.config)
		if err != nil {
			return nil, err
		}
		if s.asked == nil {
			s.asked = r.scanned
		}
		again, err := s.supply(r)
		if err != nil || !again {
			return s.packages(r), err
		}
	}
}

// asPackages replaces each file by its directory, since a file is checked with its package.
func asPackages(patterns []string) (packages []string) {
	for _, p := range patterns {
		if strings.HasSuffix(p, ".go") && isFile(p) {
			p, _ = filepath.Abs(filepath.Dir(p))
		}
		packages = append(packages, p)
	}
	return packages
}

// A run is one pass over the packages.
type run struct {
	config  loader.Config // its patterns grow by the packages that directives name
	sources *loader.Sources
	program *loader.Program
	scanned map[string]bool // every directory that the patterns match
	dirs    []*packageDir   // those with something to do

	methods map[token.Pos]loader.Method
}

// newRun lists, scans and checks packages, and makes their models.
func newRun(config loader.Config) (*run, error) {
	config.Patterns = slices.Clone(config.Patterns)
	r := &run{config: config, sources: &loader.Sources{Fset: token.NewFileSet()}, scanned: map[string]bool{}}
	if err := r.list(); err != nil {
		return nil, err
	}
	if len(r.program.Roots) == 0 {
		return nil, errors.New("no packages match " + strings.Join(config.Patterns, " "))
	}
	r.scanAll()
	if err := r.follow(); err != nil {
		return nil, err
	}
	for _, d := range r.dirs {
		r.build(d)
	}
	return r, nil
}

func (r *run) list() (err error) {
	r.program, err = loader.Load(r.config, r.sources)
	if err != nil {
		// The go command's own words are all that help.
		return errors.New(strings.TrimSpace(strings.TrimPrefix(err.Error(), "err: exit status 1: stderr: ")))
	}
	return nil
}

// follow finds every declaration that the wrappers need. It lists packages again
// only if that takes test files, or a package that nothing imports.
func (r *run) follow() error {
	for {
		listed := len(r.config.Patterns)
		if !r.config.Tests && slices.ContainsFunc(r.dirs, (*packageDir).hasTests) {
			r.config.Tests = true
		} else {
			r.need()
			if len(r.config.Patterns) == listed {
				return nil
			}
		}
		if err := r.list(); err != nil {
			return err
		}
	}
}

func (r *run) need() {
	owners := map[string]*loader.Package{}
	for _, pkg := range r.program.Roots {
		for _, path := range pkg.GoFiles {
			if owners[path] == nil || pkg.ForTest == "" {
				owners[path] = pkg
			}
		}
	}
	var active []*source
	for _, d := range r.dirs {
		for _, s := range d.sources {
			s.pkg = owners[s.Path]
			if s.pkg != nil {
				s.pkg.Local = true
				active = append(active, s)
			}
		}
	}

	for _, s := range active {
		for _, a := range s.interfaces {
			s.pkg.NeedInterface(a.spec.Name.Name)
			r.needNames(s.site, a.directives)
		}
	}
	for _, m := range r.program.Follow() {
		r.needNames(site{m.Package, m.Source}, readField(m.Field).directives)
	}
	r.methods = r.program.Follow()
}
