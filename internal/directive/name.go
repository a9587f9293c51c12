package directive

import (
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// A Name is a reference to a package-level declaration, or to a method of one.
type Name struct {
	Word
	Pointer   bool
	Qualifier string // a package's name or import path, or a type; "" for this package
	Ident     string
}

// importPath admits nothing that the go command reads as a flag, a file or a pattern.
var importPath = regexp.MustCompile(`^\w[\w~+-]*([./][\w~+-]+)*$`)

// declaration checks and records the name of an error or a function.
func (a *args) declaration(w Word) {
	text, pointer := strings.CutPrefix(w.Text, "*")
	dot := strings.LastIndexByte(text, '.')
	n := Name{w, pointer, text[:max(dot, 0)], text[dot+1:]}
	a.Declarations = append(a.Declarations, n)
	qualified := importPath.MatchString(n.Qualifier) || token.IsIdentifier(n.Qualifier)
	plainWord := a.in == loose && slices.Contains(Classes, a.Name) && n.Qualifier == "" &&
		w.Text == strings.ToLower(w.Text)
	if !token.IsIdentifier(n.Ident) || !qualified && dot >= 0 || plainWord {
		a.reject(w, "bad name %q", "write Name, pkg.Name or import/path.Name")
	}
}

// selector adds PARAM or PARAM.Field to the directive's names.
func (a *args) selector(w Word) {
	a.Names = append(a.Names, w)
	a.Selectors = append(a.Selectors, w)
	if !isSelector(w.Text) {
		a.reject(w, "%q is not a parameter", a.usage())
	}
}

// field returns the value of one of resume's keys, or "".
func (a *args) field(w Word) string {
	if !w.Given() {
		return ""
	}
	a.Selectors = append(a.Selectors, w)
	if !isSelector(w.Text) {
		a.reject(w, "%q is not a field", "write a name, as in from=Version, count=Data or length=limit")
	}
	return w.Text
}

func isSelector(text string) bool {
	return !slices.ContainsFunc(strings.Split(text, "."), func(part string) bool {
		return !token.IsIdentifier(part) || part == "_"
	})
}
