package directive

import (
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// A Name is a reference to a package-level declaration, or to a method of one.
type Name struct {
	Pointer   bool
	Qualifier string // a package's name or import path, or a type; "" for this package
	Ident     string
}

// SplitName takes apart a name from a directive without errors.
func SplitName(text string) (n Name) {
	text, n.Pointer = strings.CutPrefix(text, "*")
	i := strings.LastIndexByte(text, '.')
	n.Qualifier, n.Ident = text[:max(i, 0)], text[i+1:]
	return n
}

// importPath admits nothing that the go command reads as a flag, a file or a pattern.
var importPath = regexp.MustCompile(`^\w[\w~+-]*([./][\w~+-]+)*$`)

func (a *args) checkName(w Word) {
	n := SplitName(w.Text)
	qualified := importPath.MatchString(n.Qualifier) || token.IsIdentifier(n.Qualifier)
	plainWord := a.in == loose && slices.Contains(Classes, a.spec.name) && n.Qualifier == "" && w.Text == strings.ToLower(w.Text)
	if !token.IsIdentifier(n.Ident) || !qualified && strings.Contains(w.Text, ".") || plainWord {
		a.fail(w.Pos, "bad name %q", w.Text).Fix = "write Name, pkg.Name or import/path.Name"
	}
}

// selector adds PARAM or PARAM.Field, if it is given, to the directive's names.
func (a *args) selector(w *Word) {
	if w == nil {
		return
	}
	if a.d.Names = append(a.d.Names, *w); !isSelector(w.Text) {
		a.fail(w.Pos, "%q is not a parameter", w.Text)
	}
}

func isSelector(text string) bool {
	for part := range strings.SplitSeq(text, ".") {
		if !token.IsIdentifier(part) || part == "_" {
			return false
		}
	}
	return true
}
