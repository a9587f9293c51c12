package loader

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"
)

// Check type-checks what has been needed of p. Nothing may be needed after it.
func (p *Package) Check() *types.Package {
	if p.PkgPath == "unsafe" {
		return types.Unsafe
	}
	if p.Types != nil {
		return p.Types
	}
	p.Types = types.NewPackage(p.PkgPath, p.Name)
	p.dropCycles()
	config := &types.Config{
		Importer:                 importer{p},
		IgnoreFuncBodies:         true,
		FakeImportC:              true,
		DisableUnusedImportCheck: true,
		Error:                    func(err error) { p.TypeErrors = append(p.TypeErrors, err.(types.Error)) }, //nolint:errorlint // as go/types documents
	}
	_ = types.NewChecker(config, p.program.sources.Fset, p.Types, nil).Files(p.slice()) // see TypeErrors
	return p.Types
}

// slice returns p's files, less the declarations that nothing needs.
func (p *Package) slice() (files []*ast.File) {
	for _, f := range p.files {
		if f.decls == nil {
			continue
		}
		var imports, decls []ast.Decl
		for _, decl := range f.syntax.Decls {
			group, _ := decl.(*ast.GenDecl)
			switch {
			case p.kept[decl]:
				decls = append(decls, decl)
			case group == nil:
			case group.Tok == token.IMPORT:
				imports = append(imports, decl)
			default:
				for _, spec := range group.Specs {
					if p.kept[spec] {
						decls = append(decls, &ast.GenDecl{TokPos: spec.Pos(), Tok: group.Tok, Specs: []ast.Spec{spec}})
					}
				}
			}
		}
		if len(decls) > 0 {
			file := *f.syntax
			file.Name, file.Decls = &ast.Ident{NamePos: file.Name.Pos(), Name: p.Name}, slices.Concat(imports, decls)
			files = append(files, &file)
		}
	}
	return files
}

type importer struct{ from *Package }

func (i importer) Import(path string) (*types.Package, error) {
	dep := i.from.imported(path)
	switch {
	case dep == nil:
		return nil, packages.Error{Msg: "the go command did not list it"}
	case dep.Name == "" && len(dep.Errors) > 0:
		return nil, dep.Errors[0]
	}
	checked := dep.Check()
	i.from.cycle = cmp.Or(i.from.cycle, dep.cycle)
	return checked, nil
}
