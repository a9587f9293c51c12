package templates

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/retrygen/retrygen/internal/model"
)

// nameArgs works out the arguments that directives name, and returns the statements that they need.
func (e *method) nameArgs() (prelude []jen.Code) {
	// A value behind a pointer gets a variable, which says nothing if the pointer is nil.
	// A list of arguments would be allocated.
	add := func(p model.Place, name string, makeArg func(*jen.Statement) jen.Code) {
		if !p.Indirect() {
			e.named = append(e.named, arg{p, makeArg})
			return
		}
		name = e.take(name)
		prelude = append(prelude,
			jen.Var().Id(name).Add(e.retry("Arg")),
			e.reach(jen.Id(e.params[p.Var]), p.Path, false, func(v *jen.Statement) jen.Code { return jen.Id(name).Op("=").Add(makeArg(v)) }))
		e.named = append(e.named, arg{model.Place{Var: p.Var}, func(*jen.Statement) jen.Code { return jen.Id(name) }})
	}
	policy := e.m.Policy
	if policy.Key != nil {
		add(*policy.Key, "key", func(v *jen.Statement) jen.Code { return e.retrywrap("Key").Call(v) })
	}
	if policy.Partition != nil {
		add(*policy.Partition, "partition", func(v *jen.Statement) jen.Code { return e.retrywrap("Partition").Call(v) })
	}
	for _, p := range policy.Logged {
		name := "log" + export(p.Label[strings.LastIndexByte(p.Label, '.')+1:])
		add(p, name, func(v *jen.Statement) jen.Code { return e.retrywrap("Log").Call(jen.Lit(p.Label), v) })
	}
	return prelude
}
