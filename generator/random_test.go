package generator

import (
	"flag"
	"fmt"
	"go/format"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/retrygen/retrygen/internal/testmodule"
)

var seed = flag.Uint64("seed", 1, "seed of the random interfaces")

// Names that the output would like to use, or that its types need.
var hostile = strings.Fields(`ctx err r w h i j res result results args next opts methods fallback cause breaker budget bulkhead
	retry context time io http template v1 ctxArg arg1 arg2 r1 r2 msg release T get retrypkg runtimeretry htmltemplate
	nil true false error string int any append len new Local Row defaults group partition key method wrapped retrywrap slices getTimeout É 名`)

const randomImports = `import (
	C_ "context"
	H_ "html/template"
	I_ "io"
	N_ "net/http"
	T_ "text/template"
	U_ "unsafe"
	D_ "example.com/m/dep/v1"
)

var _, _, _, _, _, _, _ = C_.TODO, H_.New, I_.EOF, N_.Get, T_.New, U_.Pointer(nil), D_.Err
`

const randomDep = `package v1

import ("context"; "io"; "iter"; "time")

var Err = io.EOF

type Box[T any] struct{ Value T }
type Input struct{ Body io.Reader; Parts []*Input2 }
type Input2 struct{ Body io.ReadSeeker }
type Rows interface{ Close(ctx context.Context) error; Next() bool }
type Cmd struct{ Inner *struct{ ID int } }
func (*Cmd) Err() error { return nil }
func (*Cmd) SetErr(error) {}
type Answer interface{ Err() error; Close() error }
type Items = iter.Seq2[int, error]
type Feed interface{ Recv() (int, error) }
type Carrier interface{ Context() context.Context; WithContext(context.Context) Carrier }
type Base[T any] interface{ Inherited(ctx context.Context, time time.Time, _ T) (string, Rows, error) }
`

// A dice writes random, legal Go.
type dice struct {
	*rand.Rand
	params []string // type parameters in scope
}

func (d *dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d *dice) names(n int, avoid ...string) (names []string) {
	for len(names) < n {
		if name := d.pick(hostile...); !slices.Contains(names, name) && !slices.Contains(avoid, name) {
			names = append(names, name)
		}
	}
	return names
}

// typ writes a type. Inside a function type, even what cannot be replayed is harmless.
func (d *dice) typ(depth int, inFunc bool) string {
	if depth == 0 || d.IntN(4) == 0 {
		return d.pick(append([]string{"uint", "Local", "*Row", "any", "U_.Pointer", "*H_.Template", "T_.FuncMap", "C_.Context"}, d.params...)...)
	}
	inner := func() string { return d.typ(depth-1, inFunc) }
	switch n := d.IntN(8); {
	case n == 0:
		return d.pick("*", "[]", "[3]", "map[uint]") + inner()
	case n == 1:
		return "D_.Box[" + inner() + "]"
	case n == 2:
		return fmt.Sprintf("struct{ A %s `b:\"1\" a:\"2\"`; b %s }", inner(), inner())
	case n == 3:
		return fmt.Sprintf("interface{ M(...%s) %s }", d.typ(depth-1, true), d.typ(depth-1, true))
	case n == 4 && inFunc:
		return d.pick("chan ", "<-chan ", "chan<- ") + "(" + inner() + ")"
	}
	return fmt.Sprintf("func(%s, ...%s) (%s)", d.typ(depth-1, true), d.typ(depth-1, true), d.typ(depth-1, true))
}

func (d *dice) tuple(types, names []string) string {
	if d.IntN(4) > 0 {
		for i := range types {
			types[i] = d.pick(names[i], names[i], names[i], "_") + " " + types[i]
		}
	}
	return "(" + strings.Join(types, ", ") + ")"
}

func (d *dice) signature() string {
	var params, results []string
	for range d.IntN(4) {
		params = append(params, d.pick(d.typ(3, false), d.typ(3, false), "C_.Context", "I_.Reader", "*D_.Input", "*N_.Request", "D_.Carrier", "func(*Row) Error_"))
	}
	if d.IntN(4) == 0 {
		params = append(params, "..."+d.pick(d.typ(2, false), "I_.Reader"))
	}
	for range d.IntN(4) {
		results = append(results, d.pick(d.typ(3, false), d.typ(1, false), "*N_.Response", "D_.Rows", "[]*D_.Input", "I_.ReadCloser", "Nested[uint]", "D_.Items", "D_.Feed"))
	}
	if d.IntN(6) == 0 {
		results = []string{d.pick("*D_.Cmd", "D_.Answer")}
	} else if d.IntN(8) > 0 {
		results = slices.Insert(results, max(len(results)-d.IntN(5)/4, 0), "Error_")
	}
	names := d.names(len(params) + len(results))
	return d.tuple(params, names) + " " + d.tuple(results, names[len(params):])
}

func (d *dice) iface(name string) string {
	var b strings.Builder
	b.WriteString(d.pick("//retry:idempotent\n", "//retry:idempotent key=auto\n", "//retry:atomic\n", "//retry:wrap\n"))
	for _, directive := range []string{
		"timeout 1s", "hedge 1s", "fallback", "breaker failures=2", "bulkhead 2", "transient D_.Err",
		"rate-limit 5/s", "max-attempts unlimited", "errors last", "result-error", "wrap-results", "permanent I_.EOF methods=*",
	} {
		b.WriteString(d.pick("", "//retry:"+directive+"\n"))
	}
	b.WriteString("type " + name)
	if d.params = d.names(d.IntN(3)); d.params != nil {
		b.WriteString("[" + strings.Join(d.params, ", ") + " interface{}]")
	}
	b.WriteString(" interface {\n" + d.pick("", "D_.Base[*Row]\n", "localBase\n"))
	fmt.Fprintf(&b, "//retry:partition %s.Inner.ID\n//retry:log %[1]s.Inner.ID\nChosen(%[1]s *D_.Cmd) Error_\n", d.pick(hostile...))
	for _, method := range d.names(d.IntN(5)) {
		b.WriteString(d.pick(method, "M"+method) + d.signature() + "\n")
	}
	return b.String() + "}\n\n"
}

func (d *dice) function(name string) string {
	d.params = nil
	signature, directive := d.signature(), d.pick("wrap", "once")
	if strings.HasSuffix(signature, "Error_)") { // so it has an error result, which these need
		directive = d.pick("wrap", "idempotent", "atomic\n//retry:fallback")
	}
	if strings.HasSuffix(signature, "Nested[uint])") {
		directive = "wrap-results"
	}
	return fmt.Sprintf("//retry:%s\ntype %s func%s\n\n", directive, name, signature)
}

func TestRandomInterfacesCompile(t *testing.T) {
	d := &dice{Rand: rand.New(rand.NewPCG(*seed, 0))}
	files := map[string]string{"dep/v1/dep.go": randomDep}
	for p := range 8 {
		source := fmt.Sprintf("package %s\n\n%s\n", d.pick("p", "retry", "context", "http"), randomImports)
		source += "type (Local struct{}; Row struct{}; Error_ = error; localBase interface{ Base(Local) (*Row, error) })\n\n"
		for _, name := range d.names(8, "nil", "error", "append", "len", "string", "any", "Local", "Row") {
			source += "const " + name + " = 0\n"
		}
		source += "//retry:idempotent\n//retry:wrap-results\ntype Nested[V interface{}] interface{ Again() (Nested[V], Error_) }\n\n"
		for i := range 20 {
			source += d.iface(fmt.Sprint(d.pick("I", "i"), i))
		}
		for i := range 4 {
			source += d.function(fmt.Sprint("F", i))
		}
		files[fmt.Sprintf("p%d/a.go", p)] = source
	}
	testmodule.Enter(t, files)
	generate(t, "./...")
	testmodule.Go(t, "build", "./...") // each wrapper asserts that it implements its interface
	for name := range files {
		if strings.HasPrefix(name, "p") {
			output := readFile(t, strings.Replace(name, ".go", "_retry.go", 1))
			if formatted, _ := format.Source([]byte(output)); string(formatted) != output {
				t.Errorf("gofmt would change the output for %s", name)
			}
		}
	}
	if n := strings.Count(readFile(t, "p7/a_retry.go"), ".NewMethods("); n != 25 {
		t.Errorf("found %d wrappers, want 25", n)
	}
}

func TestStreamWithNoParametersCompiles(t *testing.T) {
	testmodule.Enter(t, map[string]string{"a.go": `package a

import "iter"

//retry:idempotent
type Source interface {
	Feed() (interface{ Recv() (int, error) }, error)
	Items() iter.Seq2[int, error]
}
`})
	generate(t, "./...")
	testmodule.Go(t, "build", "./...")
}
