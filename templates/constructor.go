package templates

import (
	"fmt"

	"github.com/retrygen/retrygen/internal/model"
)

// A constructor emits the function that makes a wrapper. It holds the policy.
type constructor struct {
	*function
	nextParam, fallbackParam, optsParam string

	locals    []string       // the declarations that the policies need
	variables map[any]string // their names, by guard or by source text
}

// newConstructor names the parameters, after the given outer names.
func (w *wrapper) newConstructor(outer ...string) *constructor {
	c := &constructor{function: w.newFunction(outer...), variables: map[any]string{}}
	c.nextParam, c.optsParam = c.take("next", "wrapped"), c.take("opts", "options")
	if w.Fallback != "" {
		c.fallbackParam = c.take("fallback", "standby")
	}
	return c
}

// params declares what is wrapped, its fallback, and last.
func (c *constructor) params(last string) []string {
	params := []string{c.nextParam + " " + c.instance(c.Name)}
	if c.Fallback != "" {
		params = append(params, c.fallbackParam+" "+c.instance(c.Fallback))
	}
	return append(params, last)
}

// header writes the constructor as far as its body.
func (c *constructor) header(result string) string {
	doc := []string{fmt.Sprintf("%s puts %s behind the policy below, which options override.",
		c.Constructor, c.nextParam)}
	if c.Fallback != "" {
		doc = append(doc, fmt.Sprintf("If %s is nil, the caller gets the error.", c.fallbackParam))
	}
	if c.nested != nil {
		doc = append(doc, "The results that it wraps get the same options.")
	}
	if c.Kind == model.Function {
		doc = paragraphs(doc, policyDoc(c.Methods[0]))
	}
	params := c.params(c.optsParam + " ..." + c.retry("Option"))
	return c.doc(doc...) + "func " + call(c.generic(c.Constructor), params...) + result
}

// constructors returns the wrapper's constructor, and its helper if it has one.
func (w *wrapper) constructors() []string {
	outer := w.referredBy(func() { w.newConstructor().declarations() })
	return w.newConstructor(outer...).declarations()
}

func (c *constructor) declarations() []string {
	switch {
	case c.Kind == model.Function:
		return []string{c.ofFunction(c.Methods[0])}
	case c.nested != nil:
		return c.groupConstructors()
	}
	return []string{block(c.header("*"+c.instance(c.Wrapper)), c.body(c.optsParam))}
}

// body makes the wrapper, with more fields after its own.
func (c *constructor) body(opts string, more ...string) string {
	methods := c.take("methods")
	members := fields(c.next, c.nextParam, c.fallback, c.fallbackParam)
	if c.Sealed {
		members = append(fields(c.embedded, c.nextParam), members...)
	}
	for _, m := range c.guarded {
		members = append(members, fmt.Sprintf("%s: %s[%q]", c.guards[m], methods, m.Name))
	}
	build := c.newMethods(c.Package+"."+c.Name, opts)
	if c.guarded != nil { // otherwise it only checks the options
		build = methods + " := " + build
	}
	return lines(lines(c.locals...), build, returns("&"+c.instance(c.Wrapper)+multiline(append(members, more...))))
}

// ofFunction returns the constructor for a function type. Its wrapper is a closure,
// so what would be the fields of a struct are the constructor's variables.
func (c *constructor) ofFunction(m *model.Method) string {
	for _, p := range m.Params {
		c.refer(p.Name) // so that no variable takes it
	}
	c.next, c.fallback, c.guards[m] = c.nextParam, c.fallbackParam, c.take("method", "guarded")
	build := c.newMethods(c.Package, c.declareGroup())
	if m.Policy != nil {
		build = fmt.Sprintf("%s := %s[%q]", c.guards[m], build, m.Name)
	}
	variables := []string{c.next, c.fallback, c.guards[m]}
	for _, n := range c.nested {
		variables = append(variables, n.wrap)
	}
	e := c.newMethod(m, variables...)
	closure := block("func"+e.funcType(), e.body()...)
	return block(c.header(c.instance(c.Name)), lines(c.locals...), build, returns(closure))
}
