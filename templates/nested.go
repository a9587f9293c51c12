package templates

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/retrygen/retrygen/internal/model"
)

// A nested is a type of result that comes back wrapped. The constructor makes one
// wrapper of it, around nothing, and each result gets a copy, so the guards are shared.
type nested struct {
	model.WrappedResult
	field string // holds that wrapper
	wrap  string // the method that copies it
}

func nestedKey(r model.WrappedResult) string { return fmt.Sprint(r.Of.Name, r.TypeArgs) }

// nameNested takes the names for the wrapped results from the wrapper's members.
func (w *wrapper) nameNested(members scope) {
	w.nestedByKey = map[string]*nested{}
	for _, m := range w.Methods {
		for _, r := range m.Wrapped {
			if key := nestedKey(r); w.nestedByKey[key] == nil {
				name := r.Of.Name
				n := &nested{r, members.take(unexport(name), unexport(name)+"Wrapper"), members.take("wrap" + export(name))}
				w.nestedByKey[key], w.nested = n, append(w.nested, n)
			}
		}
	}
	if w.nested != nil && w.Kind != model.Function {
		w.builder = w.newDeclaration("build" + export(w.Wrapper))
	}
}

// nestedNames returns what the code for the wrapped results refers to.
func (w *wrapper) nestedNames() (names []model.Piece) {
	for _, n := range w.nested {
		for _, name := range []string{n.Of.Name, n.Of.Wrapper, n.Of.Constructor} {
			names = append(names, model.Piece{Kind: model.Unscoped, Text: name})
		}
		names = append(names, slices.Concat(n.TypeArgs...)...)
	}
	return names
}

// of gives name the type arguments of the result.
func (w *wrapper) of(n *nested, name string) *jen.Statement {
	return jen.Id(name).TypesFunc(func(g *jen.Group) {
		for _, arg := range n.TypeArgs {
			g.Add(w.code(arg...))
		}
	})
}

// newGroup declares the variable for the wrappers that the constructor makes.
func (c *constructor) newGroup(group string) jen.Code {
	return jen.Id(group).Op(":=").Add(c.retrywrap("NewGroup")).Call(append([]jen.Code{jen.Id(c.optsParam)}, c.family()...)...)
}

func groupOptions(group string) *jen.Statement { return jen.Id(group).Dot("Options").Call() }

// groupMember returns the group's wrapper of the given type, which build makes if there is none.
func (c *constructor) groupMember(group string, wrapper, build jen.Code) *jen.Statement {
	return c.retrywrap("Member").Call(jen.Id(group), jen.Func().Params().Op("*").Add(wrapper).Block(jen.Return(build)))
}

// nestedMember returns the group's wrapper for n.
func (c *constructor) nestedMember(group string, n *nested) jen.Code {
	args := []jen.Code{jen.Nil()}
	if n.Of.Fallback != "" { // the parent's would stand in for every result alike
		args = append(args, jen.Nil())
	}
	build := c.of(n, n.Of.Constructor).Call(append(args, groupOptions(group).Op("..."))...)
	if builder := c.wrapperOf(n.Of).builder; builder != "" {
		build = c.of(n, builder).Call(append(args, jen.Id(group))...)
	}
	return c.groupMember(group, c.of(n, n.Of.Wrapper), build)
}

// groupConstructors returns the constructor of a wrapper that wraps results, and the
// function with which it and those above it make their members of that type.
func (c *constructor) groupConstructors() []jen.Code {
	group, result := c.take("group"), c.instance(c.Wrapper)
	var fields []jen.Code
	for _, n := range c.nested {
		fields = append(fields, field(n.field, c.nestedMember(group, n)))
	}
	root := c.groupMember(group, result, c.instance(c.builder).Call(jen.Id(c.nextParam), jen.Id(group)))
	if c.Fallback != "" { // so it is no member, since results get none
		root = c.instance(c.builder).Call(jen.Id(c.nextParam), jen.Id(c.fallbackParam), jen.Id(group))
	}
	return []jen.Code{
		c.header().Op("*").Add(result).Block(c.newGroup(group), jen.Return(root)),
		comment(fmt.Sprintf("%s makes a wrapper, and those for its results that %s lacks.", c.builder, group)).
			Func().Add(c.generic(c.builder)).Params(c.params(jen.Id(group).Op("*").Add(c.retrywrap("Group")))...).Op("*").Add(result).
			Block(c.body(groupOptions(group), fields...)...),
	}
}

// groupLocals declares, in the constructor for a function type, what a struct has as
// fields and methods. It returns the options too.
func (c *constructor) groupLocals(closure *function) (locals []jen.Code, opts *jen.Statement) {
	if c.nested == nil {
		return nil, jen.Id(c.optsParam)
	}
	group := c.take("group")
	locals = append(locals, c.newGroup(group))
	for _, n := range c.nested {
		n.field, n.wrap = c.take(n.field, n.field+"Wrapper"), c.take(n.wrap)
		closure.reserve(n.wrap)
		f := c.newFunction()
		f.reserve(n.field)
		locals = append(locals,
			jen.Id(n.field).Op(":=").Add(c.nestedMember(group, n)),
			jen.Id(n.wrap).Op(":=").Func().Add(f.wrapFunc(n, jen.Id(n.field))))
	}
	return locals, groupOptions(group)
}

// family lists the guarded methods of this wrapper and all that its results lead to.
func (w *wrapper) family() (list []jen.Code) {
	names, seen := map[string]bool{}, map[*model.Interface]bool{w.Interface: true}
	for queue := []*model.Interface{w.Interface}; len(queue) > 0; queue = queue[1:] {
		for _, m := range queue[0].Methods {
			if m.Policy != nil {
				names[m.Name] = true
			}
			for _, r := range m.Wrapped {
				if !seen[r.Of] {
					seen[r.Of], queue = true, append(queue, r.Of)
				}
			}
		}
	}
	const lineWidth = 80
	width := 0
	for _, name := range slices.Sorted(maps.Keys(names)) {
		item := jen.Lit(name)
		if width += len(name) + len(`"", `); width > lineWidth {
			item, width = jen.Line().Add(item), len(name)
		}
		list = append(list, item)
	}
	return list
}

// wrapMethod declares the method that wraps a result.
func (w *wrapper) wrapMethod(n *nested) jen.Code {
	f := w.newFunction()
	receiver := f.take("r")
	return comment(n.wrap + " puts a result behind the guards that all of its type share.").
		Func().Params(jen.Id(receiver).Op("*").Add(w.instance(w.Wrapper))).Id(n.wrap).Add(f.wrapFunc(n, jen.Id(receiver).Dot(n.field)))
}

// wrapFunc writes the signature and body of a function that puts its argument in a copy of shared.
func (f *function) wrapFunc(n *nested, shared jen.Code) jen.Code {
	f.refer(from(retryargPackage, "IsTransaction"))
	inner, next, wrapped := f.wrapperOf(n.Of), f.take("next"), f.take("wrapped")
	body := []jen.Code{
		jen.If(jen.Id(next).Op("==").Nil().Op("||").Add(f.retryarg("IsTransaction")).Call(jen.Id(next))).Block(jen.Return(jen.Id(next))),
		jen.Id(wrapped).Op(":=").Op("*").Add(shared),
		jen.Id(wrapped).Dot(inner.next).Op("=").Id(next),
		jen.Id(wrapped).Dot(inner.isResult).Op("=").Id(f.flag(true)),
	}
	if inner.Sealed {
		body = append(body, jen.Id(wrapped).Dot(inner.embedded).Op("=").Id(next))
	}
	return jen.Params(jen.Id(next).Add(f.of(n, n.Of.Name))).Add(f.of(n, n.Of.Name)).Block(append(body, jen.Return(jen.Op("&").Id(wrapped)))...)
}

// wrapResults returns results, with those that come back wrapped passed through their method.
func (e *method) wrapResults(results ...jen.Code) []jen.Code {
	for _, r := range e.m.Wrapped {
		results[r.Result] = e.member(e.nestedByKey[nestedKey(r)].wrap).Call(results[r.Result])
	}
	return results
}

// unwrapParams gives the wrapped value its own results back.
func (e *method) unwrapParams() (steps []jen.Code) {
	for _, h := range e.m.Handed {
		if !e.wrapped[h.Of] {
			continue
		}
		inner, param, own, ok := e.wrapperOf(h.Of), jen.Id(e.params[h.Result]), jen.Id(e.take("own")), jen.Id(e.take("ok"))
		asserted := param.Clone().Assert(jen.Op("*").Add(e.of(&nested{WrappedResult: h}, h.Of.Wrapper)))
		steps = append(steps, jen.If(jen.List(own, ok).Op(":=").Add(asserted), ok.Clone().Op("&&").Add(own).Dot(inner.isResult)).Block(
			param.Clone().Op("=").Add(own).Dot(inner.next)))
	}
	return steps
}
