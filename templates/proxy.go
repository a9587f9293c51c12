package templates

import (
	"fmt"

	"github.com/retrygen/retrygen/internal/model"
)

// proxy declares a type that passes each method on to the stream of the latest attempt.
func (w *wrapper) proxy(p *model.Proxy) []string {
	t, members := w.proxies[p], scope{}
	for _, m := range p.Methods {
		members.reserve(m.Name)
	}
	field := members.take("all")
	decls := []string{t.declare("is the streams of all the attempts of a call, as one.",
		field+" *"+w.ofProxy(p, "Receiver"))}
	outer := w.referredBy(func() { w.ofProxy(p, "Receiver") })
	for _, m := range p.Methods {
		s := w.newFunction(outer...).declare(m.Signature)
		receiver := s.take("p")
		decls = append(decls, block(s.method(receiver, t.instance()), proxyBody(s, p, m, receiver+"."+field)))
	}
	return decls
}

// ofProxy instantiates a name of package retrywrap with p's stream and item.
func (w *wrapper) ofProxy(p *model.Proxy, name string) string {
	return fmt.Sprintf("%s[%s, %s]", w.retrywrap(name), w.text(p.Type...), w.text(p.Item...))
}

func proxyBody(s *signature, p *model.Proxy, m model.ProxyMethod, all string) string {
	stream, err := s.take("stream"), s.take("err")
	closure, inner := "func("+stream+" "+s.text(p.Type...)+")", call(stream+"."+m.Name, s.arguments()...)
	switch {
	case m.Role == model.Receives:
		return returns(call(all + ".Recv"))
	case m.Role == model.ReceivesInto:
		item, itemType := s.take("item"), s.text(p.Item...)
		closure += "(" + itemType + ", error)"
		closure = block(closure, fmt.Sprintf("%s, _ := %s.(%s)", item, s.params[0], itemType), returns(item, inner))
		return lines("_, "+err+" := "+call(all+".Receive", closure), returns(err))
	case m.Role == model.Ends && len(m.Results) == 0:
		if p.Type[0].Kind == model.Literal { // go vet panics on a method expression of such a type
			return call(all+".Close", block(closure, s.forward(inner)))
		}
		return call(all+".Close", s.text(p.Type...)+"."+m.Name)
	case m.Role == model.Ends:
		return lines("var "+err+" error", call(all+".Close", block(closure, err+" = "+inner)), returns(err))
	}
	return s.forward(call(all+".Current()."+m.Name, s.arguments()...))
}
