// Package typesource writes types and names as source for one package, or says
// why that package cannot refer to them.
package typesource

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// Limits on one type as it is written out.
const (
	MaxDepth  = 100
	maxPieces = 20_000
)

// ErrInvalid is the error for a type that does not compile.
var ErrInvalid = errors.New("a type that does not compile")

// A Writer writes for one package.
type Writer struct {
	Package  *types.Package
	Dir      string          // the import path of its directory, which an external test's is not
	Declared map[string]bool // its package-level names, on any platform
}

// WriteName returns how the output refers to a package-level or predeclared object.
func (w *Writer) WriteName(obj types.Object) (name model.Piece, err error) {
	pkg := obj.Pkg()
	switch {
	case pkg == nil && w.Declared[obj.Name()]:
		return name, fmt.Errorf("the predeclared %s is hidden by this package's own", obj.Name())
	case pkg == nil || pkg == w.Package:
		return model.Piece{Kind: model.Unscoped, Text: obj.Name()}, nil
	case !obj.Exported():
		return name, fmt.Errorf("%s.%s is not exported", pkg.Name(), obj.Name())
	case !importable(pkg, w.Dir):
		return name, fmt.Errorf("%s.%s is in %s, which this package may not import",
			pkg.Name(), obj.Name(), pkg.Path())
	}
	return model.Piece{Kind: model.Imported, Text: obj.Name(), From: model.Import{Path: pkg.Path(), Name: pkg.Name()}},
		nil
}

func importable(pkg *types.Package, from string) bool {
	path := "/" + pkg.Path() + "/"
	if pkg.Name() == "main" || strings.HasPrefix(path, "/vendor/") {
		return false
	}
	i := strings.LastIndex(path, "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix("/"+from+"/", path[:i+1])
}

// TypeString returns t as a message shows it.
func (w *Writer) TypeString(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == w.Package {
			return ""
		}
		return pkg.Name()
	})
}

// WriteType returns the source for t, or why it cannot be written in this package.
func (w *Writer) WriteType(t types.Type) (model.Type, error) {
	s := &printer{Writer: w}
	s.write(t)
	return s.pieces, s.err
}

// WriteSignature returns the source for a method's name and type.
func (w *Writer) WriteSignature(name string, sig *types.Signature) (model.Signature, error) {
	s := &printer{Writer: w}
	vars := func(tuple *types.Tuple) (list []model.Var) {
		for v := range tuple.Variables() {
			s.pieces = nil
			s.write(declaredType(sig, v))
			list = append(list, model.Var{Name: v.Name(), Type: s.pieces})
		}
		return list
	}
	params, results := vars(sig.Params()), vars(sig.Results())
	return model.Signature{Name: name, Params: params, Results: results, Variadic: sig.Variadic()}, s.err
}

// declaredType returns the type of v, a parameter or result of sig. That of a variadic one is its element's.
func declaredType(sig *types.Signature, v *types.Var) types.Type {
	if slice, ok := v.Type().(*types.Slice); ok && sig.Variadic() && v == sig.Params().At(sig.Params().Len()-1) {
		return slice.Elem()
	}
	return v.Type()
}

// Sees reports whether the package can refer to a field or method.
func (w *Writer) Sees(obj types.Object) bool { return shape.Visible(obj, w.Package) }

// VisibleFields returns the fields that the package can select in the struct that t is or points to.
func (w *Writer) VisibleFields(t types.Type) []*types.Var {
	return slices.DeleteFunc(shape.FieldsOf(t), func(v *types.Var) bool { return !w.Sees(v) || v.Name() == "_" })
}
