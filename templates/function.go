package templates

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/retrygen/retrygen/internal/model"
)

// A function is the scope of one emitted function. Whatever its body refers to
// outside itself is reserved first, so that no parameter or local hides it.
type function struct {
	*wrapper
	scope
}

func (w *wrapper) newFunction() *function {
	f := &function{w, scope{}}
	f.reserve("nil", "true", "error", "append")
	for _, name := range w.typeParams {
		f.reserve(name)
	}
	return f
}

// refer reserves the names in t.
func (f *function) refer(t ...model.Piece) {
	for _, p := range t {
		switch p.Kind {
		case model.Unscoped:
			f.reserve(p.Text)
		case model.Imported:
			f.reserve(f.importName(p.From))
		default:
		}
	}
}

func from(pkg model.Import, name string) model.Piece {
	return model.Piece{Kind: model.Imported, Text: name, From: pkg}
}

// code writes a type or a name.
func (w *wrapper) code(t ...model.Piece) *jen.Statement { return jen.Id(w.text(t...)) }

func (w *wrapper) text(t ...model.Piece) string {
	var b strings.Builder
	for _, p := range t {
		switch p.Kind {
		case model.Imported:
			w.imported[p.From] = true
			b.WriteString(w.importName(p.From) + "." + p.Text)
		case model.TypeParam:
			b.WriteString(w.typeParams[p.Text])
		default:
			b.WriteString(p.Text)
		}
	}
	return b.String()
}

// retry writes a name from the runtime.
func (w *wrapper) retry(name string) *jen.Statement { return jen.Id(w.retryName(name)) }

func (w *wrapper) retryName(name string) string { return w.text(from(retryPackage, name)) }

// retrywrap writes a name from the part of the runtime that is for generated code.
func (w *wrapper) retrywrap(name string) *jen.Statement { return w.code(from(retrywrapPackage, name)) }

func (w *wrapper) retryarg(name string) *jen.Statement { return w.code(from(retryargPackage, name)) }

// A signature is a method's parameters and results, with their names in one function.
type signature struct {
	*function
	model.Signature
	params []string
}

// declare names the parameters of sig. They keep the names they have, where they can.
func (f *function) declare(sig model.Signature) *signature {
	s := &signature{f, sig, make([]string, len(sig.Params))}
	for i, p := range sig.Params {
		if p.Name != "" && p.Name != "_" && !f.scope[p.Name] {
			s.params[i] = f.take(p.Name)
		}
	}
	for i, p := range sig.Params {
		switch {
		case s.params[i] != "":
		case p.Name != "" && p.Name != "_":
			s.params[i] = f.take(p.Name + "Arg")
		case len(p.Type) == 1 && p.Type[0] == from(contextPackage, "Context"):
			s.params[i] = f.take("ctx")
		default:
			s.params[i] = f.take(fmt.Sprintf("arg%d", i+1))
		}
	}
	return s
}

// header writes the name, parameters and results. extra goes after the last
// parameter that is not variadic.
func (s *signature) header(extra ...jen.Code) *jen.Statement {
	return jen.Id(s.Signature.Name).Add(s.funcType(extra...))
}

// funcType is header without the name.
func (s *signature) funcType(extra ...jen.Code) *jen.Statement {
	params := s.each(extra, func(i int) *jen.Statement {
		name, t := jen.Id(s.params[i]), s.Params[i].Type
		switch {
		case s.isVariadic(i):
			name.Op("...")
		case i+1 < len(s.Params) && !s.isVariadic(i+1) && slices.Equal(t, s.Params[i+1].Type):
			return name // from, to int
		}
		return name.Add(s.code(t...))
	})
	header := jen.Params(params...)
	if len(s.Results) == 0 {
		return header
	}
	return header.ParamsFunc(func(g *jen.Group) {
		for _, r := range s.Results {
			g.Add(s.code(r.Type...))
		}
	})
}

// arguments passes the parameters on, with extra where header puts it.
func (s *signature) arguments(extra ...jen.Code) []jen.Code {
	return s.each(extra, func(i int) *jen.Statement {
		if s.isVariadic(i) {
			return jen.Id(s.params[i]).Op("...")
		}
		return jen.Id(s.params[i])
	})
}

func (s *signature) isVariadic(i int) bool { return s.Variadic && i == len(s.Params)-1 }

func (s *signature) each(extra []jen.Code, write func(i int) *jen.Statement) (list []jen.Code) {
	for i := range s.Params {
		if s.isVariadic(i) {
			list, extra = append(list, extra...), nil
		}
		list = append(list, write(i))
	}
	return append(list, extra...)
}

// forward returns what call returns, if the method returns anything.
func (s *signature) forward(call jen.Code) jen.Code {
	if len(s.Results) == 0 {
		return call
	}
	return jen.Return(call)
}
