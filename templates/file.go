// Package templates writes the Go source of a checked model, with a file here
// for each thing that it emits. It cannot fail on a user's input, since package
// parse has judged that.
//
// It is a part of the retrygen command, and its API is not for other programs.
package templates

import (
	"fmt"
	"go/format"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
)

// Render returns the source of each of pkg's files, by its path.
func Render(pkg *model.Package) (map[string][]byte, error) {
	generated, wrappers := scope{}, map[*model.Interface]*wrapper{}
	var files []*file
	for _, m := range pkg.Files {
		f := &file{m, wrappers, generated, scope{}, map[model.Import]string{}}
		files = append(files, f)
		f.names.reserve(predeclared...)
		f.names.reserve("init", "main")
		for _, iface := range f.Interfaces {
			generated.reserve(iface.Wrapper, iface.Constructor, iface.Fallback)
			for _, p := range iface.TypeParams {
				f.names.reserve(p.Name)
			}
		}
	}
	for _, f := range files { // all are named first, since one may wrap results in another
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
	// The runtime is named first, so that it has the best claim to its name.
	check := comment("If this does not compile, the runtime needs wrappers of another format: run go generate.") +
		"const _ = " + f.importName(retryPackage) + ".RunGoGenerateUnlessFormat3"
	var decls []string
	for _, iface := range f.Interfaces {
		w := f.wrappers[iface]
		w.nameTypeParams()
		decls = append(decls, w.declarations()...)
	}

	head := []string{model.Header, f.Constraint, "package " + f.Package, "import (\n" + f.importSpecs() + ")", check}
	text := strings.Join(append(head, decls...), "\n\n")
	source, err := format.Source([]byte(text))
	if err != nil || !slices.ContainsFunc(unsettled, func(mark string) bool { return strings.Contains(text, mark) }) {
		return source, err
	}
	return format.Source(source)
}

// unsettled marks what one pass of gofmt may not settle: the end of a type literal with members,
// and a doc comment's indented lines and links. Other files are spared the second pass, which
// takes a quarter of the time for a large interface.
var unsettled = []string{";}", "//  ", "// \t", "// ["}
