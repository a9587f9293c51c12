package generator

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/retrygen/retrygen/internal/testmodule"
)

// An argumentKind is a parameter, how the caller makes one, what the implementation does with it,
// and what the caller sees of it afterwards. In these, @ is the parameter. A step of the
// implementation may be followed by a fault, and adds what it has read to out.
type argumentKind struct{ typ, make, step, see string }

var argumentKinds = []argumentKind{
	{"string", `"key"`, `out += @`, `@`},
	{"[]int", `[]int{1, 2}`, `out += fmt.Sprint(@)`, `@`},
	{"*[]int", `&[]int{7}`, `*@ = append(*@, i)`, `*@`},
	{"*int", `new(int)`, `*@++`, `*@`},
	{"*Page", `&Page{Rows: make([]int, 0, 8)}`, `@.Rows = append(@.Rows, i); @.total++; w.saw(@)`, `*@, w.same(@)`},
	{"Query", `Query{Into: new([]int)}`, `*@.Into = append(*@.Into, i)`, `*@.Into`},
	{"*Query", `&Query{Into: new([]int)}`, `*@.Into = append(*@.Into, i)`, `*@.Into`},
	{"map[int]int", `map[int]int{}`, `@[len(@)] = i`, `@`},
	{"*map[int]int", `new(map[int]int)`, `if *@ == nil { *@ = map[int]int{} }; (*@)[len(*@)] = i`, `*@`},
	{"any", `any(&Page{})`, `p := @.(*Page); p.Rows = append(p.Rows, i)`, `*@.(*Page)`},
	{"any", `any(map[string]any{"r": strings.NewReader("abc")})`, `out += read(@.(map[string]any)["r"].(io.Reader))`, `0`},
	{"io.Reader", `strings.NewReader("abcd")`, `out += read(@); w.saw(@)`, `@.Len(), w.same(@)`},
	{"io.Reader", `bytes.NewBufferString("abcd")`, `out += read(@)`, `@.String()`},
	{"io.Reader", `io.MultiReader(strings.NewReader("abcd"))`, `out += read(@)`, `read(@)`},
	{"io.Reader", `&metered{strings.NewReader("abcd")}`, `out += read(@); w.saw(@)`, `w.same(@), read(@)`},
	{"io.ReadSeeker", `struct{ io.ReadSeeker }{strings.NewReader("abcd")}`, `out += read(@)`, `read(@)`},
	{"io.ReadSeeker", `w.file("abcd")`, `out += read(@.(*os.File)); w.saw(@)`, `w.same(@), read(@)`},
	{"*Upload", `&Upload{Body: strings.NewReader("abcd")}`, `out += read(@.Body); @.Parts++`, `@.Parts, read(@.Body)`},
	{"*http.Request", `request("abcd")`, `out += read(@.Body); @.Header.Add("Cookie", "a"); w.saw(@)`, `@.Header, w.same(@)`},
	{"func(int) (bool, error)", `func(i int) (bool, error) { w.note(i); return true, nil }`, `@(i)`, `0`},
	{"func() (int, bool)", `w.counter()`, `n, _ := @(); out += fmt.Sprint(n)`, `0`},
	{"Hooks", `Hooks{OnItem: w.note}`, `@.OnItem(i)`, `0`},
	{"*Hooks", `&Hooks{OnItem: w.note}`, `@.OnItem(i); w.saw(@)`, `w.same(@)`},
	{"Handler", `w`, `@.Handle(i)`, `0`},
	{"[]func(*Page)", `[]func(*Page){func(p *Page) { p.total = 3 }}`, `var p Page; @[0](&p); out += fmt.Sprint(p.total)`, `0`},
	{"[]func(*Upload)", `withBody(strings.NewReader("abcd"))`, `var u Upload; @[0](&u); out += read(u.Body)`, `0`},
}

const argumentTypes = `package m

import ("io"; "net/http"; "context")

type (
	Page struct { Rows []int; total int }
	Query struct { Into *[]int }
	Upload struct { Body io.Reader; Parts int }
	Hooks struct { OnItem func(int) }
	Handler interface { Handle(int) }
)

var _ *http.Request

//retry:idempotent
//retry:backoff fixed 0s
type API interface {
`

const argumentWorld = `package m

import ("bytes"; "context"; "fmt"; "io"; "net/http"; "os"; "strings"; "testing"; "testing/synctest")

var _ bytes.Buffer

// A world is the implementation, and all that it and the caller's callbacks have done.
type world struct {
	t *testing.T
	faultAt, steps int
	notes []int
	seen map[any]bool
}

func (w *world) note(i int) { w.notes = append(w.notes, i) }
func (w *world) Handle(i int) { w.note(i) }
func (w *world) saw(v any) { w.seen[v] = true }
func (w *world) same(v any) bool { return w.seen[v] || w.faultAt > 0 } // a retry may get a copy
func (w *world) fault() bool { w.steps++; return w.steps == w.faultAt }
func (w *world) counter() func() (int, bool) { n := 0; return func() (int, bool) { n++; return n, true } }

func (w *world) file(text string) *os.File {
	f, _ := os.CreateTemp(w.t.TempDir(), "")
	w.t.Cleanup(func() { f.Close() })
	f.WriteAt([]byte(text), 0)
	return f
}

type metered struct{ io.ReadSeeker }

func (*metered) Size() int { return 4 }

func read(r io.Reader) string { b := make([]byte, 1); n, _ := r.Read(b); return string(b[:n]) }
func withBody(r io.Reader) []func(*Upload) { return []func(*Upload){func(u *Upload) { u.Body = r }} }
func request(body string) *http.Request { r, _ := http.NewRequest("PUT", "http://127.0.0.1/", strings.NewReader(body)); return r }

func Test(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		faults, recovered := 0, 0
		for n, call := range calls {
			bare := &world{t: t, seen: map[any]bool{}}
			want, _ := call(bare, bare)
			for at := range bare.steps + 1 {
				w := &world{t: t, faultAt: at, seen: map[any]bool{}}
				got, err := call(w, NewRetryingAPI(w))
				if got != want && err == nil || at == 0 && err != nil {
					t.Errorf("M%d with a fault at step %d: got %s, %v; want %s", n, at, got, err, want)
				}
				if faults++; at > 0 && err == nil {
					recovered++
				}
			}
		}
		if recovered < faults/3 {
			t.Errorf("only %d of %d calls recovered", recovered, faults)
		}
	})
}

var calls []func(*world, API) (string, error)
`

// With no fault, the wrapped and the bare client leave the same arguments, results and side
// effects. With a fault at any step, the call gives the same again, or an error.
func TestRandomArgumentsSurviveAFaultOrStopTheCall(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	api, world := argumentTypes, argumentWorld
	for n := range 150 {
		var params, names, makes, steps, sees []string
		for p := range 1 + random.IntN(3) {
			kind, name := argumentKinds[random.IntN(len(argumentKinds))], fmt.Sprint("a", p)
			named := strings.NewReplacer("@", name).Replace
			params, names = append(params, name+" "+kind.typ), append(names, name)
			makes, sees = append(makes, name+" := "+kind.make), append(sees, named(kind.see))
			steps = append(steps, "{ "+named(kind.step)+" }; if w.fault() { return out, io.ErrUnexpectedEOF }")
		}
		signature := fmt.Sprintf("M%d(ctx context.Context, %s) (out string, err error)", n, strings.Join(params, ", "))
		api += signature + []string{"", "", " //retry:timeout 1s"}[random.IntN(3)] + "\n"
		world += fmt.Sprintf("func (w *world) %s {\nif w.fault() { return out, io.ErrUnexpectedEOF }\nfor i := range 2 {\n_ = i\n%s\n}\nreturn out, nil\n}\n",
			signature, strings.Join(steps, "\n"))
		world += fmt.Sprintf("func init() { calls = append(calls, func(w *world, api API) (string, error) {\n%s\n", strings.Join(makes, "\n"))
		world += fmt.Sprintf("out, err := api.M%d(context.Background(), %s)\nreturn fmt.Sprint(out, w.notes, %s), err\n}) }\n",
			n, strings.Join(names, ", "), strings.Join(sees, ", "))
	}
	testmodule.Enter(t, map[string]string{"api.go": api + "}\n", "api_test.go": world})
	generate(t, "./...")
	testmodule.Go(t, "test", "-vet=off", ".")
}
