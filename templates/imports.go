package templates

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
)

var (
	retryPackage     = model.Import{Path: model.Runtime, Name: "retry"}
	retrywrapPackage = model.Import{Path: model.Runtime + "wrap", Name: "retrywrap"}
	retryargPackage  = model.Import{Path: model.Runtime + "arg", Name: "retryarg"}
	contextPackage   = model.Import{Path: "context", Name: "context"}
	timePackage      = model.Import{Path: "time", Name: "time"}
)

var (
	versionName = regexp.MustCompile(`^v\d`)
	plainWord   = regexp.MustCompile(`^[a-z]+$`)
)

// importName returns what this file calls pkg, and imports it.
func (f *file) importName(pkg model.Import) string {
	name, ok := f.imports[pkg]
	if !ok {
		name = f.takeName(f.importWishes(pkg)...)
		f.imports[pkg] = name
	}
	return name
}

// importWishes returns the package's own name, then the source's name for it, then
// names made as people make them: corev1, metav1. It leaves out those that mean
// another package in the source.
func (f *file) importWishes(pkg model.Import) (wishes []string) {
	if !versionName.MatchString(pkg.Name) {
		wishes = append(wishes, pkg.Name)
	}
	for _, alias := range slices.Sorted(maps.Keys(f.Aliases)) {
		if f.Aliases[alias] == pkg.Path {
			wishes = append(wishes, alias)
		}
	}
	longer := pkg.Name
	for _, part := range slices.Backward(strings.Split(pkg.Path, "/")) {
		if part != pkg.Name && plainWord.MatchString(part) {
			longer = part + longer
			wishes = append(wishes, longer)
		}
	}
	wishes = slices.DeleteFunc(wishes, func(name string) bool { return cmp.Or(f.Aliases[name], pkg.Path) != pkg.Path })
	return append(wishes, pkg.Name+"pkg")
}

// importSpecs lists the standard library, and then the rest. gofmt sorts each group.
func (f *file) importSpecs() string {
	var std, others string
	for pkg, name := range f.imports {
		spec := strconv.Quote(pkg.Path) + "\n"
		if name != pkg.Name {
			spec = name + " " + spec
		}
		if first, _, _ := strings.Cut(pkg.Path, "/"); strings.Contains(first, ".") {
			others += spec
		} else {
			std += spec
		}
	}
	return std + "\n" + others
}
