package parse

import (
	"go/ast"
	"go/build/constraint"
	"regexp"
	"slices"
	"strconv"
)

// fileName splits a file's name before the suffixes that say when it is built. go/build
// does not export its lists of platforms, so a test compares these with the go command's.
var fileName = regexp.MustCompile(`(?s)^(.*?)(` +
	`(_(aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|linux|nacl|netbsd|openbsd|plan9|solaris|wasip1|windows|zos))?` +
	`(_(386|amd64(p32)?|arm(64)?(be)?|loong64|mips(64|64p32)?(le)?|ppc|ppc64(le)?|riscv(64)?|s390x?|sparc(64)?|wasm))?` +
	`(_test)?\.go)$`)

// outputPath returns the path of source's wrappers: x_linux_test.go gives x_retry_linux_test.go.
func outputPath(source string) string { return fileName.ReplaceAllString(source, "${1}_retry${2}") }

// buildConstraint returns the //go:build line under which file is built, or "".
func buildConstraint(file *ast.File) string {
	var modern, all constraint.Expr
	and := func(x constraint.Expr) {
		if all != nil {
			x = &constraint.AndExpr{X: all, Y: x}
		}
		all = x
	}
	for _, group := range file.Comments {
		for _, c := range group.List {
			switch x, err := constraint.Parse(c.Text); {
			case err != nil || c.Pos() > file.Package:
			case constraint.IsGoBuild(c.Text):
				modern = x
			case group != file.Doc:
				and(x)
			}
		}
	}
	if modern != nil {
		all = modern
	}
	if slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }) {
		and(&constraint.TagExpr{Tag: "cgo"})
	}
	if all == nil {
		return ""
	}
	return "//go:build " + all.String()
}

// importAliases returns the paths of the imports that file renames, by their new names.
func importAliases(file *ast.File) map[string]string {
	aliases := map[string]string{}
	for _, spec := range file.Imports {
		if spec.Name != nil && spec.Name.Name != "_" && spec.Name.Name != "." {
			aliases[spec.Name.Name], _ = strconv.Unquote(spec.Path.Value)
		}
	}
	return aliases
}
