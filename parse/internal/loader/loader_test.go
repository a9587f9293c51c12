package loader

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/retrygen/retrygen/internal/testmodule"
)

// load makes a module, and asks for the given types of its root package.
func load(t *testing.T, files map[string]string, names ...string) (*Program, *Package) {
	t.Helper()
	testmodule.Enter(t, files)
	program, err := Load(Config{Patterns: []string{"."}}, &Sources{Fset: token.NewFileSet()})
	if err != nil {
		t.Fatal(err)
	}
	pkg := program.Roots[0]
	pkg.Local = true
	for _, name := range names {
		pkg.NeedInterface(name)
	}
	return program, pkg
}

func typeOf(pkg *Package, name string) types.Type { return pkg.Check().Scope().Lookup(name).Type() }

func short(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

func param(t types.Type, i int) types.Type {
	return t.Underlying().(*types.Signature).Params().At(i).Type()
}

func TestAConcreteTypeHasItsExportedMethodsWithTheirDocs(t *testing.T) {
	program, pkg := load(t, map[string]string{
		"a.go": "package m\nimport \"example.com/m/dep\"\ntype Files = *dep.Service\ntype Copy = dep.Service",
		"dep/a.go": `package dep
type Service struct { base[Item]; *other; Pinger; named Unrelated }
type Pinger interface {
	// Ping is embedded.
	Ping(Item) error
}
type Item struct{}
type Unrelated struct{}
func (Unrelated) Absent() {}`,
		"dep/b.go": `package dep
import "net/url"
// Get has a pointer receiver.
func (*Service) Get(*url.URL) (Item, error)
func (*Service) hidden()
type alias = Service
// List hides another.
func (alias) List() []Item`,
		"dep/c.go": `package dep
import "time"
type base[T any] struct{}
// Wait is generic.
func (*base[P]) Wait(time.Duration) P
type other struct{}
// Stat is promoted.
func (*other) Stat() time.Time
func (*other) List()`,
	}, "Files", "Copy")
	decls := program.Follow()
	describe := func(name string) (lines []string) {
		methods, _ := pkg.ExportedMethods(name)
		for _, m := range methods {
			lines = append(lines, short(m.Type())+" // "+strings.TrimSpace(decls[m.Pos()].Field.Doc.Text()))
		}
		return lines
	}
	want := []string{
		"func(*url.URL) (dep.Item, error) // Get has a pointer receiver.",
		"func() []dep.Item // List hides another.",
		"func(dep.Item) error // Ping is embedded.",
		"func() time.Time // Stat is promoted.",
		"func(time.Duration) dep.Item // Wait is generic.",
	}
	if got := describe("Files"); !slices.Equal(got, want) {
		t.Errorf("the pointer has %q, want %q", got, want)
	}
	if got := describe("Copy"); !slices.Equal(got, want[1:4]) {
		t.Errorf("the value has %q, want %q", got, want[1:4])
	}
}

func TestWhatAFunctionTypeAndItsDirectivesReach(t *testing.T) {
	program, pkg := load(t, map[string]string{"a.go": `package m
import ("bufio"; "encoding/csv"; "net/http")
type Fetch func(req *http.Request, rows *csv.Writer, out *bufio.Writer) error`,
	}, "Fetch")
	program.LookFor("URL", "Host", "Flush", "w", "wr")
	program.Follow()
	fetch := typeOf(pkg, "Fetch")

	u, _ := pkg.Select(param(fetch, 0), "URL")
	if host, _ := pkg.Select(u.Type(), "Host"); host == nil || host.Type() != types.Typ[types.String] {
		t.Errorf("req.URL.Host is %v", host)
	}
	if flush, _ := pkg.Select(param(fetch, 2), "Flush"); flush == nil || short(flush.Type()) != "func() error" {
		t.Errorf("out.Flush is %v", flush)
	}
	field := func(t types.Type, name string) types.Type {
		named := t.(*types.Pointer).Elem().(*types.Named)
		obj, _, _ := types.LookupFieldOrMethod(t, false, named.Obj().Pkg(), name)
		return obj.Type()
	}
	if write, _ := Lookup(field(field(param(fetch, 1), "w"), "wr"), "Write"); write == nil {
		t.Error("the writer inside a csv.Writer has no Write")
	}
}

func TestAnInterfaceWithRecvHasAllItsSignatures(t *testing.T) {
	program, pkg := load(t, map[string]string{
		"a.go": "package m\nimport \"example.com/m/dep\"\ntype F func(dep.Receiver[dep.Event], dep.Alias)",
		"dep/a.go": `package dep
import ("net/url"; "time")
type Receiver[T any] interface { Recv() (T, error); Origin() Origin }
type Origin struct{ stream Stream }
type Event struct{}
type Stream interface { Receiver[Event]; base; Since() time.Time }
type base interface { Header() url.Values }
type Alias = Stream`,
	}, "F")
	program.Follow()
	var got []string
	for m := range param(typeOf(pkg, "F"), 1).Underlying().(*types.Interface).Methods() {
		got = append(got, short(m.Type()))
	}
	if want := []string{"func() url.Values", "func() dep.Origin", "func() (dep.Event, error)", "func() time.Time"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAskingAboutWhatWasNotLoadedPanics(t *testing.T) {
	program, pkg := load(t, map[string]string{"a.go": `package m
import ("bufio"; "net/http")
type F func(*bufio.Writer, http.Flusher, Local)
type Local struct{}`}, "F")
	program.Follow()
	f := typeOf(pkg, "F")
	for name, ask := range map[string]func(){
		"Lookup":          func() { Lookup(param(f, 0), "Flush") },
		"Select":          func() { pkg.Select(param(f, 0), "Flush") },
		"AssignableTo":    func() { pkg.AssignableTo(param(f, 0), param(f, 1)) },
		"ExportedMethods": func() { pkg.ExportedMethods("Local") },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if r := recover(); !strings.Contains(fmt.Sprint(r), "not loaded") {
					t.Errorf("recovered %v", r)
				}
			}()
			ask()
		})
	}
}

func TestAMethodIsFoundHoweverItIsWritten(t *testing.T) {
	const read = "Read([]byte) (int, error) { return 0, nil }"
	sources := map[string]string{
		"alias":         "type A = T\nfunc (*A) " + read,
		"pointeralias":  "type A = *T\nfunc (A) " + read,
		"aliasofalias":  "type (\n\tA = (B)\n\tB = T\n)\nfunc (a A) " + read,
		"lines":         "func (\n\tt *T,\n) " + read,
		"comments":      "func (t /* ) */ *T /* U */) /* Write */ " + read,
		"parentheses":   "func (t (*(T))) " + read,
		"semicolon":     "var _ int; func (*T) " + read,
		"aftercomment":  "/* a */ func (*T) " + read,
		"afterkeyword":  "func\n(*T) " + read,
		"unclosedfile":  "func (*T) " + read + "\nfunc f() {",
		"strayquote":    "var s = \"a\nfunc (*T) " + read,
		"notinacomment": "/*\nfunc (*T) " + read + "\n*/",
		"notinastring":  "const s = `\nfunc (*T) " + read + "\n`",
		"notdefined":    "type A T\nfunc (*A) " + read,
	}
	files := map[string]string{}
	var imports, params []string
	for name, text := range sources {
		files[name+"/a.go"] = "package " + name + "\ntype T struct{}"
		files[name+"/b.go"] = "\ufeffpackage " + name + "\r\n" + strings.ReplaceAll(text, "\n", "\r\n")
		imports, params = append(imports, `"example.com/m/`+name+`"`), append(params, name+" *"+name+".T")
	}
	files["generic/a.go"] = "package generic\ntype T[K, V any] struct{}"
	files["generic/b.go"] = "package generic\nfunc (t *T[\n\t_,\n\tV,\n]) " + read
	imports, params = append(imports, `"example.com/m/generic"`), append(params, "generic *generic.T[int, int]")
	files["a.go"] = fmt.Sprintf("package m\nimport (%s)\ntype F func(%s)", strings.Join(imports, ";"), strings.Join(params, ","))

	program, pkg := load(t, files, "F")
	program.Follow()
	for p := range typeOf(pkg, "F").Underlying().(*types.Signature).Params().Variables() {
		if m, _ := Lookup(p.Type(), "Read"); (m == nil) != strings.HasPrefix(p.Name(), "not") {
			t.Errorf("%s: Read is %v", p.Name(), m)
		}
	}
}

func TestInstantiationCycles(t *testing.T) {
	sources := map[string]string{
		"fields":       "type T[P any] struct{ N *T[[]P]; M *T[*P] }",
		"embedded":     "type T[P any] struct{ *T[[]P] }",
		"mutual":       "type T[P any] struct{ u *U[int, P] }\ntype U[K, V any] struct{ t *T[map[int]V] }",
		"nested":       "type T[P any] struct{ N *T[T[P]] }",
		"alias":        "type T[P any] struct{ N *A[P] }\ntype A[P any] = T[func(P)]",
		"method":       "type T[P any] struct{}\nfunc (T[Q]) Next() T[[]Q]",
		"iface":        "type T[P any] interface{ Next() T[struct{ V P }] }",
		"ifacemethod":  "type T[P any] interface{ Close(); Grow() T[[]P] }",
		"soundsame":    "type T[P any] struct{ N *T[P]; M *T[(P)] }",
		"soundfixed":   "type T[P any] struct{ N *T[[]int]; M *T[struct{ P int }] }",
		"soundswapped": "type T[P any] struct{ u U[P, []P] }\ntype U[K, V any] struct{ u *U[V, K] }",
		"soundoneway":  "type T[P any] struct{ u U[P, int] }\ntype U[K, V any] struct{ u *U[K, []K] }",
	}
	files := map[string]string{}
	for name, text := range sources {
		files[name+"/dep/a.go"] = "package dep\n" + text
		files[name+"/a.go"] = "package p\nimport \"example.com/m/" + name + "/dep\"\ntype F func(dep.T[int])"
	}
	testmodule.Enter(t, files)
	program, err := Load(Config{Patterns: []string{"./..."}}, &Sources{Fset: token.NewFileSet()})
	if err != nil {
		t.Fatal(err)
	}
	for name := range sources {
		program.Package("example.com/m/" + name).NeedInterface("F")
	}
	program.Follow()
	for name := range sources {
		pkg := program.Package("example.com/m/" + name)
		cycle := pkg.Cycle()
		if (cycle == nil) != strings.HasPrefix(name, "sound") || cycle != nil && !strings.Contains(cycle.Error(), "a.go:") {
			t.Errorf("%s: got %v", name, cycle)
		}
		Lookup(param(typeOf(pkg, "F"), 0), "Read") // it ends
	}
}
