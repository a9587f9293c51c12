package templates

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/retrygen/retrygen/internal/model"
)

// A constructor emits the function that makes a wrapper. It holds the policy.
type constructor struct {
	*function
	nextParam, fallbackParam, optsParam string

	locals    []jen.Code     // the declarations that the policies need
	variables map[any]string // their names, by guard or by source text
}

// newConstructor names the parameters, after all that the body refers to.
func (f *function) newConstructor() *constructor {
	c := &constructor{function: f, variables: map[any]string{}}
	c.reserve(f.Wrapper)
	c.refer(from(retryPackage, "NewMethods"))
	for _, m := range f.guarded {
		c.refer(policyNames(m.Policy)...)
	}
	c.refer(c.nestedNames()...)
	c.nextParam, c.optsParam = c.take("next", "wrapped"), c.take("opts", "options")
	if f.Fallback != "" {
		c.fallbackParam = c.take("fallback", "standby")
	}
	return c
}

// params declares what is wrapped, its fallback, and last.
func (c *constructor) params(last jen.Code) []jen.Code {
	params := []jen.Code{jen.Id(c.nextParam).Add(c.instance(c.Name))}
	if c.Fallback != "" {
		params = append(params, jen.Id(c.fallbackParam).Add(c.instance(c.Fallback)))
	}
	return append(params, last)
}

// header writes the constructor as far as its result.
func (c *constructor) header() *jen.Statement {
	doc := []string{fmt.Sprintf("%s puts %s behind the policy below, which options override.", c.Constructor, c.nextParam)}
	if c.Fallback != "" {
		doc = append(doc, fmt.Sprintf("If %s is nil, the caller gets the error.", c.fallbackParam))
	}
	if c.nested != nil {
		doc = append(doc, "The results that it wraps get the same options.")
	}
	if c.Kind == model.Function {
		doc = paragraphs(doc, policyDoc(c.Methods[0]))
	}
	opts := jen.Id(c.optsParam).Op("...").Add(c.retry("Option"))
	return c.doc(doc...).Func().Add(c.generic(c.Constructor)).Params(c.params(opts)...)
}

// constructors returns the constructor of a wrapper that is a struct, and its helper if it has one.
func (w *wrapper) constructors() []jen.Code {
	c := w.newFunction().newConstructor()
	if w.nested != nil {
		return c.groupConstructors()
	}
	return []jen.Code{c.header().Op("*").Add(w.instance(w.Wrapper)).Block(c.body(jen.Id(c.optsParam))...)}
}

// body makes the wrapper, with more fields after its own.
func (c *constructor) body(opts *jen.Statement, more ...jen.Code) []jen.Code {
	methods := c.take("methods")
	var fields []jen.Code
	if c.Sealed {
		fields = append(fields, field(c.embedded, jen.Id(c.nextParam)))
	}
	fields = append(fields, field(c.next, jen.Id(c.nextParam)))
	if c.Fallback != "" {
		fields = append(fields, field(c.fallback, jen.Id(c.fallbackParam)))
	}
	for _, m := range c.guarded {
		fields = append(fields, field(c.guards[m], jen.Id(methods).Index(jen.Lit(m.Name))))
	}
	body, build := c.newMethods(c.Package+"."+c.Name, opts)
	if c.guarded != nil { // otherwise it only checks the options
		build = jen.Id(methods).Op(":=").Add(build)
	}
	return append(body, build, jen.Return(jen.Op("&").Add(c.instance(c.Wrapper), multiline("{", "}", append(fields, more...)...))))
}

// functionConstructor returns the constructor for a function type. Its wrapper is a
// closure, so what would be the fields of a struct are the constructor's variables.
func (w *wrapper) functionConstructor(m *model.Method) jen.Code {
	outer, inner := w.newFunction(), w.newFunction()
	for _, p := range m.Params {
		outer.reserve(p.Name)
		outer.refer(p.Type...)
	}
	outer.referBody(m)
	c := outer.newConstructor()
	w.next, w.fallback, w.guards[m] = c.nextParam, c.fallbackParam, c.take("method", "guarded")
	inner.reserve(w.next, w.fallback, w.guards[m])

	group, opts := c.groupLocals(inner)
	locals, build := c.newMethods(w.Package, opts)
	if m.Policy != nil {
		build = jen.Id(w.guards[m]).Op(":=").Add(build).Index(jen.Lit(m.Name))
	}
	e := inner.newMethod(m)
	closure := jen.Func().Add(e.funcType()).Block(e.body()...)
	return c.header().Add(w.instance(w.Name)).Block(append(slices.Concat(group, locals), build, jen.Return(closure))...)
}

func field(name string, value jen.Code) jen.Code { return jen.Id(name).Op(":").Add(value) }
