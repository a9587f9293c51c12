package templates

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/retrygen/retrygen/internal/model"
)

// A nested is a type of result that comes back wrapped. The constructor makes one
// wrapper of it, around nothing, and each result gets a copy, so the guards are shared.
type nested struct {
	result model.WrappedResult
	field  string // holds that wrapper
	wrap   string // the method that copies it
}

func (w *wrapper) nestedFor(r model.WrappedResult) *nested {
	for _, n := range w.nested {
		if n.result.Of == r.Of && slices.EqualFunc(n.result.TypeArgs, r.TypeArgs, slices.Equal) {
			return n
		}
	}
	return nil
}

// nameNested takes the names for the wrapped results from the wrapper's members.
func (w *wrapper) nameNested(members scope) {
	for _, m := range w.Methods {
		for _, r := range m.Wrapped {
			if w.nestedFor(r) == nil {
				name := r.Of.Name
				field := members.take(unexport(name), unexport(name)+"Wrapper")
				w.nested = append(w.nested, &nested{r, field, members.take("wrap" + export(name))})
			}
		}
	}
	if w.nested != nil && w.Kind != model.Function {
		w.builder = w.newDeclaration("build" + export(w.Wrapper))
	}
}

// of gives name the type arguments of the result.
func (w *wrapper) of(r model.WrappedResult, name string) string {
	var args []string
	for _, arg := range r.TypeArgs {
		args = append(args, w.text(arg...))
	}
	return indexed(w.refer(name), args)
}

// newGroup declares the variable for the wrappers that the constructor makes.
func (c *constructor) newGroup(group string) string {
	return group + " := " + c.retrywrap("NewGroup", append([]string{c.optsParam}, c.family()...)...)
}

// groupMember returns the group's wrapper of the given type, which build makes if there is none.
func (c *constructor) groupMember(group, wrapper, build string) string {
	return c.retrywrap("Member", group, block("func() *"+wrapper, returns(build)))
}

// nestedMember returns the group's wrapper for r.
func (c *constructor) nestedMember(group string, r model.WrappedResult) string {
	args := "nil"
	if r.Of.Fallback != "" { // the parent's would stand in for every result alike
		args = "nil, nil"
	}
	build := call(c.of(r, r.Of.Constructor), args, group+".Options()...")
	if builder := c.wrappers[r.Of].builder; builder != "" {
		build = call(c.of(r, builder), args, group)
	}
	return c.groupMember(group, c.of(r, r.Of.Wrapper), build)
}

// groupConstructors returns the constructor of a wrapper that wraps results, and the
// function with which it and those above it make their members of that type.
func (c *constructor) groupConstructors() []string {
	group, result := c.take("group"), c.instance(c.Wrapper)
	var members []string
	for _, n := range c.nested {
		members = append(members, n.field+": "+c.nestedMember(group, n.result))
	}
	build := c.instance(c.builder)
	root := c.groupMember(group, result, call(build, c.nextParam, group))
	if c.Fallback != "" { // so it is no member, since results get none
		root = call(build, c.nextParam, c.fallbackParam, group)
	}
	builder := comment(c.builder+" makes a wrapper, and those for its results that "+group+" lacks.") +
		call("func "+c.generic(c.builder), c.params(group+" *"+c.retrywrap("Group"))...)
	return []string{
		block(c.header("*"+result), c.newGroup(group), returns(root)),
		block(builder+"*"+result, c.body(group+".Options()", members...)),
	}
}

// declareGroup declares, in the constructor for a function type, what a struct has as
// fields and methods. It returns the options.
func (c *constructor) declareGroup() (opts string) {
	if c.nested == nil {
		return c.optsParam
	}
	group := c.take("group")
	c.locals = append(c.locals, c.newGroup(group))
	for _, n := range c.nested {
		n.field, n.wrap = c.take(n.field, n.field+"Wrapper"), c.take(n.wrap)
		f := c.newFunction(n.field)
		c.locals = append(c.locals,
			n.field+" := "+c.nestedMember(group, n.result),
			n.wrap+" := func"+f.wrapFunc(n.result, n.field))
	}
	return group + ".Options()"
}

// family lists the guarded methods of this wrapper and all that its results lead to.
func (w *wrapper) family() (list []string) {
	names, members := scope{}, []*model.Interface{w.Interface}
	for i := 0; i < len(members); i++ {
		for _, m := range members[i].Methods {
			if m.Policy != nil {
				names[m.Name] = true
			}
			for _, r := range m.Wrapped {
				if !slices.Contains(members, r.Of) {
					members = append(members, r.Of)
				}
			}
		}
	}
	const lineWidth = 80
	width := 0
	for _, name := range slices.Sorted(maps.Keys(names)) {
		item := strconv.Quote(name)
		width += len(item + ", ")
		if width > lineWidth {
			item, width = "\n"+item, len(name)
		}
		list = append(list, item)
	}
	return list
}

// wrapMethod declares the method that wraps a result.
func (w *wrapper) wrapMethod(n *nested) string {
	f := w.newFunction()
	receiver := f.take("r")
	return comment(n.wrap+" puts a result behind the guards that all of its type share.") +
		fmt.Sprintf("func (%s *%s) %s",
			receiver, w.instance(w.Wrapper), n.wrap) + f.wrapFunc(n.result, receiver+"."+n.field)
}

// wrapFunc writes the signature and body of a function that puts its argument in a copy of shared.
func (f *function) wrapFunc(r model.WrappedResult, shared string) string {
	f.reserve(f.importName(retryargPackage))
	inner, next, wrapped := f.wrappers[r.Of], f.take("next"), f.take("wrapped")
	set := func(field, value string) string { return wrapped + "." + field + " = " + value }
	body := []string{
		block("if "+next+" == nil || "+f.retryarg("IsTransaction", next), returns(next)),
		wrapped + " := *" + shared,
		set(inner.next, next),
		set(inner.isResult, f.flag(true)),
	}
	if inner.Sealed {
		body = append(body, set(inner.embedded, next))
	}
	return block(fmt.Sprintf("(%s %s) %[2]s", next, f.of(r, r.Of.Name)), lines(body...), returns("&"+wrapped))
}

// wrapResults returns results, with those that come back wrapped passed through their method.
func (e *method) wrapResults(results ...string) []string {
	results = slices.Clone(results)
	for _, r := range e.m.Wrapped {
		results[r.Result] = call(e.member(e.nestedFor(r).wrap), results[r.Result])
	}
	return results
}

// unwrapParams gives the wrapped value its own results back.
func (e *method) unwrapParams() (steps []string) {
	for _, h := range e.m.Handed {
		if h.Of.IsResult {
			inner, param, own := e.wrappers[h.Of], e.params[h.Result], e.take("own")
			check := fmt.Sprintf("if %s, %s := %s.(*%s); %[2]s && %[1]s.%[5]s",
				own, e.take("ok"), param, e.of(h, h.Of.Wrapper), inner.isResult)
			steps = append(steps, block(check, param+" = "+own+"."+inner.next))
		}
	}
	return steps
}
