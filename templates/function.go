package templates

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
)

// A function is the scope of one emitted function. Whatever its body refers to
// outside itself is reserved first, so that no parameter or local hides it.
type function struct {
	*wrapper
	scope
}

// newFunction returns a function in which the given outer names are reserved.
func (w *wrapper) newFunction(outer ...string) *function {
	f := &function{w, scope{}}
	f.reserve("", "_", "nil", "true", "error", "append")
	f.reserve(w.typeArgs...)
	f.reserve(outer...)
	return f
}

// referredBy runs draft, which writes code only to throw it away, and returns the outer names
// in that code. Those are the ones written through text or refer.
func (w *wrapper) referredBy(draft func()) []string {
	start := len(w.referred)
	draft()
	return w.referred[start:]
}

// refer writes a name that is declared outside the function.
func (w *wrapper) refer(name string) string {
	w.referred = append(w.referred, name)
	return name
}

func from(pkg model.Import, name string) model.Piece {
	return model.Piece{Kind: model.Imported, Text: name, From: pkg}
}

// text writes a type or a name.
func (w *wrapper) text(t ...model.Piece) string {
	var b strings.Builder
	for _, p := range t {
		switch p.Kind {
		case model.Imported:
			b.WriteString(w.refer(w.importName(p.From)) + "." + p.Text)
		case model.Unscoped:
			b.WriteString(w.refer(p.Text))
		case model.TypeParam:
			b.WriteString(w.typeParams[p.Text])
		default:
			b.WriteString(p.Text)
		}
	}
	return b.String()
}

// runtime writes a name from a package of the runtime, and calls it if there are args.
func (w *wrapper) runtime(pkg model.Import, name string, args []string) string {
	name = w.text(from(pkg, name))
	if args == nil {
		return name
	}
	return call(name, args...)
}

func (w *wrapper) retry(name string, args ...string) string {
	return w.runtime(retryPackage, name, args)
}

func (w *wrapper) retrywrap(name string, args ...string) string {
	return w.runtime(retrywrapPackage, name, args)
}

func (w *wrapper) retryarg(name string, args ...string) string {
	return w.runtime(retryargPackage, name, args)
}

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
		if !f.scope[p.Name] {
			s.params[i] = f.take(p.Name)
		}
	}
	for i, p := range sig.Params {
		switch {
		case s.params[i] != "":
		case p.Name != "" && p.Name != "_":
			s.params[i] = f.take(p.Name + "Arg")
		case len(p.Type) == 1 && p.Type[0] == contextType:
			s.params[i] = f.take("ctx")
		default:
			s.params[i] = f.take(fmt.Sprintf("arg%d", i+1))
		}
	}
	return s
}

// method declares s as a method, as far as its body.
func (s *signature) method(receiver, of string) string {
	return fmt.Sprintf("func (%s %s) %s%s", receiver, of, s.Name, s.funcType())
}

// funcType writes the parameters and results. extra goes after the last parameter that is not variadic.
func (s *signature) funcType(extra ...string) string {
	var results []string
	for _, r := range s.Results {
		results = append(results, s.text(r.Type...))
	}
	return call(s.paramList(extra...), results...) // gofmt drops the parentheses that it need not have
}

func (s *signature) paramList(extra ...string) string {
	var params []string
	for i, p := range s.Params {
		if i+1 < len(s.Params) && s.dots(i+1) == "" && slices.Equal(p.Type, s.Params[i+1].Type) {
			params = append(params, s.params[i]) // from, to int
		} else {
			params = append(params, s.params[i]+" "+s.dots(i)+s.text(p.Type...))
		}
	}
	return call("", s.insert(params, extra)...)
}

// arguments passes the parameters on, with extra where funcType puts it.
func (s *signature) arguments(extra ...string) (args []string) {
	for i, name := range s.params {
		args = append(args, name+s.dots(i))
	}
	return s.insert(args, extra)
}

// dots returns "..." if parameter i is variadic.
func (s *signature) dots(i int) string {
	if s.Variadic && i == len(s.Params)-1 {
		return "..."
	}
	return ""
}

func (s *signature) insert(params, extra []string) []string {
	if s.Variadic {
		return slices.Insert(params, len(params)-1, extra...)
	}
	return append(params, extra...)
}

// forward returns what call returns, if the method returns anything.
func (s *signature) forward(call string) string {
	if len(s.Results) == 0 {
		return call
	}
	return returns(call)
}
