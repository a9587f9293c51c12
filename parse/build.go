package parse

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/typesource"
)

// build makes the model of every source in d that is built.
func (r *run) build(d *packageDir) {
	generated := map[string]bool{}
	for _, s := range d.sources {
		if s.pkg == nil {
			// go generate does not pass its -tags on.
			if filepath.Base(s.Path) == os.Getenv("GOFILE") && s.Syntax().Name.Name == os.Getenv("GOPACKAGE") && len(s.interfaces) > 0 {
				d.Errorf(s.interfaces[0].spec.Pos(), "build constraints leave this file out; "+
					"add -tags to the go:generate line")
			}
			continue
		}
		reportAll(d.Reporter, s.problems)
		syntax := s.Syntax()
		file := &model.File{
			Output: outputPath(s.Path), Package: syntax.Name.Name, Declared: d.declared[syntax.Name.Name],
			Constraint: buildConstraint(syntax), Aliases: importAliases(syntax),
		}
		if len(s.interfaces) > 0 && r.isTaken(file.Output) {
			d.Errorf(s.interfaces[0].spec.Pos(), "%s exists and retrygen did not write it; rename that file or this one",
				filepath.Base(file.Output))
		}
		if cycle := s.pkg.Cycle(); cycle != nil {
			d.Errorf(cycle.Pos, "%s; pass the type parameter on as it is", cycle.Msg)
			continue
		}
		writer := &typesource.Writer{Package: s.pkg.Check(), Dir: d.Path, Declared: file.Declared}
		siblings := d.siblings(writer.Package)
		for _, a := range s.interfaces {
			iface := &policy.Interface{Reporter: d.Reporter, Writer: writer, Loaded: s.pkg, Pos: a.spec.Name.Pos(), Model: &a.model}
			b := &builder{Interface: iface, annotated: a, run: r, siblings: siblings}
			before := len(d.Errors)
			if !b.build() {
				continue
			}
			b.claimNames(generated)
			if len(d.Errors) == before {
				file.Interfaces = append(file.Interfaces, b.Model)
			}
		}
		d.Files = append(d.Files, file)
	}
	slices.SortStableFunc(d.Errors, byPosition)
	slices.SortStableFunc(d.Warnings, byPosition)
}

// isTaken reports whether there is something at path that retrygen did not write.
// Another run may have put its output there since the directory was read.
func (r *run) isTaken(path string) bool {
	_, err := os.Lstat(path)
	return err == nil && !r.sources.Get(path).Ours
}

func byPosition(a, b model.Diagnostic) int {
	return cmp.Or(cmp.Compare(a.Pos.Filename, b.Pos.Filename), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
}
