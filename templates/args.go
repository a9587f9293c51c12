package templates

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/retrygen/retrygen/internal/model"
)

// An arg is a value that the call is told of, and how to make a retry.Arg of it.
type arg struct {
	model.Place
	param string // the name of its parameter; empty if it is about the whole call
	make  func(value string) string
}

// inLoop reports whether a makes a retry.Arg for each element of a list.
func (a arg) inLoop() bool {
	return a.Use != model.Once && a.InList()
}

func (a arg) behindPointer() bool {
	return len(a.Path) > 0 && a.Path[0].Nilable && a.Path[0].Field != ""
}

// args returns the retry.Arg arguments of the call, and the statements that collect them.
func (e *method) args() (prelude, args []string) {
	all := e.policyArgs()
	for _, p := range e.m.Replayed {
		if p.Watched() {
			prelude = append(prelude, e.declareWatch(p))
		}
		all = append(all, arg{p, e.params[p.Var], func(v string) string { return e.replay(p, v) }})
	}
	if e.m.Cancels {
		all = append(all, fixed(e.retrywrap("Cancels()")))
	}
	if e.m.Borrowed {
		all = append(all, fixed(e.retrywrap("Borrowed()")))
	}
	if !slices.ContainsFunc(all, func(a arg) bool { return a.Indirect() || a.Use == model.Once }) {
		for _, a := range all {
			args = append(args, e.reach(a.param, a.Path, false, a.make))
		}
		return prelude, args
	}

	// An array stays on the stack, with all that its elements refer to.
	list, grows := e.take("args", "callArgs"), slices.ContainsFunc(all, arg.inLoop)
	size, whole := strconv.Itoa(len(all)), list+"[:]..."
	if grows {
		size, whole = "", list+"..."
	}
	prelude = append(prelude, fmt.Sprintf("var %s [%s]%s", list, size, e.retry("Arg")))
	var inside []string // what lies behind one pointer shares a check of it
	for i, a := range all {
		behind := a.behindPointer()
		if behind {
			a.Path = slices.Concat([]model.Step{{Field: a.Path[0].Field}}, a.Path[1:])
		}
		nonNil := a.Use == model.Once && a.Unset == model.Nil
		inside = append(inside, e.reach(a.param, a.Path, nonNil, func(v string) string {
			set := fmt.Sprintf("%s[%d] = %s", list, i, a.make(v))
			if grows {
				set = list + " = " + call("append", list, a.make(v))
			}
			if a.Unset == model.Empty {
				return block("if "+call(e.refer("len"), v)+" > 0", set)
			}
			return set
		}))
		switch {
		case !behind:
			prelude, inside = append(prelude, inside...), nil
		case i+1 == len(all) || all[i+1].Var != a.Var || !all[i+1].behindPointer():
			prelude, inside = append(prelude, block("if "+a.param+" != nil", inside...)), nil
		}
	}
	return prelude, []string{whole}
}

// fixed returns an arg that is always written as source.
func fixed(source string) arg { return arg{make: func(string) string { return source }} }

// policyArgs returns the arguments that directives name.
func (e *method) policyArgs() (all []arg) {
	policy := e.m.Policy
	add := func(p *model.Place, function string, before ...string) {
		if p != nil {
			all = append(all, arg{*p, e.params[p.Var], func(v string) string { return e.retrywrap(function, append(before, v)...) }})
		}
	}
	if c := policy.If; c != nil {
		all = append(all, fixed(e.retryarg("IdempotentIf", call(e.text(c.Func), e.params[c.Param]))))
	}
	add(policy.Key, "Key")
	add(policy.Partition, "Partition")
	if e.m.Operands != nil {
		var operands []string
		for _, i := range e.m.Operands {
			operands = append(operands, e.params[i])
		}
		all = append(all, fixed(e.retry("Operands", operands...)))
	}
	for _, p := range policy.Logged {
		add(&p, "Log", strconv.Quote(p.Label))
	}
	return all
}

var argFuncs = map[model.Use]string{
	model.Map: "Map", model.Inspect: "Inspect", model.Search: "Search",
	model.Hidden: "Hidden", model.Options: "Options", model.Reset: "Reset",
}

// replay returns the retry.Arg for v, the value at p.
func (e *method) replay(p model.Place, v string) string {
	label := strconv.Quote(p.Label)
	switch p.Use {
	case model.Rewind:
		return e.retrywrap("Rewind", label, "&"+v)
	case model.Restore:
		return e.retryarg("Restore", v)
	case model.Once:
		return e.retryarg("Once", label)
	case model.InspectEach:
		return e.retryarg("Inspect", label, v+"...")
	case model.Watch, model.WatchReplayable:
		return call(e.watches[p.Label]+".Arg", label, v+" != nil")
	default:
		return e.retryarg(argFuncs[p.Use], label, v)
	}
}

func (e *method) declareWatch(p model.Place) string {
	watch := e.take("watch")
	e.watches[p.Label] = watch
	if p.Use == model.WatchReplayable {
		return fmt.Sprintf("%s := %s{Replayable: %s}", watch, e.retryarg("Callback"), e.flag(true))
	}
	return "var " + watch + " " + e.retryarg("Callback")
}

// shadow returns the statement that gives an attempt its own variable for parameter i, unless it has one.
func (e *method) shadow(i int) string {
	if slices.Contains(e.shadowed, i) {
		return ""
	}
	e.shadowed = append(e.shadowed, i)
	return e.params[i] + " := " + e.params[i]
}

// watchCallbacks returns the statements that put a flag before each of an attempt's callbacks.
func (e *method) watchCallbacks() (steps []string) {
	for _, p := range e.m.Replayed {
		if !p.Watched() {
			continue
		}
		value, fn, calls := along(e.params[p.Var], p.Path), e.take("fn", "callback"), e.take("calls")
		s := e.declareCallback(p.Func)
		results := resultNames(e.scope, p.Func.Results)
		var declared []string
		for i, r := range p.Func.Results {
			declared = append(declared, results[i]+" "+e.text(r.Type...))
		}
		body, zeros := call(fn, s.arguments()...), slices.Clone(results)
		if last := len(results) - 1; p.Fails {
			zeros[last] = e.retryarg("ErrAttemptOver")
			body = commas(results...) + " = " + body
			results[last] = call(calls+".Note", results[last])
			body = lines(body, returns(results...))
		} else if last >= 0 {
			body = returns(body)
		}
		standIn := block(call("func"+s.paramList(), declared...), block("if !"+calls+".Begin()",
			returns(zeros...)), body)
		ifSet := fmt.Sprintf("if %s, %s := %s, %s.Calls(); %[1]s != nil", fn, calls, value, e.watches[p.Label])
		steps = append(steps, e.shadow(p.Var), block(ifSet, value+" = "+standIn))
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
