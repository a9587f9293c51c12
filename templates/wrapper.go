package templates

import (
	"cmp"
	"slices"

	"github.com/dave/jennifer/jen"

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
	holders                  map[*model.Holder]string
	proxies                  map[*model.Proxy]string

	nested      []*nested
	nestedByKey map[string]*nested
	builder     string // the constructor's helper, if results are wrapped
}

func newWrapper(f *file, iface *model.Interface) *wrapper {
	w := &wrapper{file: f, Interface: iface, guards: map[*model.Method]string{}, holders: map[*model.Holder]string{}}
	members := scope{}
	for _, m := range iface.Methods {
		members.reserve(m.Name)
	}
	if w.Sealed {
		if w.embedded = w.Name; members[w.Name] { // a field and a method cannot share a name
			w.embedded = w.newDeclaration("embedded" + export(w.Name))
		}
		members.reserve(w.embedded)
	}
	w.next, w.fallback = members.take("next", "wrapped"), members.take("fallback", "standby")
	for _, m := range iface.Methods {
		if m.Policy != nil {
			w.guarded, w.guards[m] = append(w.guarded, m), members.take(unexport(m.Name), unexport(m.Name)+"Method")
		}
	}
	w.isResult = members.take("isResult")
	w.nameNested(members)
	for _, h := range iface.Holders {
		noun := h.Field
		if noun == "Interface" { // as in watch.Interface
			noun = cmp.Or(h.Type[0].From.Name, noun)
		}
		w.holders[h] = w.newDeclaration(unexport(w.Wrapper) + export(noun))
	}
	w.nameProxies()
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
	signature := func(s model.Signature) {
		for _, v := range slices.Concat(s.Params, s.Results) {
			refer(v.Type...)
		}
	}
	for _, m := range w.Methods {
		signature(m.Signature)
		refer(policyNames(m.Policy)...)
		for _, p := range m.Replayed {
			refer(p.Func.Names()...)
		}
		refer(w.streamNames(m)...)
	}
	refer(w.nestedNames()...)
	for _, h := range w.Holders {
		outer.reserve(w.holders[h])
		refer(h.Type...)
		for _, end := range h.Ends {
			signature(end.Signature)
		}
	}
	w.typeParams = map[string]string{}
	for _, p := range w.TypeParams {
		refer(p.Type...)
	}
	for _, p := range w.TypeParams {
		name := p.Name
		if name == "_" || outer[name] {
			name = w.takeName("T")
			for outer[name] {
				name = w.takeName("T")
			}
		}
		w.typeParams[p.Name], w.typeArgs = name, append(w.typeArgs, name)
	}
}

// generic declares the type parameters after name.
func (w *wrapper) generic(name string) *jen.Statement {
	return jen.Id(name).TypesFunc(func(g *jen.Group) {
		for i, p := range w.TypeParams {
			g.Id(w.typeArgs[i]).Add(w.code(p.Type...))
		}
	})
}

// instance passes the type parameters to name.
func (w *wrapper) instance(name string) *jen.Statement {
	return jen.Id(name).TypesFunc(func(g *jen.Group) {
		for _, arg := range w.typeArgs {
			g.Id(arg)
		}
	})
}

func (w *wrapper) declarations() []jen.Code {
	var decls []jen.Code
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
func (w *wrapper) doc(lines ...string) *jen.Statement {
	return comment(paragraphs(lines, w.Deprecated)...)
}
