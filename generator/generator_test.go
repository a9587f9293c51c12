package generator

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retrygen/retrygen/internal/testmodule"
)

func generate(t *testing.T, patterns ...string) {
	t.Helper()
	if err := Run(Options{Stderr: io.Discard}, patterns...); err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestSourceAsPeopleSaveItGivesTheSameOutput(t *testing.T) {
	const clean = `//go:build !js

package p

import "context"

// Store stores.
//
//retry:max-attempts 5
type Store interface {
	// Get reads.
	//
	// It is fast.
	//retry:idempotent
	Get(ctx context.Context) error
}
`
	edits := map[string]*strings.Replacer{
		"clean":    strings.NewReplacer(),
		"crlf":     strings.NewReplacer("\n", "\r\n"),
		"bom":      strings.NewReplacer("//go:build", "\ufeff//go:build"),
		"spaced":   strings.NewReplacer("//retry:", "// retry:", "\t", "    "),
		"capitals": strings.NewReplacer("retry:idempotent", "Retry:Idempotent"),
		"equals":   strings.NewReplacer("attempts 5", "attempts=5 // plenty"),
		"trailing": strings.NewReplacer("\t//retry:idempotent\n", "", ") error", ") error // retry: idempotent"),
		"first":    strings.NewReplacer("\t//retry:idempotent\n", "", "\t// Get", "\t//retry:idempotent\n\t// Get"),
		"blanks":   strings.NewReplacer("\n", " \t\n"),
	}
	files := map[string]string{}
	for name, edit := range edits {
		files[name+"/a.go"] = edit.Replace(clean)
	}
	testmodule.Enter(t, files)
	generate(t, "./...")
	want := readFile(t, "clean/a_retry.go")
	for name := range edits {
		if got := readFile(t, name+"/a_retry.go"); got != want {
			t.Errorf("%s gives\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	const head = "package p\n\n//retry:idempotent\n"
	var methods, doubling, readers, generics strings.Builder
	for i := range 20_001 {
		fmt.Fprintf(&methods, "M%d()\n", i)
	}
	for i := range 60 { // each level is twice the last
		fmt.Fprintf(&doubling, "type a%d = func(a%d, a%[2]d)\n", i, i+1)
		fmt.Fprintf(&readers, "type R%d struct{ A, B *R%d }\n", i, i+1)
		fmt.Fprintf(&generics, "type G%d[P any] struct{ A *G%d[[]P]; B *G%[2]d[*P] }\n", i, i+1)
	}
	testmodule.Enter(t, map[string]string{
		"nested/a.go":  head + "type A interface{ M(" + strings.Repeat("[]", 101) + "int) error }",
		"methods/a.go": head + "type A interface{\n" + methods.String() + "}",
		"dep/a.go":     "package dep\ntype A interface{ M(a0) error }\ntype a60 = int\n" + doubling.String(),
		"wide/a.go":    "package p\nimport \"example.com/m/dep\"\n//retry:wrap\ntype A interface{ dep.A }",
		"readers/a.go": "package p\nimport \"io\"\n//retry:idempotent\ntype A interface{ M(r R0) error }\ntype R60 struct{ io.Reader }\n" + readers.String(),
		"generic/a.go": head + "type A interface{ M(G0[int]) error }\ntype G60[P any] struct{}\n" + generics.String(),
		"utf16/a.go":   "\xff\xfe" + strings.Join(strings.Split(head, ""), "\x00"),
		"huge/a.go":    head + "type A interface{}\n",
	})
	if err := os.Truncate("huge/a.go", 129<<20); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]string{
		"nested": "nested more than 100 deep", "methods": "more than 20000 methods", "wide": "more than 20000 parts",
		"readers": "cannot be rewound there", "utf16": "UTF-8", "huge": "larger than 128 MiB",
		"generic": "too large to inspect",
	} {
		err := Run(Options{Stderr: io.Discard}, "./"+dir)
		if err == nil || !strings.HasPrefix(err.Error(), dir+string(os.PathSeparator)+"a.go:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %.300v, want a position and %q", dir, err, want)
		}
		if _, err := os.Stat(dir + "/a_retry.go"); err == nil {
			t.Errorf("%s has output", dir)
		}
	}
}

func TestAnInstantiationCycleIsRefused(t *testing.T) {
	const cycle = "type T[P any] struct{ N *T[[]P]; M *T[*P] }\n"
	const user = "package p\nimport \"example.com/m/dep\"\n//retry:idempotent\ntype A interface{ M(dep.T[int]) error }\n"
	testmodule.Enter(t, map[string]string{
		"own/a.go":      "package p\n" + cycle + "//retry:idempotent\ntype A interface{ M() (T[int], error) }\n",
		"dep/a.go":      "package dep\n" + cycle,
		"one/a.go":      user,
		"two/a.go":      user,
		"errs/a.go":     "package errs\ntype E[P any] struct{ *E[[]P] }\nvar Err E[int]\n",
		"named/a.go":    "package p\n//retry:idempotent\n//retry:transient example.com/m/errs.Err\ntype A interface{ M() error }\n",
		"innocent/a.go": "package p\n//retry:idempotent\ntype A interface{ M() error }\n",
	})
	err := Run(Options{Stderr: io.Discard}, "./...")
	got := filepath.ToSlash(fmt.Sprint(err))
	for _, want := range []string{"own/a.go:2:28: instantiation cycle: T", "dep/a.go:2:28: instantiation cycle: T", "named/a.go:3:"} {
		if strings.Count(got, want) != 1 {
			t.Errorf("got %s\nwant %q once", got, want)
		}
	}
	if outputs, _ := filepath.Glob("*/a_retry.go"); len(outputs) != 1 || filepath.Dir(outputs[0]) != "innocent" {
		t.Errorf("wrote %v", outputs)
	}
}

// The time for each method should not grow with their number.
func BenchmarkMethods(b *testing.B) {
	for _, n := range []int{2_000, 20_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var methods strings.Builder
			for i := range n {
				fmt.Fprintf(&methods, "M%d(context.Context, io.Reader) (io.ReadCloser, error)\n", i)
			}
			testmodule.Enter(b, map[string]string{"a.go": "package m\nimport (\"context\"; \"io\")\n" +
				"//retry:idempotent\n//retry:timeout 1s\ntype A interface{\n" + methods.String() + "}"})
			for b.Loop() {
				if err := Run(Options{Stderr: io.Discard}, "."); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/method")
		})
	}
}
