package parse

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/loader"
)

// A supplier lets source name generated types. Output on disk may be missing, stale
// or broken, so a run starts without any. If it then lacks a name that a package's
// wrappers declare, the next run gets those wrappers, rendered afresh. Most programs
// take one run.
//
// Each name is supplied once and each directory taken from disk once, so the runs end.
type supplier struct {
	config   loader.Config // for the next run
	render   Renderer
	asked    map[string]bool // the directories that the user's patterns match
	supplied map[loader.Missing]bool
	fromDisk map[string]*model.Package // by directory, as it was without its output
}

// supply makes ready what r lacked, and reports whether another run would know more.
func (s *supplier) supply(r *run) (again bool, err error) {
	dirs := map[string]*packageDir{}
	for _, d := range r.dirs {
		dirs[d.Dir] = d
	}
	missing, rendered := r.program.Missing(), map[*packageDir]bool{}
	for _, m := range missing {
		switch d := dirs[m.Dir]; {
		case !s.asked[m.Dir] && !slices.Contains(s.config.Patterns, m.Dir): // it is scanned only for its wrappers
			s.config.Patterns = append(s.config.Patterns, m.Dir)
			again = true
		case d != nil && !s.supplied[m] && d.generates(m.Name):
			s.supplied[m], rendered[d], again = true, true, true
		}
	}
	for d := range rendered {
		files, err := s.render(d.Package)
		if err != nil {
			return false, err
		}
		maps.Copy(s.config.Outputs, files)
	}
	// One directory at a time, since its names may be all that its importers lack.
	return again || slices.ContainsFunc(missing, func(m loader.Missing) bool { return s.takeFromDisk(dirs[m.Dir], m.Name) }), nil
}

// generates reports whether a wrapper without errors declares name.
func (d *packageDir) generates(name string) bool {
	for _, f := range d.Files {
		for _, iface := range f.Interfaces {
			if name == iface.Wrapper || name == iface.Constructor || name == iface.Fallback {
				return true
			}
		}
	}
	return false
}

// takeFromDisk supplies d's output as it is, if it has the name and will be left as
// it is. So a mistake in one package does not hold up those that import it.
func (s *supplier) takeFromDisk(d *packageDir, name string) bool {
	if d == nil || s.fromDisk[d.Dir] != nil || s.asked[d.Dir] && d.Errors == nil ||
		!slices.ContainsFunc(d.outputs, func(f *loader.Source) bool { return bytes.Contains(f.Text, []byte(name)) }) {
		return false
	}
	s.fromDisk[d.Dir] = d.Package
	for _, f := range d.outputs {
		s.config.Outputs[f.Path] = f.Text
	}
	return true
}

// packages returns the models of the packages that were asked for. Old output does
// not excuse a package's own errors, or it could not be generated from scratch.
func (s *supplier) packages(r *run) (packages []*model.Package) {
	for _, d := range r.dirs {
		if s.asked[d.Dir] {
			packages = append(packages, cmp.Or(s.fromDisk[d.Dir], d.Package))
		}
	}
	return packages
}
