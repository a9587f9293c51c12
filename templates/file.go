// Package templates writes the Go source of a checked model, with a file here
// for each thing that it emits. It cannot fail on a user's input, since package
// parse has judged that.
//
// It is a part of the retrygen command, and its API is not for other programs.
package templates

import (
	"bytes"
	"fmt"
	"go/format"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
)

// Render returns the source of each of pkg's files, by its path.
func Render(pkg *model.Package) (map[string][]byte, error) {
	generated := scope{}
	for _, f := range pkg.Files {
		for _, iface := range f.Interfaces {
			generated.reserve(iface.Wrapper, iface.Constructor, iface.Fallback)
		}
	}
	var files []*file
	wrappers := map[*model.Interface]*wrapper{}
	for _, m := range pkg.Files { // all are named first, since one may wrap results in another
		f := newFile(m, generated)
		f.wrappers = wrappers
		files = append(files, f)
		for _, iface := range f.Interfaces {
			wrappers[iface] = newWrapper(f, iface)
		}
	}
	sources := map[string][]byte{}
	for _, f := range files {
		source, err := f.render()
		if err != nil {
			return nil, fmt.Errorf("rendering %s: %w", f.Output, err)
		}
		sources[f.Output] = source
	}
	return sources, nil
}

// A file names its imports itself, since a package's name cannot be guessed from its path.
type file struct {
	*model.File
	wrappers  map[*model.Interface]*wrapper // of the whole package
	generated scope                         // package-level names that this run adds
	names     scope                         // what else an import must not be called
	imports   map[model.Import]string
	imported  map[model.Import]bool // those that the code uses
}

func newFile(m *model.File, generated scope) *file {
	f := &file{
		File: m, generated: generated, names: scope{},
		imports: map[model.Import]string{}, imported: map[model.Import]bool{},
	}
	f.names.reserve(predeclared...)
	f.names.reserve("init", "main")
	for _, iface := range m.Interfaces {
		for _, p := range iface.TypeParams {
			f.names.reserve(p.Name)
		}
	}
	return f
}

// takeName returns a name that is free in the file and in its package. The package's
// names are not copied into each file's scope, since there may be thousands of both.
func (f *file) takeName(wishes ...string) string {
	for {
		if name := f.names.take(wishes...); !f.Declared[name] && !f.generated[name] {
			return name
		}
	}
}

func (f *file) render() ([]byte, error) {
	f.imported[retryPackage] = true // named first, so that it has the best claim to its name
	check := comment("If this does not compile, the runtime needs wrappers of another format: run go generate.") +
		"const _ = " + f.importName(retryPackage) + ".RunGoGenerateUnlessFormat3"
	var decls []string
	for _, iface := range f.Interfaces {
		w := f.wrappers[iface]
		w.nameTypeParams()
		decls = append(decls, w.declarations()...)
	}

	var out bytes.Buffer
	out.WriteString(model.Header + "\n\n")
	if f.Constraint != "" {
		out.WriteString("//go:build " + f.Constraint + "\n\n")
	}
	fmt.Fprintf(&out, "package %s\n\nimport (\n%s)\n\n%s\n\n%s\n",
		f.Package, f.importSpecs(), check, strings.Join(decls, "\n\n"))
	source, err := format.Source(out.Bytes())
	if err != nil {
		return nil, err
	}
	// One pass does not settle doc comments, or type literals that it breaks over lines.
	return format.Source(source)
}
