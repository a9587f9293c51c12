package templates

import (
	"github.com/dave/jennifer/jen"

	"github.com/retrygen/retrygen/internal/model"
)

// referValues reserves the names that the code for m's arguments and results refers to.
func (f *function) referValues(m *model.Method) {
	for _, p := range m.Held {
		f.reserve(f.holders[p.Holder])
	}
	for _, i := range m.Outputs {
		f.refer(m.Params[i].Type...)
	}
	for _, p := range m.Replayed {
		f.reserve("len")
		f.refer(p.Func.Names()...)
	}
}

// reach runs the statement that use makes for each value at the end of path,
// inside the nil checks and loops that lead there from value. If nonNil is set,
// it passes over nil values too.
func (e *method) reach(value *jen.Statement, path []model.Step, nonNil bool, use func(value *jen.Statement) jen.Code) jen.Code {
	var checks *jen.Statement
	check := func() {
		if checks == nil {
			checks = jen.Null()
		} else {
			checks.Op("&&")
		}
		checks.Add(value.Clone()).Op("!=").Nil()
	}
	checked := func(code jen.Code) jen.Code {
		if checks == nil {
			return code
		}
		return jen.If(checks).Block(code)
	}
	for i, step := range path {
		if step.Nilable {
			check()
		}
		if step.Field == model.Pointee {
			value = jen.Op("*").Add(value)
			continue
		}
		if step.Field != "" {
			value = value.Clone().Dot(step.Field)
			continue
		}
		if step.Nilable {
			value = jen.Parens(jen.Op("*").Add(value))
		}
		index := e.take("i", "j", "k")
		defer delete(e.scope, index)
		return checked(jen.For(jen.Id(index).Op(":=").Range().Add(value)).Block(
			e.reach(value.Clone().Index(jen.Id(index)), path[i+1:], nonNil, use)))
	}
	if nonNil {
		check()
	}
	return checked(use(value))
}
