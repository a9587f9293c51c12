package templates

import (
	"slices"

	"github.com/retrygen/retrygen/internal/model"
)

// A wrapper emits the declarations for one interface.
type wrapper struct {
	*file
	*model.Interface
	typeParams map[string]string // from the interface's names to the wrapper's
	typeArgs   []string          // the same, in order

	embedded                 string          // what the wrapper embeds, if the interface is sealed
	next, fallback, isResult string          // its fields
	guarded                  []*model.Method // those with a policy
	guards                   map[*model.Method]string
	holders                  map[*model.Holder]helper
	proxies                  map[*model.Proxy]helper
	referred                 []string // the outer names that its code has used so far

	nested  []*nested
	builder string // the constructor's helper, if results are wrapped
}

func newWrapper(f *file, iface *model.Interface) *wrapper {
	w := &wrapper{
		file: f, Interface: iface, typeParams: map[string]string{}, guards: map[*model.Method]string{},
		holders: map[*model.Holder]helper{}, proxies: map[*model.Proxy]helper{},
	}
	members := scope{}
	for _, m := range iface.Methods {
		members.reserve(m.Name)
	}
	if w.Sealed {
		w.embedded = w.Name
		if members[w.Name] { // a field and a method cannot share a name
			w.embedded = w.newDeclaration("embedded" + export(w.Name))
		}
		members.reserve(w.embedded)
	}
	w.next, w.fallback = members.take("next", "wrapped"), members.take("fallback", "standby")
	for _, m := range iface.Methods {
		if m.Policy != nil {
			w.guarded = append(w.guarded, m)
			w.guards[m] = members.take(unexport(m.Name), unexport(m.Name)+"Method")
		}
	}
	w.isResult = members.take("isResult")
	w.nameNested(members)
	for _, h := range iface.Holders {
		w.holders[h] = w.newHelper(h.Type)
	}
	for _, p := range iface.Proxies {
		w.proxies[p] = w.newHelper(p.Type)
	}
	return w
}

// newDeclaration returns a name for a package-level helper.
func (w *wrapper) newDeclaration(wish string) string {
	name := w.takeName(wish)
	w.generated.reserve(name)
	return name
}

// nameTypeParams keeps the interface's names, unless one hides something that the
// wrapper refers to, such as a type in an embedded method.
func (w *wrapper) nameTypeParams() {
	if w.TypeParams == nil {
		return
	}
	w.typeArgs = make([]string, len(w.TypeParams))
	outer := w.newFunction(w.referredBy(func() { w.declarations() })...)
	outer.reserve("string", "bool")
	for i, p := range w.TypeParams {
		name := p.Name
		for outer.scope[name] {
			name = w.takeName("T")
		}
		w.typeParams[p.Name], w.typeArgs[i] = name, name
	}
}

// generic declares the type parameters after name.
func (w *wrapper) generic(name string) string {
	var params []string
	for i, p := range w.TypeParams {
		params = append(params, w.typeArgs[i]+" "+w.text(p.Type...))
	}
	return indexed(name, params)
}

// instance passes the type parameters to name.
func (w *wrapper) instance(name string) string { return indexed(w.refer(name), w.typeArgs) }

func (w *wrapper) declarations() (decls []string) {
	if w.Kind == model.Function {
		decls = append(w.fallbackType(), w.constructors()...)
	} else {
		decls = slices.Concat(w.structure(), w.fallbackType(), w.constructors())
		for _, m := range w.Methods {
			decls = append(decls, w.method(m))
		}
		for _, n := range w.nested {
			decls = append(decls, w.wrapMethod(n))
		}
	}
	for _, h := range w.Holders {
		decls = append(decls, w.holder(h)...)
	}
	for _, p := range w.Proxies {
		decls = append(decls, w.proxy(p)...)
	}
	return decls
}

// doc returns a comment of lines, followed by the interface's Deprecated note.
func (w *wrapper) doc(lines ...string) string {
	return comment(paragraphs(lines, w.Deprecated)...)
}
