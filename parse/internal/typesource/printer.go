package typesource

import (
	"cmp"
	"fmt"
	"go/types"
	"strconv"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// A printer writes one type. It leaves gofmt to drop the last separator of a list.
type printer struct {
	*Writer
	pieces model.Type
	depth  int
	err    error
}

func (s *printer) text(text string) { s.pieces = append(s.pieces, model.Piece{Text: text}) }

// after writes text, and then t.
func (s *printer) after(text string, t types.Type) {
	s.text(text)
	s.write(t)
}

func (s *printer) fail(err error) {
	s.err = cmp.Or(s.err, err)
}

func (s *printer) write(t types.Type) {
	s.depth++
	if s.depth > MaxDepth || len(s.pieces) > maxPieces {
		s.fail(fmt.Errorf("a type is nested more than %d deep, or has more than %d parts", MaxDepth, maxPieces))
	}
	defer func() { s.depth-- }()
	if s.err != nil {
		return
	}
	switch t := t.(type) {
	case *types.Basic:
		if obj := cmp.Or(types.Universe.Lookup(t.Name()), types.Unsafe.Scope().Lookup(t.Name())); obj != nil {
			s.named(obj, nil)
		} else {
			s.fail(ErrInvalid)
		}
	case *types.Alias:
		if _, err := s.WriteName(t.Obj()); !shape.IsValid(t) || err != nil {
			s.write(t.Rhs())
		} else {
			s.named(t.Obj(), t.TypeArgs())
		}
	case *types.Named:
		s.named(t.Obj(), t.TypeArgs())
	case *types.TypeParam:
		s.pieces = append(s.pieces, model.Piece{Kind: model.TypeParam, Text: t.Obj().Name()})
	case *types.Pointer:
		s.after("*", t.Elem())
	case *types.Slice:
		s.after("[]", t.Elem())
	case *types.Array:
		if t.Len() < 0 {
			s.fail(ErrInvalid)
		}
		s.after(fmt.Sprintf("[%d]", t.Len()), t.Elem())
	case *types.Map:
		s.after("map[", t.Key())
		s.after("]", t.Elem())
	case *types.Chan:
		s.channel(t)
	case *types.Signature:
		s.text("func")
		s.signature(t)
	case *types.Struct:
		s.structure(t)
	case *types.Interface:
		s.methodSet(t)
	case *types.Union:
		separator := ""
		for term := range t.Terms() {
			if term.Tilde() {
				separator += "~"
			}
			s.after(separator, term.Type())
			separator = " | "
		}
	default:
		s.fail(ErrInvalid)
	}
}

func (s *printer) named(obj types.Object, args *types.TypeList) {
	name, err := s.WriteName(obj)
	s.fail(err)
	s.pieces = append(s.pieces, name)
	if args.Len() == 0 {
		return
	}
	s.text("[")
	for arg := range args.Types() {
		s.write(arg)
		s.text(",")
	}
	s.text("]")
}

func (s *printer) channel(t *types.Chan) {
	s.text(map[types.ChanDir]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ",
		types.RecvOnly: "<-chan "}[t.Dir()])
	if elem, ok := types.Unalias(t.Elem()).(*types.Chan); ok && t.Dir() == types.SendRecv &&
		elem.Dir() == types.RecvOnly {
		s.text("(") // or the arrow would bind to the outer chan
		defer s.text(")")
	}
	s.write(t.Elem())
}

func (s *printer) signature(t *types.Signature) {
	for _, tuple := range []*types.Tuple{t.Params(), t.Results()} {
		s.text("(") // gofmt drops the parentheses that the results need not have
		for v := range tuple.Variables() {
			s.text(v.Name() + " ")
			declared := declaredType(t, v)
			if declared != v.Type() {
				s.text("...")
			}
			s.write(declared)
			s.text(",")
		}
		s.text(")")
	}
}

// member checks that a field or method of a literal would be the same one if written here.
func (s *printer) member(obj types.Object) {
	if !s.Sees(obj) {
		s.fail(fmt.Errorf("a type literal has the unexported member %s of package %s", obj.Name(), obj.Pkg().Name()))
	}
}

func (s *printer) structure(t *types.Struct) {
	s.text("struct{")
	for i := range t.NumFields() {
		f := t.Field(i)
		s.member(f)
		if !f.Embedded() {
			s.text(f.Name() + " ")
		}
		s.write(f.Type())
		if tag := t.Tag(i); strconv.CanBackquote(tag) && tag != "" {
			s.text(" `" + tag + "`")
		} else if tag != "" {
			s.text(" " + strconv.Quote(tag))
		}
		s.text(";")
	}
	s.text("}")
}

func (s *printer) methodSet(t *types.Interface) {
	// A constraint such as ~int | ~string needs no braces, but "[P *T]" reads as a product.
	if t.IsImplicit() && !strings.HasPrefix(s.TypeString(t), "*") {
		s.write(t.EmbeddedType(0))
		return
	}
	s.text("interface{")
	for e := range t.EmbeddedTypes() {
		s.write(e)
		s.text(";")
	}
	for m := range t.ExplicitMethods() {
		s.member(m)
		s.text(m.Name())
		s.signature(m.Signature())
		s.text(";")
	}
	s.text("}")
}
