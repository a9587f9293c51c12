package parse

import (
	"cmp"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"unicode"
	"unicode/utf8"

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
			d.Errorf(s.interfaces[0].spec.Pos(),
				"%s exists and retrygen did not write it; rename that file or this one",
				filepath.Base(file.Output))
		}
		if cycle := s.pkg.Cycle(); cycle != nil {
			d.Errorf(cycle.Pos, "%s; pass the type parameter on as it is", cycle.Msg)
			continue
		}
		writer := &typesource.Writer{Package: s.pkg.Check(), Dir: d.Path, Declared: file.Declared}
		siblings := d.siblings(writer.Package)
		for _, a := range s.interfaces {
			iface := &policy.Interface{
				Reporter: d.Reporter, Writer: writer, Loaded: s.pkg, Pos: a.spec.Name.Pos(), Model: &a.model,
			}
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

// claimNames names the wrapper and its constructor, and checks that the names are free.
func (b *builder) claimNames(generated map[string]bool) {
	m, pos := b.Model, b.Pos
	for _, e := range b.Defaults {
		if e.Name == "wrap" && e.Names != nil {
			nameWrapper(m, e.Names[0].Text)
			pos = e.Names[0].Pos
		}
	}
	claim := func(name, remedy string) {
		key := b.Package.Name() + "." + name
		if generated[key] || b.Loaded.Declares(name) || types.Universe.Lookup(name) != nil || name == "init" ||
			name == "main" {
			b.Errorf(pos, "the name %s is taken; %s", name, remedy)
		}
		generated[key] = true
	}
	if m.Kind != model.Function { // whose wrapper has no type of its own
		claim(m.Wrapper, "choose another with //retry:wrap name=T")
	}
	claim(m.Constructor, "give the wrapper another name with //retry:wrap name=T")
	if slices.ContainsFunc(m.Methods, func(m *model.Method) bool { return m.Policy != nil && m.Policy.Fallback }) {
		m.Fallback = m.Name + "Fallback"
		claim(m.Fallback, "rename that declaration, since fallback generates an interface of this name")
	}
}

func nameWrapper(m *model.Interface, name string) {
	m.Wrapper, m.Constructor = name, prefixed("New", "new", name)
}

// prefixed puts a word before name, so that the result is exported only if name is.
func prefixed(exported, unexported, name string) string {
	if token.IsExported(name) {
		return exported + name
	}
	first, size := utf8.DecodeRuneInString(name)
	return unexported + string(unicode.ToUpper(first)) + name[size:]
}
