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
	helpers                  map[any]helper // by *model.Holder or *model.Proxy

	nested  []*nested
	builder string // the constructor's helper, if results are wrapped
}

func newWrapper(f *file, iface *model.Interface) *wrapper {
	w := &wrapper{file: f, Interface: iface, guards: map[*model.Method]string{}, helpers: map[any]helper{}}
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
		w.helpers[h] = w.newHelper(h.Field, h.Type)
	}
	for _, p := range iface.Proxies {
		w.helpers[p] = w.newHelper(p.Name, p.Type)
	}
	w.nameTypeParams()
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
	outer := scope{}
	outer.reserve("nil", "true", "error", "append", "string", "bool", w.Name, w.Wrapper, w.Fallback, w.embedded)
	refer := func(pieces ...model.Piece) {
		for _, p := range pieces {
			if p.Kind == model.Unscoped {
				outer.reserve(p.Text)
			}
		}
	}
	for _, m := range w.Methods {
		refer(m.Names()...)
		refer(policyNames(m.Policy)...)
		for _, p := range m.Replayed {
			refer(p.Func.Names()...)
		}
		refer(w.streamNames(m)...)
	}
	refer(w.nestedNames()...)
	for _, h := range w.Holders {
		outer.reserve(w.helpers[h].name)
		refer(h.Type...)
		for _, end := range h.Ends {
			refer(end.Names()...)
		}
	}
	w.typeParams = map[string]string{}
	for _, p := range w.TypeParams {
		refer(p.Type...)
	}
	for _, p := range w.TypeParams {
		name := p.Name
		for name == "_" || outer[name] {
			name = w.takeName("T")
		}
		w.typeParams[p.Name], w.typeArgs = name, append(w.typeArgs, name)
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
func (w *wrapper) instance(name string) string { return indexed(name, w.typeArgs) }

func (w *wrapper) declarations() (decls []string) {
	if w.Kind == model.Function {
		decls = append(w.fallbackType(), w.functionConstructor(w.Methods[0]))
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
