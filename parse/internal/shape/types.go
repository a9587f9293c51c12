package shape

import (
	"go/types"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/loader"
)

// Types to compare with.
var (
	Bool   = types.Typ[types.Bool]
	Int    = types.Typ[types.Int]
	String = types.Typ[types.String]
	Any    = types.NewInterfaceType(nil, nil).Complete()
	Bytes  = types.NewSlice(types.Typ[types.Byte])
	Error  = types.Universe.Lookup("error").Type()
)

// IsValid reports whether t compiles, as far as its outermost level shows.
func IsValid(t types.Type) bool { return t.Underlying() != types.Typ[types.Invalid] }

// Is reports whether t is one of the named types from the package at path.
func Is(t types.Type, path string, names ...string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path && slices.Contains(names, named.Obj().Name())
}

// PointsTo reports whether t is a pointer to one of the named types.
func PointsTo(t types.Type, path string, names ...string) bool {
	p, ok := types.Unalias(t).(*types.Pointer)
	return ok && Is(p.Elem(), path, names...)
}

// IsTypeParam reports whether t is a type parameter.
func IsTypeParam(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.TypeParam)
	return ok
}

// IsFunc reports whether t is a function.
func IsFunc(t types.Type) bool {
	_, ok := t.Underlying().(*types.Signature)
	return ok
}

// StructOf returns the struct that t is or points to, or nil.
func StructOf(t types.Type) (fields *types.Struct, pointer bool) {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		t, pointer = p.Elem(), true
	}
	fields, _ = t.Underlying().(*types.Struct)
	return fields, pointer
}

// Returns reports whether sig, which may be nil, has exactly these results.
func Returns(sig *types.Signature, results ...types.Type) bool {
	return sig != nil && slices.EqualFunc(slices.Collect(sig.Results().Variables()), results, func(v *types.Var, t types.Type) bool {
		return types.Identical(v.Type(), t)
	})
}

// HasGetter reports whether t has a method that takes nothing and returns result.
func HasGetter(t types.Type, name string, result types.Type) bool {
	sig := Method(t, name)
	return Returns(sig, result) && sig.Params().Len() == 0
}

// EndsInError reports whether the last result of sig is an error.
func EndsInError(sig *types.Signature) bool {
	n := sig.Results().Len()
	return n > 0 && types.Identical(sig.Results().At(n-1).Type(), Error)
}

// TakesNothing reports whether sig, which may be nil, takes nothing but perhaps a context.
func TakesNothing(sig *types.Signature) bool {
	return sig != nil && (sig.Params().Len() == 0 || sig.Params().Len() == 1 && Is(sig.Params().At(0).Type(), "context", "Context"))
}

// IsError reports whether t implements error.
func IsError(t types.Type) bool { return HasGetter(t, "Error", String) }

// IsPredicate reports whether t is a function that takes an arg and returns a bool.
func IsPredicate(in *loader.Package, t, arg types.Type) bool {
	sig, ok := t.Underlying().(*types.Signature)
	if !ok || sig.TypeParams().Len() > 0 || sig.Variadic() || sig.Params().Len() != 1 || !Returns(sig, Bool) {
		return false
	}
	param := sig.Params().At(0).Type()
	if arg == Error { // it is stored as a func(error) bool
		return types.Identical(param, arg)
	}
	return IsValid(param) && in.AssignableTo(arg, param)
}

// HasStatus reports whether a value of type t is or holds an HTTP response, or stands for one.
// A record with only a field StatusCode is data.
func HasStatus(t types.Type) bool {
	for _, v := range FieldsOf(t) {
		_, isMap := v.Type().Underlying().(*types.Map)
		headers := Is(v.Type(), "net/http", "Header") || isMap && strings.HasPrefix(v.Name(), "Header")
		if v.Exported() && (PointsTo(v.Type(), "net/http", "Response") || (headers || v.Embedded() && Field(v.Type(), "Header") != nil) && Field(t, "StatusCode") != nil) {
			return true
		}
	}
	return HasGetter(t, "StatusCode", Int)
}

// FieldsOf returns those of the struct that t is or points to, or nil.
func FieldsOf(t types.Type) []*types.Var {
	if fields, _ := StructOf(t); fields != nil {
		return slices.Collect(fields.Fields())
	}
	return nil
}

// HasLock reports whether t is or points to a struct that is made for concurrent use.
func HasLock(t types.Type) bool {
	return IsSync(t) || PointsTo(t, "sync", "Mutex", "RWMutex") || slices.ContainsFunc(FieldsOf(t), func(v *types.Var) bool {
		_, pointer := v.Type().Underlying().(*types.Pointer)
		return PointsTo(v.Type(), "sync", "Mutex", "RWMutex") || !pointer && HasLock(v.Type())
	})
}

// IsSync reports whether t is from package sync or sync/atomic.
func IsSync(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Pkg() != nil && (named.Obj().Pkg().Path() == "sync" || named.Obj().Pkg().Path() == "sync/atomic")
}

// IsMessage reports whether t is or points to a struct that protoc has generated.
func IsMessage(t types.Type) bool {
	fields, _ := StructOf(t)
	for i, v := range FieldsOf(t) {
		state, ok := types.Unalias(v.Type()).(*types.Named)
		if ok && state.Obj().Name() == "MessageState" || strings.HasPrefix(fields.Tag(i), "protobuf") {
			return true
		}
	}
	return false
}

// HoldsError reports whether t keeps an error inside, as a go-redis command does.
func HoldsError(t types.Type) bool {
	return HasGetter(t, "Err", Error) && ContextKind(t) == model.NoContext
}

// IsSettable reports whether t is a pointer whose new, zero value can be given an error
// with SetErr. It cannot if that method or Err comes from a field that is then nil.
func IsSettable(t types.Type) bool {
	_, isPointer := types.Unalias(t).(*types.Pointer)
	set := Method(t, "SetErr")
	if !isPointer || !Returns(set) || set.Params().Len() != 1 || !types.Identical(set.Params().At(0).Type(), Error) {
		return false
	}
	for _, name := range []string{"Err", "SetErr"} {
		_, index := loader.Lookup(t, name)
		outer, _ := StructOf(t)
		for _, i := range index[:len(index)-1] {
			field := outer.Field(i).Type()
			if _, pointer := StructOf(field); pointer || types.IsInterface(field) {
				return false
			}
			outer, _ = StructOf(field)
		}
	}
	return true
}

// IsPartition reports whether t can name a partition: it is a key, a bool or a pointer to one.
func IsPartition(t types.Type) bool {
	elem := t
	if p, ok := t.Underlying().(*types.Pointer); ok {
		elem = p.Elem()
	}
	return IsKey(t) || types.Identical(elem.Underlying(), Bool)
}

// IsKey reports whether t can be an idempotency key: a string, an integer, bytes,
// a fmt.Stringer or a pointer to one.
func IsKey(t types.Type) bool {
	if IsTypeParam(t) || HasGetter(t, "String", String) {
		return true
	}
	if p, ok := t.Underlying().(*types.Pointer); ok {
		t = p.Elem()
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Info()&(types.IsString|types.IsInteger) != 0
	case *types.Slice:
		return types.Identical(u.Elem().Underlying(), types.Typ[types.Byte])
	case *types.Array:
		return types.Identical(u.Elem().Underlying(), types.Typ[types.Byte])
	}
	return false
}
