// Package shape answers questions about types: whether one is a reader, a context
// or an error. It may ask only for the members that [loader.Lookup] knows.
package shape

import (
	"go/types"

	"github.com/retrygen/retrygen/internal/trait"
	"github.com/retrygen/retrygen/parse/internal/loader"
)

// A Shape recognises a type by the methods that it has itself. One that it gets
// from a visible embedded field is left to be found on that field.
type Shape struct {
	trait.Methods
	t    types.Type
	from *types.Package
}

// Of returns the shape of t, as package from sees it.
func Of(t types.Type, from *types.Package) Shape {
	s := Shape{t: t, from: from}
	s.Methods = func(name string) trait.Form { return formOf(s.Method(name)) }
	return s
}

// Method returns the type of the exported method, or nil.
func (s Shape) Method(name string) *types.Signature {
	obj, index := loader.Lookup(s.t, name)
	fn, ok := obj.(*types.Func)
	if !ok {
		return nil
	}
	if fields := StructOf(s.t); len(index) > 1 && fields != nil && Visible(fields.Field(index[0]), s.from) {
		return nil
	}
	return fn.Signature()
}

// TraitsOf returns all the methods of a variable of type t.
func TraitsOf(t types.Type) trait.Methods {
	t = Addressed(t)
	return func(name string) trait.Form { return formOf(Method(t, name)) }
}

func formOf(sig *types.Signature) trait.Form {
	switch {
	case sig == nil:
		return trait.Missing
	case Takes(sig):
		return trait.TakesNothing
	case TakesNothing(sig):
		return trait.TakesContext
	case Takes(sig, Bytes):
		return trait.TakesBytes
	}
	return trait.TakesData
}

// IsReader recognises an io.Reader and its relatives.
func (s Shape) IsReader() bool {
	return s.Methods.IsReader() || types.IsInterface(s.t) && s.Any("ReadByte", "ReadRune", "WriteTo")
}

// IsWriter recognises an io.Writer and its relatives.
func (s Shape) IsWriter() bool {
	return s.Methods.IsWriter() || types.IsInterface(s.t) && s.Any("WriteByte", "WriteString")
}

// IsIterator recognises a function that can be ranged over, a cursor and a stream.
func (s Shape) IsIterator() bool {
	if sig := FuncOf(s.t); Returns(sig) && sig.Params().Len() == 1 {
		yield := FuncOf(sig.Params().At(0).Type())
		return Returns(yield, Bool) && yield.Params().Len() <= 2
	}
	for _, name := range []string{"Next", "NextPart", "Scan", "Recv", "Read"} {
		if sig := s.Method(name); TakesNothing(sig) && (Returns(sig, Bool) || EndsInError(sig)) {
			return true
		}
	}
	scan := s.Method("Scan")
	decode := s.Method("Decode") // as encoding/json's and its like have it
	return scan != nil && scan.Variadic() || s.Any("RecvMsg", "SendMsg") ||
		Returns(decode, Error) && Takes(decode, Any)
}

// Method returns the type of the exported method in t's method set, or nil.
func Method(t types.Type, name string) *types.Signature {
	obj, _ := loader.Lookup(t, name)
	if fn, ok := obj.(*types.Func); ok {
		return fn.Signature()
	}
	return nil
}

// Field returns the type of the exported field that t has or points to, or nil.
func Field(t types.Type, name string) types.Type {
	obj, _ := loader.Lookup(t, name)
	if v, ok := obj.(*types.Var); ok {
		return v.Type()
	}
	return nil
}

// Visible reports whether package from can refer to a field or method.
func Visible(obj types.Object, from *types.Package) bool { return obj.Exported() || obj.Pkg() == from }
