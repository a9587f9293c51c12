package templates

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/retrygen/retrygen/internal/model"
)

// nameProxies names the types that stand in for streams with Recv.
func (w *wrapper) nameProxies() {
	w.proxies = map[*model.Proxy]string{}
	for _, p := range w.Proxies {
		noun := p.Name
		if noun == "Interface" {
			noun = cmp.Or(p.Type[0].From.Name, noun)
		}
		w.proxies[p] = w.newDeclaration(unexport(w.Wrapper) + export(noun))
	}
}

// streamNames returns what the code for m's stream refers to, if it has one.
func (w *wrapper) streamNames(m *model.Method) []model.Piece {
	s := m.Stream
	if s == nil {
		return nil
	}
	names := slices.Concat(s.Item, s.Sink.Names())
	for _, how := range s.Kept {
		names = append(names, copier(how))
	}
	if r := s.Resume; r != nil {
		if names = append(names, r.Convert...); r.Elements || r.Pages {
			names = append(names, model.Piece{Kind: model.Unscoped, Text: "len"})
		}
	}
	if p := s.Proxy; p != nil {
		names = append(slices.Concat(names, p.Type), model.Piece{Kind: model.Unscoped, Text: w.proxies[p]})
		for _, method := range p.Methods {
			names = append(names, method.Names()...)
		}
	}
	return names
}

func (w *wrapper) proxyType(p *model.Proxy) *jen.Statement {
	if p.Generic {
		return w.instance(w.proxies[p])
	}
	return jen.Id(w.proxies[p])
}

// proxy declares a type that passes each method on to the stream of the latest attempt.
func (w *wrapper) proxy(p *model.Proxy) []jen.Code {
	name, members := jen.Id(w.proxies[p]), scope{}
	if p.Generic {
		name = w.generic(w.proxies[p])
	}
	for _, m := range p.Methods {
		members.reserve(m.Name)
	}
	field := members.take("all")
	decls := []jen.Code{
		comment(fmt.Sprintf("%s is the streams of all the attempts of a call, as one.", w.proxies[p])).
			Type().Add(name).Struct(jen.Id(field).Op("*").Add(w.retrywrap("Receiver")).Types(w.code(p.Type...), w.code(p.Item...))),
	}
	for _, m := range p.Methods {
		f := w.newFunction()
		f.refer(slices.Concat(p.Type, p.Item)...)
		s := f.declare(m.Signature)
		receiver := s.take("p")
		body := proxyBody(s, p, m, jen.Id(receiver).Dot(field))
		decls = append(decls, jen.Func().Params(jen.Id(receiver).Add(w.proxyType(p))).Add(s.header()).Block(body...))
	}
	return decls
}

func proxyBody(s *signature, p *model.Proxy, m model.ProxyMethod, all *jen.Statement) []jen.Code {
	stream, err := jen.Id(s.take("stream")), jen.Id(s.take("err"))
	closure := jen.Func().Params(stream.Clone().Add(s.code(p.Type...)))
	call := stream.Clone().Dot(m.Name).Call(s.arguments()...)
	expression := s.code(p.Type...).Dot(m.Name)
	if p.Type[0].Kind == model.Literal { // go vet panics on a method expression of such a type
		if expression = closure.Clone(); m.Role == model.Receives {
			expression.Params(s.code(p.Item...), jen.Error())
		}
		expression.Block(s.forward(call))
	}
	switch {
	case m.Role == model.Receives:
		return []jen.Code{jen.Return(all.Dot("Receive").Call(expression))}
	case m.Role == model.ReceivesInto:
		item := jen.Id(s.take("item"))
		closure.Params(s.code(p.Item...), jen.Error()).Block(
			jen.List(item, jen.Id("_")).Op(":=").Id(s.params[0]).Assert(s.code(p.Item...)),
			jen.Return(item, call))
		return []jen.Code{jen.List(jen.Id("_"), err).Op(":=").Add(all).Dot("Receive").Call(closure), jen.Return(err)}
	case m.Role == model.Ends && len(m.Results) == 0:
		return []jen.Code{all.Dot("Close").Call(expression)}
	case m.Role == model.Ends:
		return []jen.Code{jen.Var().Add(err).Error(), all.Dot("Close").Call(closure.Block(err.Clone().Op("=").Add(call))), jen.Return(err)}
	}
	return []jen.Code{s.forward(all.Dot("Current").Call().Dot(m.Name).Call(s.arguments()...))}
}
