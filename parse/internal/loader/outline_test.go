package loader

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// declared lists what the parser finds at the top of a file, with the lines and columns of its identifiers.
func declared(text []byte) (names, aliases []string, places []token.Position, err error) {
	fset := token.NewFileSet()
	f, err := parser.ParseFile(fset, "", text, parser.SkipObjectResolution)
	for name, node := range Declarations(f) {
		if fn, ok := node.(*ast.FuncDecl); !ok || fn.Recv == nil || fn.Recv.NumFields() == 1 && isReceiver(fn.Recv.List[0].Type) {
			names = append(names, name)
		}
		if spec, ok := node.(*ast.TypeSpec); ok && spec.Assign.IsValid() && spec.TypeParams == nil {
			aliases = append(aliases, name)
		}
	}
	ast.Inspect(f, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			at := fset.PositionFor(id.Pos(), false)
			places = append(places, token.Position{Line: at.Line, Column: at.Column})
		}
		_, isBody := n.(*ast.BlockStmt)
		return !isBody
	})
	return names, aliases, places, err
}

// isReceiver tells a receiver from the other types that the parser lets stand there.
func isReceiver(t ast.Expr) bool {
	switch t := ast.Unparen(t).(type) {
	case *ast.StarExpr:
		return isReceiver(t.X)
	case *ast.IndexExpr:
		return isReceiver(t.X)
	case *ast.IndexListExpr:
		return isReceiver(t.X)
	case *ast.Ident:
		return true
	}
	return false
}

func lacking[T comparable](have, want []T) []T {
	set := map[T]bool{}
	for _, v := range have {
		set[v] = true
	}
	return slices.DeleteFunc(slices.Clone(want), func(v T) bool { return set[v] })
}

// checkOutline compares the outline of text with what the parser finds, if text parses.
func checkOutline(t *testing.T, name string, text []byte) (parses bool) {
	t.Helper()
	o := newOutline(text)
	blanked := o.withoutBodies(text)
	names, aliases, places, err := declared(text)
	if err != nil {
		return false
	}
	if n, a := lacking(o.names, names), lacking(o.aliases, aliases); o.broken || len(n)+len(a) > 0 {
		t.Errorf("%s: the outline (broken: %t) lacks the names %v and the aliases %v", name, o.broken, n, a)
	}
	if _, _, after, err := declared(blanked); err != nil || !slices.Equal(after, places) {
		t.Errorf("%s: without its bodies it has other declarations, or the error %v", name, err)
	}
	return true
}

var layouts = []string{
	"func (r *T) Read() {}",
	"func(T)Read(){};func(*T)Write(){}",
	"func (\n\tr *T,\n) Read() {}",
	"func (r /* ) U */ *T /* V */) /* W */ Read() {}",
	"func ( // U)\n\tr *T, // V\n) Read() {}",
	"func\n(r T) Read() {}",
	"func (r (*(T))) Read() {}",
	"func (r *T[\n\tK,\n\tV,\n]) Read() {}",
	"func (é *Ü) Öl() {}",
	"/* a */ func (T) Read() {} /* b\n */ type T struct{}",
	"var x int; func (T) Read() {}; type T struct{}",
	"    type T struct{}\n\t\tfunc (T) Read()",
	"type (A = T; T struct{ a, b int }\n\tB /* = */ = *T\n)",
	"type\nA = T",
	"type F =\nfunc(int)\ntype T int",
	"var a, b,\n\tc = 1, 2, 3\nconst (d, e = iota, 1; f, g\n)",
	"const s = `\nfunc (U) Read() {\n`\nfunc (T) Read() {}",
	"func f() { _ = '{'; _ = \"{\\\"\"; _ = '\\''; _ = `\\`; _ = 1 / 2 /* { */ // {\n}\nfunc (T) Read() {}",
	"func f() struct{ a int } { return struct{ a int }{} }\nfunc g() interface{ M() } { return nil }\ntype T int",
	"func f[P interface{ ~int }](P) {}\nvar v = [...]func(int) T{nil, nil}",
}

func TestOutlineOfOddLayouts(t *testing.T) {
	for _, layout := range layouts {
		for _, text := range []string{
			"package p\n" + layout + "\n", "package p;" + layout, "\ufeffpackage p\r\n" + strings.ReplaceAll(layout, "\n", "\r\n"),
		} {
			if !checkOutline(t, text, []byte(text)) {
				t.Errorf("%q does not parse", text)
			}
		}
	}
}

func TestOutlineOfTheStandardLibrary(t *testing.T) {
	for _, dir := range []string{"net/http", "go/scanner", "text/template/parse", "sync/atomic", "reflect"} {
		paths, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src", dir, "*.go"))
		if paths == nil {
			t.Fatalf("no files in %s", dir)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			checkOutline(t, path, text)
		}
	}
}

func TestAnUnclosedFileIsLeftToTheParser(t *testing.T) {
	for _, text := range []string{"func f() {", "func f() }", "/* a", "var s = `a", "var s = \"a\n", "var c = '\\", "type (", "func (T"} {
		if !newOutline([]byte(text)).broken {
			t.Errorf("%q is not seen to be broken", text)
		}
	}
}

func FuzzOutline(f *testing.F) {
	for _, layout := range layouts {
		f.Add(layout)
	}
	f.Fuzz(func(t *testing.T, text string) { checkOutline(t, text, []byte("package p\n"+text)) })
}
