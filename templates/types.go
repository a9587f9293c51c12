package templates

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/retrygen/retrygen/internal/model"
)

// structure declares the wrapper's type.
func (w *wrapper) structure() []jen.Code {
	doc := "%s implements [%s] by calling another under a retry policy."
	if w.Kind == model.Concrete {
		doc = "%s has the methods of [%s], and calls one under a retry policy."
	}
	decls := []jen.Code{w.doc(fmt.Sprintf(doc, w.Wrapper, w.Name)).Type().Add(w.generic(w.Wrapper)).StructFunc(w.structFields)}
	if w.Kind != model.Concrete {
		decls = append(decls, w.assertion())
	}
	if w.embedded != "" && w.embedded != w.Name {
		decls = append(decls, jen.Type().Add(w.generic(w.embedded)).Op("=").Add(w.instance(w.Name)))
	}
	return decls
}

func (w *wrapper) structFields(g *jen.Group) {
	if w.Sealed {
		g.Add(w.instance(w.embedded)).Comment("// for its unexported methods")
	}
	g.Id(w.next).Add(w.instance(w.Name))
	if w.Fallback != "" {
		g.Id(w.fallback).Add(w.instance(w.Fallback))
	}
	if w.wrapped[w.Interface] {
		g.Id(w.isResult).Id("bool").Comment("// and not from the constructor")
	}
	if w.guarded != nil {
		g.Line()
		for _, m := range w.guarded {
			g.Id(w.guards[m]).Op("*").Add(w.retry("Method"))
		}
	}
	if w.nested != nil {
		g.Line()
	}
	for _, n := range w.nested {
		g.Id(n.field).Op("*").Add(w.of(n, n.Of.Wrapper))
	}
}

// assertion makes a method that is added to the interface a compile error.
func (w *wrapper) assertion() jen.Code {
	check := jen.Var().Id("_").Add(w.instance(w.Name)).Op("=").Op("&").Add(w.instance(w.Wrapper)).Values()
	if len(w.TypeParams) == 0 {
		return check
	}
	return jen.Func().Add(w.generic("_")).Params().Block(check)
}

// fallbackType declares the type of the constructor's second parameter, if it has one.
func (w *wrapper) fallbackType() []jen.Code {
	if w.Fallback == "" {
		return nil
	}
	declare := func(m *model.Method) (*signature, jen.Code) {
		s := w.newFunction().declare(m.Signature)
		return s, jen.Id(s.take("cause")).Error()
	}
	named := func(wrapper string) *jen.Statement {
		return comment(fmt.Sprintf("%s serves the calls that %s gives up on.", w.Fallback, wrapper), "The cause is a [*retry.Error].").
			Type().Add(w.generic(w.Fallback))
	}
	if w.Kind == model.Function {
		s, cause := declare(w.Methods[0])
		return []jen.Code{named("the function from [" + w.Constructor + "]").Func().Add(s.funcType(cause))}
	}
	return []jen.Code{named("a [" + w.Wrapper + "]").InterfaceFunc(func(g *jen.Group) {
		for _, m := range w.guarded {
			if m.Policy.Fallback {
				s, cause := declare(m)
				g.Add(s.header(cause))
			}
		}
	})}
}
