package templates

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/retrygen/retrygen/internal/model"
)

// An arg is a value that the call is told of, and how to make a retry.Arg of it.
type arg struct {
	model.Place
	make func(value *jen.Statement) jen.Code
}

// inLoop reports whether a makes a retry.Arg for each element of a list.
func (a arg) inLoop() bool {
	return a.Use != model.Once && slices.ContainsFunc(a.Path, func(s model.Step) bool { return s.Field == "" })
}

func (a arg) behindPointer() bool {
	return len(a.Path) > 0 && a.Path[0].Nilable && a.Path[0].Field != ""
}

// args returns the retry.Arg arguments of the call, and the statements that collect them.
func (e *method) args() (prelude, args []jen.Code) {
	all := e.policyArgs()
	for _, p := range e.m.Replayed {
		if p.Use == model.Watch || p.Use == model.WatchReplayable {
			prelude = append(prelude, e.declareWatch(p))
		}
		all = append(all, arg{p, func(v *jen.Statement) jen.Code { return e.replay(p, v) }})
	}
	if e.m.Cancels {
		all = append(all, arg{make: func(*jen.Statement) jen.Code { return e.retrywrap("Cancels").Call() }})
	}
	if e.m.Borrowed {
		all = append(all, arg{make: func(*jen.Statement) jen.Code { return e.retrywrap("Borrowed").Call() }})
	}
	if !slices.ContainsFunc(all, func(a arg) bool { return a.Indirect() || a.Use == model.Once }) {
		for _, a := range all {
			args = append(args, e.reach(jen.Id(e.params[a.Var]), a.Path, false, a.make))
		}
		return prelude, args
	}

	// An array stays on the stack, with all that its elements refer to.
	list, grows := jen.Id(e.take("args", "callArgs")), slices.ContainsFunc(all, arg.inLoop)
	size, whole := jen.Lit(len(all)), list.Clone().Index(jen.Op(":"))
	if grows {
		size, whole = jen.Null(), list.Clone()
	}
	prelude = append(prelude, jen.Var().Add(list).Index(size).Add(e.retry("Arg")))
	var inside []jen.Code // what lies behind one pointer shares a check of it
	for i, a := range all {
		behind := a.behindPointer()
		if behind {
			a.Path = slices.Concat([]model.Step{{Field: a.Path[0].Field}}, a.Path[1:])
		}
		param, nonNil := jen.Id(e.params[a.Var]), a.Use == model.Once && a.Unset == model.Nil
		inside = append(inside, e.reach(param, a.Path, nonNil, func(v *jen.Statement) jen.Code {
			set := list.Clone().Index(jen.Lit(i)).Op("=").Add(a.make(v))
			if grows {
				set = list.Clone().Op("=").Append(list, a.make(v))
			}
			if a.Unset == model.Empty {
				return jen.If(jen.Len(v).Op(">").Lit(0)).Block(set)
			}
			return set
		}))
		switch {
		case !behind:
			prelude, inside = append(prelude, inside...), nil
		case i+1 == len(all) || all[i+1].Var != a.Var || !all[i+1].behindPointer():
			prelude, inside = append(prelude, jen.If(param.Clone().Op("!=").Nil()).Block(inside...)), nil
		}
	}
	return prelude, []jen.Code{whole.Op("...")}
}

// policyArgs returns the arguments that directives name.
func (e *method) policyArgs() (all []arg) {
	policy := e.m.Policy
	if c := policy.If; c != nil {
		all = append(all, arg{model.Place{Var: c.Param}, func(v *jen.Statement) jen.Code {
			return e.retryarg("IdempotentIf").Call(e.code(c.Func).Call(v))
		}})
	}
	if policy.Key != nil {
		all = append(all, arg{*policy.Key, func(v *jen.Statement) jen.Code { return e.retrywrap("Key").Call(v) }})
	}
	if policy.Partition != nil {
		all = append(all, arg{*policy.Partition, func(v *jen.Statement) jen.Code { return e.retrywrap("Partition").Call(v) }})
	}
	if e.m.Operands != nil {
		var operands []jen.Code
		for _, i := range e.m.Operands {
			operands = append(operands, jen.Id(e.params[i]))
		}
		all = append(all, arg{make: func(*jen.Statement) jen.Code { return e.retry("Operands").Call(operands...) }})
	}
	for _, p := range policy.Logged {
		all = append(all, arg{p, func(v *jen.Statement) jen.Code { return e.retrywrap("Log").Call(jen.Lit(p.Label), v) }})
	}
	return all
}

var argFuncs = map[model.Use]string{
	model.Map: "Map", model.Inspect: "Inspect", model.Search: "Search", model.Hidden: "Hidden", model.Options: "Options", model.Reset: "Reset",
}

// replay returns the retry.Arg for v, the value at p.
func (e *method) replay(p model.Place, v *jen.Statement) jen.Code {
	label := jen.Lit(p.Label)
	switch p.Use {
	case model.Rewind:
		return e.retrywrap("Rewind").Call(label, jen.Op("&").Add(v))
	case model.Restore:
		return e.retryarg("Restore").Call(v)
	case model.Once:
		return e.retryarg("Once").Call(label)
	case model.InspectEach:
		return e.retryarg("Inspect").Call(label, v.Clone().Op("..."))
	case model.Watch, model.WatchReplayable:
		return jen.Id(e.watches[p.Label]).Dot("Arg").Call(label, v.Clone().Op("!=").Nil())
	default:
		return e.retryarg(argFuncs[p.Use]).Call(label, v)
	}
}

func (e *method) declareWatch(p model.Place) jen.Code {
	e.watches[p.Label] = e.take("watch")
	watch := jen.Id(e.watches[p.Label])
	if p.Use == model.WatchReplayable {
		return watch.Op(":=").Add(e.retryarg("Callback")).Values(jen.Id("Replayable").Op(":").Id(e.flag(true)))
	}
	return jen.Var().Add(watch, e.retryarg("Callback"))
}

// shadow gives an attempt a variable of its own for parameter i, unless it has one.
func (e *method) shadow(i int) (param *jen.Statement, declaration jen.Code) {
	param = jen.Id(e.params[i])
	if slices.Contains(e.shadowed, i) {
		return param, nil
	}
	e.shadowed = append(e.shadowed, i)
	return param, param.Clone().Op(":=").Add(param)
}

// watchCallbacks returns the statements that put a flag before each of an attempt's callbacks.
func (e *method) watchCallbacks() (steps []jen.Code) {
	for _, p := range e.m.Replayed {
		if p.Use != model.Watch && p.Use != model.WatchReplayable {
			continue
		}
		param, declaration := e.shadow(p.Var)
		value, fn, calls := along(param, p.Path), jen.Id(e.take("fn", "callback")), jen.Id(e.take("calls"))
		sig := p.Func
		sig.Results = nil
		s := e.declareCallback(sig)

		var results, declared []jen.Code
		for i, r := range p.Func.Results {
			results = append(results, jen.Id(e.take(r.Name, fmt.Sprintf("r%d", i+1))))
			declared = append(declared, jen.Add(results[i], e.code(r.Type...)))
		}
		call, zeros := fn.Clone().Call(s.arguments()...), slices.Clone(results)
		body := []jen.Code{call}
		if last := len(results) - 1; p.Fails {
			zeros[last] = e.retryarg("ErrAttemptOver")
			noted := append(slices.Clone(results[:last]), calls.Clone().Dot("Note").Call(results[last]))
			body = []jen.Code{jen.List(results...).Op("=").Add(call), jen.Return(noted...)}
		} else if last >= 0 {
			body = []jen.Code{jen.Return(call)}
		}
		replaced := jen.If(jen.Op("!").Add(calls).Dot("Begin").Call()).Block(jen.Return(zeros...))
		steps = append(steps, declaration,
			jen.If(jen.List(fn, calls).Op(":=").List(value, jen.Id(e.watches[p.Label]).Dot("Calls").Call()), fn.Clone().Op("!=").Nil()).Block(
				value.Clone().Op("=").Func().Add(s.funcType()).Params(declared...).Block(append([]jen.Code{replaced}, body...)...)))
	}
	return steps
}

// declareCallback is declare for a function that is handed items.
func (e *method) declareCallback(sig model.Signature) *signature {
	if len(sig.Params) == 1 && sig.Params[0].Name == "" {
		sig.Params = []model.Var{{Name: "item", Type: sig.Params[0].Type}}
	}
	return e.declare(sig)
}
