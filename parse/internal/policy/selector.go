package policy

import (
	"fmt"
	"go/types"
	"strings"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/internal/suggest"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// Param returns the place of parameter i, labelled as directives and messages call it.
func (m *Method) Param(i int) model.Place {
	name := m.Params[i].Name
	if name == "" || name == "_" {
		name = fmt.Sprint("arg", i+1)
	}
	return model.Place{Var: i, Label: name}
}

// HasParam reports whether text names a parameter, or a field of one.
func (m *Method) HasParam(text string) bool {
	_, problem := m.Select(text)
	return problem == nil
}

// A Selection is a place that a directive names.
type Selection struct {
	model.Place
	Type  types.Type
	Outer []types.Type // what each step of the path leads from
}

// Select resolves PARAM.Field.Field.
func (m *Method) Select(text string) (Selection, *Problem) {
	names := strings.Split(text, ".")
	var params []string
	for i, t := range m.In {
		label := m.Param(i).Label
		if label == names[0] {
			s, problem := m.Fields(t, names[1:])
			s.Var, s.Label = i, text
			return s, problem.AsSurprise() // the parameter is there
		}
		params = append(params, label)
	}
	return Selection{}, m.Problemf("has no parameter %s", names[0]).
		Fixf("%s", suggest.Or(names[0], params, "name one of its parameters"))
}

// selectOfType is Select for a value whose type must be as wanted.
func (m *Method) selectOfType(w directive.Word, accept func(types.Type) bool, wanted string) (model.Place, *Problem) {
	s, problem := m.Select(w.Text)
	if problem == nil && !accept(s.Type) {
		problem = NewProblem("%s is of type %s", w.Text, m.TypeString(s.Type)).Fixf("name %s", wanted).AsSurprise()
	}
	return s.Place, problem
}

// Fields selects the named fields, one inside the other, from a value of type t.
func (m *Method) Fields(t types.Type, names []string) (Selection, *Problem) {
	s := Selection{Type: t}
	for _, name := range names {
		obj, index := m.Loaded.Select(t, name)
		if _, ok := obj.(*types.Var); !ok {
			var visible []string
			for _, f := range m.VisibleFields(t) {
				visible = append(visible, f.Name())
			}
			return s, NewProblem("%s has no visible field %s", m.TypeString(t), name).
				Fixf("%s", suggest.Or(name, visible, "name a field that holds the value"))
		}
		nilable := false
		for _, i := range index { // through embedded structs, any of which may be nil
			f := shape.StructOf(t).Field(i)
			t, nilable = f.Type(), nilable || shape.IsPointer(t)
			if m.Sees(f) {
				s.Path = append(s.Path, model.Step{Nilable: nilable, Field: f.Name()})
				s.Outer = append(s.Outer, s.Type)
				s.Type, nilable = t, false
			} else if shape.IsPointer(t) {
				return s, NewProblem("%s lies behind a hidden pointer that may be nil", name).
					Fixf("pass the value as a parameter")
			}
		}
	}
	return s, nil
}
