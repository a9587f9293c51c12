package loader

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"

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

// slice returns the files of p that have been parsed, less the declarations that nothing needs.
func (p *Package) slice() (files []*ast.File) {
	for _, f := range p.files {
		if len(f.decls) == 0 {
			continue
		}
		file := *f.syntax
		file.Name, file.Decls = &ast.Ident{NamePos: file.Name.Pos(), Name: p.Name}, nil
		for _, decl := range f.syntax.Decls {
			if p.kept[decl] {
				file.Decls = append(file.Decls, decl)
			} else if group, ok := decl.(*ast.GenDecl); ok {
				for _, spec := range group.Specs {
					if p.kept[spec] || group.Tok == token.IMPORT {
						file.Decls = append(file.Decls,
							&ast.GenDecl{TokPos: spec.Pos(), Tok: group.Tok, Specs: []ast.Spec{spec}})
					}
				}
			}
		}
		files = append(files, &file)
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
