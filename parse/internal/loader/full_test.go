package loader_test

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/tools/go/packages"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/internal/testmodule"
	"github.com/retrygen/retrygen/parse"
	"github.com/retrygen/retrygen/parse/internal/loader"
	"github.com/retrygen/retrygen/templates"
)

// stdFiles wraps each exported interface of the standard library, as idempotent and
// with a timeout, so that every parameter and result is searched. It has a package
// for each of the library's.
func stdFiles(t *testing.T) (files map[string]string, interfaces int) {
	all, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, "std")
	if err != nil {
		t.Fatal(err)
	}
	files = map[string]string{}
	hidden := regexp.MustCompile(`(^|/)(internal|vendor)(/|$)`)
	for _, pkg := range all {
		var decls string
		for _, name := range pkg.Types.Scope().Names() {
			obj, ok := pkg.Types.Scope().Lookup(name).(*types.TypeName)
			if !ok || !obj.Exported() || hidden.MatchString(pkg.PkgPath) || !types.IsInterface(obj.Type()) {
				continue
			}
			if generic, ok := obj.Type().(*types.Named); ok && generic.TypeParams().Len() > 0 {
				name += "[" + strings.Repeat("int,", generic.TypeParams().Len()) + "]"
			}
			decls += fmt.Sprintf("\n//retry:idempotent\n//retry:timeout 1s\ntype %s interface{ p.%s }\n", obj.Name(), name)
			interfaces++
		}
		if decls != "" {
			files["std/"+pkg.PkgPath+"/a.go"] = fmt.Sprintf("package m\n\nimport p %q\n%s", pkg.PkgPath, decls)
		}
	}
	return files, interfaces
}

// scriptFiles has the Go source of each script in a directory of its own.
func scriptFiles(t *testing.T) map[string]string {
	testdata := filepath.Join(testmodule.Root(), "testdata")
	fake, err := os.ReadFile(filepath.Join(testdata, "fake", "fake.go"))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{"fake/fake.go": string(fake)}
	scripts, _ := filepath.Glob(filepath.Join(testdata, "scripts", "*", "*.txtar"))
	for _, script := range scripts {
		archive, err := txtar.ParseFile(script)
		if err != nil {
			t.Fatal(err)
		}
		dir := filepath.Base(filepath.Dir(script)) + "/" + strings.TrimSuffix(filepath.Base(script), ".txtar")
		if dir == "files/generated_names" { // it takes four runs, and each would check everything again
			continue
		}
		moved := strings.NewReplacer(testmodule.Path+"/fake", testmodule.Path+"/fake", testmodule.Path, testmodule.Path+"/"+dir)
		for _, f := range archive.Files {
			if strings.HasSuffix(f.Name, ".go") && !strings.HasSuffix(f.Name, "_test.go") {
				files[dir+"/"+f.Name] = moved.Replace(string(f.Data))
			}
		}
	}
	return files
}

func TestTheLazyModelIsThatOfAFullTypeCheck(t *testing.T) {
	files, interfaces := stdFiles(t)
	maps.Copy(files, scriptFiles(t))
	testmodule.Enter(t, files)
	t.Setenv("CGO_ENABLED", "0") // or a full check would run cgo, and see other files
	load := func() map[string]*model.Package {
		all, err := parse.Load("", []string{"./..."}, templates.Render)
		if err != nil {
			t.Fatal(err)
		}
		byPath := map[string]*model.Package{}
		for _, pkg := range all {
			byPath[pkg.Path] = pkg
		}
		return byPath
	}
	lazy := load()
	loader.CheckInFull(t)
	full := load()

	if interfaces < 150 || len(lazy) < 100 {
		t.Fatalf("only %d packages, with %d interfaces of the standard library", len(lazy), interfaces)
	}
	for path := range lazy {
		if !reflect.DeepEqual(lazy[path], full[path]) {
			t.Errorf("the models of %s differ\n%s", path, diff.Diff("lazy", describe(lazy[path]), "full", describe(full[path])))
		}
	}
}

func describe(pkg *model.Package) (text []byte) {
	for _, d := range pkg.Errors {
		text = fmt.Appendln(text, d)
	}
	if pkg.Errors == nil {
		files, _ := templates.Render(pkg)
		for _, path := range slices.Sorted(maps.Keys(files)) {
			text = append(text, files[path]...)
		}
	}
	return text
}

// The model shows only what the generator asks today. This compares all that it may
// ask: every field that a signature reaches, and every method that Lookup allows.
func TestEveryTypeInReachIsThatOfAFullTypeCheck(t *testing.T) {
	testmodule.Enter(t, map[string]string{"a.go": `package m
import ("archive/zip"; "database/sql"; "encoding/csv"; "html/template"; "log/slog"; "net/http"; "os/exec")
type F func(*zip.Writer, *sql.Tx, *csv.Writer, *template.Template, *slog.Logger, *http.Server, *http.Transport, *http.Response, *exec.Cmd)`})
	t.Setenv("CGO_ENABLED", "0")
	lazy := inReach(t)
	loader.CheckInFull(t)
	full := inReach(t)
	if d := diff.Diff("lazy", []byte(strings.Join(lazy, "")), "full", []byte(strings.Join(full, ""))); d != nil || len(lazy) < 500 {
		t.Errorf("%d lines\n%s", len(lazy), d)
	}
}

func inReach(t *testing.T) (lines []string) {
	program, err := loader.Load(loader.Config{Patterns: []string{"."}}, &loader.Sources{Fset: token.NewFileSet()})
	if err != nil {
		t.Fatal(err)
	}
	program.Roots[0].NeedInterface("F")
	program.Follow()

	seen := map[string]bool{}
	var visit func(types.Type)
	visit = func(t types.Type) {
		if seen[t.String()] {
			return
		}
		seen[t.String()] = true
		if !types.IsInterface(t) {
			lines = append(lines, fmt.Sprintln(t, "is", t.Underlying()))
		}
		for _, name := range loader.ShapeMembers {
			if obj, index := loader.Lookup(t, name); obj != nil {
				lines = append(lines, fmt.Sprintln(t, "has", name, len(index), obj.Type()))
				visit(obj.Type())
			}
		}
		switch u := t.Underlying().(type) {
		case *types.Struct:
			for f := range u.Fields() {
				visit(f.Type())
			}
		case *types.Signature:
			for _, v := range slices.AppendSeq(slices.Collect(u.Params().Variables()), u.Results().Variables()) {
				visit(v.Type())
			}
		case *types.Map:
			visit(u.Key())
			visit(u.Elem())
		case interface{ Elem() types.Type }:
			visit(u.Elem())
		}
	}
	visit(program.Roots[0].Check().Scope().Lookup("F").Type())
	slices.Sort(lines)
	return lines
}
