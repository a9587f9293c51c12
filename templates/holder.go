package templates

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
)

// hold keeps the attempt's context alive for a result.
func (e *method) hold(p model.Place) string {
	return e.reach(e.resultAt(p.Var), p.Path, p.Holder != nil && !p.Holder.Bytes, func(v string) string {
		if p.Use == model.KeepContext {
			return e.retrywrap("KeepContext", e.ctx, v)
		}
		held := e.retrywrap("Hold", e.ctx, "&"+v)
		if p.Holder == nil {
			return held
		}
		release := e.retrywrap("HoldFunc", e.ctx, v)
		wrapped := fmt.Sprintf("%s = &%s{%[1]s, %[3]s}", v, e.holders[p.Holder].instance(), release)
		if p.Holder.Bytes {
			return block("if "+e.retrywrap("Wrappable", v), wrapped) + block(" else", held)
		}
		return wrapped
	})
}

// holder declares a type that passes a result on, and sees it finished with.
func (w *wrapper) holder(h *model.Holder) []string {
	t := w.holders[h]
	decls := []string{t.declare("releases the context of its call when it is finished with.",
		w.text(h.Type...), "release func()")}
	for _, end := range h.Ends {
		s := w.newFunction().declare(end.Signature)
		receiver := s.take("h")
		inner, release := call(receiver+"."+h.Type[0].Text+"."+end.Name, s.arguments()...), receiver+".release()"
		body := lines("defer "+release, s.forward(inner))
		if end.OnError {
			var results []string
			for range len(end.Results) - 1 {
				results = append(results, s.take("msg"))
			}
			err := s.take("err")
			all := commas(append(results, err)...)
			body = lines(all+" := "+inner, block("if "+err+" != nil", release), returns(all))
		}
		decls = append(decls, block(s.method(receiver, "*"+t.instance()), body))
	}
	return decls
}

// A helper is a struct that stands in for a result: a holder or a proxy.
type helper struct {
	owner   *wrapper
	name    string
	generic bool // it has its owner's type parameters
}

func (w *wrapper) newHelper(of model.Type) helper {
	noun := of[0].Text
	if of[0].Kind == model.Literal {
		noun = "Stream"
	} else if noun == "Interface" { // as in watch.Interface
		noun = cmp.Or(of[0].From.Name, noun)
	}
	generic := slices.ContainsFunc(of, func(p model.Piece) bool { return p.Kind == model.TypeParam })
	return helper{w, w.newDeclaration(unexport(w.Wrapper) + export(noun)), generic}
}

func (h helper) instance() string {
	if h.generic {
		return h.owner.instance(h.name)
	}
	return h.owner.refer(h.name)
}

func (h helper) declare(doc string, fields ...string) string {
	name := h.name
	if h.generic {
		name = h.owner.generic(name)
	}
	return comment(h.name+" "+doc) + block("type "+name+" struct", fields...)
}
