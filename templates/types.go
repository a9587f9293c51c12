package templates

import (
	"fmt"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
)

// structure declares the wrapper's type.
func (w *wrapper) structure() []string {
	doc := "%s implements [%s] by calling another under a retry policy."
	if w.Kind == model.Concrete {
		doc = "%s has the methods of [%s], and calls one under a retry policy."
	}
	head := w.doc(fmt.Sprintf(doc, w.Wrapper, w.Name)) + "type " + w.generic(w.Wrapper) + " struct"
	decls := []string{block(head, w.structFields()...)}
	if w.Kind != model.Concrete {
		decls = append(decls, w.assertion())
	}
	if w.embedded != "" && w.embedded != w.Name {
		decls = append(decls, "type "+w.generic(w.embedded)+" = "+w.instance(w.Name))
	}
	return decls
}

func (w *wrapper) structFields() []string {
	var own, guards, results []string
	if w.Sealed {
		own = append(own, w.instance(w.embedded)+" // for its unexported methods")
	}
	own = append(own, w.next+" "+w.instance(w.Name))
	if w.Fallback != "" {
		own = append(own, w.fallback+" "+w.instance(w.Fallback))
	}
	if w.IsResult {
		own = append(own, w.isResult+" bool // and not from the constructor")
	}
	for _, m := range w.guarded {
		guards = append(guards, "\n"+w.guards[m]+" *"+w.retry("Method"))
	}
	for _, n := range w.nested {
		results = append(results, "\n"+n.field+" *"+w.of(n.result, n.result.Of.Wrapper))
	}
	return append(own, strings.Join(guards, ""), strings.Join(results, "")) // each group after a blank line
}

// assertion makes a method that is added to the interface a compile error.
func (w *wrapper) assertion() string {
	check := fmt.Sprintf("var _ %s = &%s{}", w.instance(w.Name), w.instance(w.Wrapper))
	if len(w.TypeParams) == 0 {
		return check
	}
	return block("func "+w.generic("_")+"()", check)
}

// fallbackType declares the type of the constructor's second parameter, if it has one.
func (w *wrapper) fallbackType() []string {
	if w.Fallback == "" {
		return nil
	}
	funcType := func(m *model.Method) string {
		s := w.newFunction().declare(m.Signature)
		return s.funcType(s.take("cause") + " error")
	}
	named := func(wrapper string) string {
		doc := comment(w.Fallback+" serves the calls that "+wrapper+" gives up on.", "The cause is a [*retry.Error].")
		return doc + "type " + w.generic(w.Fallback)
	}
	if w.Kind == model.Function {
		return []string{named("the function from ["+w.Constructor+"]") + " func" + funcType(w.Methods[0])}
	}
	var methods []string
	for _, m := range w.guarded {
		if m.Policy.Fallback {
			methods = append(methods, m.Name+funcType(m))
		}
	}
	return []string{block(named("a ["+w.Wrapper+"]")+" interface", methods...)}
}
