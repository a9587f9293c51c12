package templates

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/retrygen/retrygen/internal/model"
)

// referValues reserves the names that the code for m's arguments and results refers to.
func (f *function) referValues(m *model.Method) {
	for _, p := range m.Held {
		f.reserve(f.holders[p.Holder])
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

// An arg is a value that the call is told of, and how to make a retry.Arg of it.
type arg struct {
	model.Place
	make func(value *jen.Statement) jen.Code
}

// args returns the retry.Arg arguments of the call, and the statements that collect them.
func (e *method) args() (prelude, args []jen.Code) {
	all := slices.Clone(e.named)
	for _, p := range e.m.Replayed {
		all = append(all, arg{p, func(v *jen.Statement) jen.Code { return e.replay(p, v) }})
	}
	if e.m.Borrowed {
		all = append(all, arg{make: func(*jen.Statement) jen.Code { return e.retrywrap("Borrowed").Call() }})
	}

	if !slices.ContainsFunc(all, arg.Indirect) {
		for _, a := range all {
			args = append(args, e.reach(jen.Id(e.params[a.Var]), a.Path, false, a.make))
		}
		return nil, args
	}
	list := e.take("args", "callArgs")
	prelude = append(prelude, jen.Var().Id(list).Index().Add(e.retry("Arg")))
	for _, a := range all {
		prelude = append(prelude, e.reach(jen.Id(e.params[a.Var]), a.Path, false, func(v *jen.Statement) jen.Code {
			return jen.Id(list).Op("=").Append(jen.Id(list), a.make(v))
		}))
	}
	return prelude, []jen.Code{jen.Id(list).Op("...")}
}

// replay returns the retry.Arg for v, the value at p.
func (e *method) replay(p model.Place, v *jen.Statement) jen.Code {
	label, address := jen.Lit(p.Label), jen.Op("&").Add(v)
	switch p.Use {
	case model.Rewind:
		return e.retrywrap("Rewind").Call(label, address)
	case model.Watch:
		return e.retrywrap("Sink").Call(label, address)
	case model.WatchReplayable:
		return e.retrywrap("ReplayableSink").Call(label, address)
	case model.Reset:
		return e.retrywrap("Reset").Call(label, v)
	case model.InspectEach:
		return e.retrywrap("Inspect").Call(label, v.Clone().Op("..."))
	default:
	}
	if p.Except == nil {
		return e.retrywrap("Inspect").Call(label, v)
	}
	args := []jen.Code{label, v}
	for _, field := range p.Except {
		args = append(args, jen.Lit(field))
	}
	return e.retrywrap("InspectExcept").Call(args...)
}

// cloneInside returns the statements that give an attempt its own copy of the requests
// inside its arguments.
func (e *method) cloneInside() (steps []jen.Code) {
	for i, p := range e.m.ClonedInside {
		param := jen.Id(e.params[p.Var])
		if i == 0 || e.m.ClonedInside[i-1].Var != p.Var {
			steps = append(steps, param.Clone().Op(":=").Add(param))
		}
		steps = append(steps, jen.Defer().Add(e.retrywrap("CloneRequests")).Call(jen.Lit(p.Label), jen.Op("&").Add(param)).Call())
	}
	return steps
}
