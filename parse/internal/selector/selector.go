// Package selector resolves the PARAM.Field.Field of a directive.
package selector

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/internal/suggest"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/loader"
	"github.com/retrygen/retrygen/parse/internal/shape"
	"github.com/retrygen/retrygen/parse/internal/typesource"
)

// ParamName is what directives and messages call parameter i.
func ParamName(sig *types.Signature, i int) string {
	if name := sig.Params().At(i).Name(); name != "" && name != "_" {
		return name
	}
	return fmt.Sprintf("arg%d", i+1)
}

// A Resolver resolves selectors as the wrapper's package sees them.
type Resolver struct {
	Package *loader.Package
	Source  *typesource.Writer
}

// Param returns the place that text names among the parameters of a method, and its type.
func (r Resolver) Param(method string, sig *types.Signature, text string) (model.Place, types.Type, diag.Problem) {
	names := strings.Split(text, ".")
	params := make([]string, sig.Params().Len())
	for i := range params {
		params[i] = ParamName(sig, i)
	}
	index := slices.Index(params, names[0])
	if index < 0 {
		return model.Place{}, nil, diag.Aboutf(method, "has no parameter %s", names[0]).
			Fixf("%s", suggest.Or(names[0], params, "name one of its parameters"))
	}
	path, t, problem := r.Fields(sig.Params().At(index).Type(), names[1:])
	problem.Surprising = problem != diag.None // the parameter is there
	return model.Place{Var: index, Path: path, Label: text}, t, problem
}

// Fields returns the steps from a value of type t through the named fields, and the type of the last.
func (r Resolver) Fields(t types.Type, names []string) (path []model.Step, _ types.Type, _ diag.Problem) {
	for _, name := range names {
		obj, index := r.Package.Select(t, name)
		if _, ok := obj.(*types.Var); !ok {
			return nil, nil, diag.Newf("%s has no visible field %s", r.Source.String(t), name).
				Fixf("%s", suggest.Or(name, visibleFields(t, r.Source.Package), "name a field that holds the value"))
		}
		nilable := false
		for _, i := range index { // through embedded structs, any of which may be nil
			fields, pointer := shape.StructOf(t)
			f := fields.Field(i)
			t, nilable = f.Type(), nilable || pointer
			if shape.Visible(f, r.Source.Package) {
				path, nilable = append(path, model.Step{Nilable: nilable, Field: f.Name()}), false
			} else if shape.IsPointer(t) {
				return nil, nil, diag.Newf("%s lies behind a hidden pointer that may be nil", name).
					Fixf("pass the value as a parameter")
			}
		}
	}
	return path, t, diag.None
}

func visibleFields(t types.Type, from *types.Package) (names []string) {
	for _, f := range shape.FieldsOf(t) {
		if shape.Visible(f, from) {
			names = append(names, f.Name())
		}
	}
	return names
}
