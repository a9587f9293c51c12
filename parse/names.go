package parse

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/internal/suggest"
	"github.com/retrygen/retrygen/parse/internal/loader"
)

// A site is the file in which a directive is written, and so where its names resolve.
type site struct {
	pkg *loader.Package
	*loader.Source
}

// needNames asks the loader for what the directives name.
func (r *run) needNames(at site, directives []*directive.Directive) {
	for _, d := range directives {
		for _, w := range d.Selectors {
			r.program.LookFor(strings.Split(w.Text, ".")...)
		}
		for _, n := range d.Declarations {
			if at.pkg.Declares(n.Qualifier) { // it may be Type.Method
				at.pkg.NeedValue(n.Qualifier)
				r.program.LookFor(n.Ident)
			}
			if pkg, _ := r.home(at, n); pkg != nil {
				pkg.NeedValue(n.Ident)
			}
		}
	}
}

// receiver returns the type that n is a method of, or nil if its qualifier is no type.
func (s site) receiver(n directive.Name) types.Type {
	obj, ok := s.pkg.Check().Scope().Lookup(n.Qualifier).(*types.TypeName)
	if !ok || s.imports(s.pkg.Files()...)[n.Qualifier] != nil {
		return nil
	}
	return obj.Type()
}

// home returns the package in which n should be declared, or else what is wrong.
func (r *run) home(at site, n directive.Name) (*loader.Package, error) {
	if n.Qualifier == "" {
		for _, dep := range at.imports(at.Source)["."] {
			if token.IsExported(n.Ident) && !at.pkg.Declares(n.Ident) && dep.Declares(n.Ident) {
				return dep, nil
			}
		}
		return at.pkg, nil
	}
	if deps := at.imports(at.Source)[n.Qualifier]; len(deps) == 1 {
		return deps[0], nil
	}
	all := at.imports(at.pkg.Files()...)
	switch deps := all[n.Qualifier]; {
	case len(deps) == 1:
		return deps[0], nil
	case len(deps) > 1:
		return nil, fmt.Errorf("%s could be %s or %s; write the full import path",
			n.Qualifier, deps[0].PkgPath, deps[1].PkgPath)
	case n.Qualifier == at.pkg.Name || n.Qualifier == at.pkg.PkgPath:
		return at.pkg, nil
	case n.Qualifier == "retry", n.Qualifier == "retryhttp": // the output imports it, if nothing else does
		n.Qualifier = path.Join(path.Dir(model.Runtime), n.Qualifier)
	}
	dep := r.program.Package(n.Qualifier)
	if dep != nil && dep.Name != "" {
		return dep, nil
	}
	isPattern := slices.Contains([]string{"all", "cmd", "main", "std", "tool", "work"}, n.Qualifier) ||
		strings.HasSuffix(n.Qualifier, ".go")
	isDeclared := token.IsExported(n.Qualifier) && at.pkg.Declares(n.Qualifier)
	if dep == nil && !isPattern && !isDeclared && !slices.Contains(r.config.Patterns, n.Qualifier) {
		r.config.Patterns = append(r.config.Patterns, n.Qualifier)
	}
	return nil, fmt.Errorf("%q is neither an import of this package nor a package in its module graph; %s", n.Qualifier,
		suggest.Or(n.Qualifier, slices.Sorted(maps.Keys(all)),
			"import it, or write its full import path, as in database/sql.ErrNoRows"))
}

// imports returns what files import, by the names that they use and the packages' own.
func (s site) imports(files ...*loader.Source) map[string][]*loader.Package {
	byName := map[string][]*loader.Package{}
	var unused []*loader.Package // their own names count only if no import has taken them
	add := func(name string, dep *loader.Package) {
		if !slices.Contains(byName[name], dep) {
			byName[name] = append(byName[name], dep)
		}
	}
	for _, file := range files {
		for _, spec := range file.Syntax().Imports {
			switch name, dep := s.pkg.Imported(spec); {
			case dep == nil || dep.Name == "":
			case name == "_":
				add(dep.Name, dep)
			default:
				add(name, dep)
				unused = append(unused, dep)
			}
		}
	}
	for _, dep := range slices.DeleteFunc(unused, func(dep *loader.Package) bool { return byName[dep.Name] != nil }) {
		add(dep.Name, dep)
	}
	return byName
}
