package shape

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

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

// Is reports whether t is one of the named types from the package at path. With no names, any will do.
func Is(t types.Type, path string, names ...string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok {
		return false
	}
	obj := named.Obj()
	return obj.Pkg() != nil && obj.Pkg().Path() == path && (names == nil || slices.Contains(names, obj.Name()))
}

// PointsTo reports whether t is a pointer to one of the named types.
func PointsTo(t types.Type, path string, names ...string) bool {
	return Is(Pointee(t), path, names...)
}

// IsRequest reports whether t is *http.Request.
func IsRequest(t types.Type) bool { return PointsTo(t, "net/http", "Request") }

// IsResponse reports whether t is *http.Response.
func IsResponse(t types.Type) bool { return PointsTo(t, "net/http", "Response") }

// IsTypeParam reports whether t is a type parameter.
func IsTypeParam(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.TypeParam)
	return ok
}

// FuncOf returns the signature of a function, or nil.
func FuncOf(t types.Type) *types.Signature {
	sig, _ := t.Underlying().(*types.Signature)
	return sig
}

// These recognise a kind of type, with a name of its own or not.
var (
	IsChannel = is[*types.Chan]
	IsFunc    = is[*types.Signature]
	IsMap     = is[*types.Map]
	IsPointer = is[*types.Pointer]
	IsStruct  = is[*types.Struct]
)

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// Deref returns what t points to, or else t.
func Deref(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

// Pointee returns the T of a *T, and nil for a named pointer or any other type.
func Pointee(t types.Type) types.Type {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		return p.Elem()
	}
	return nil
}

// Target returns the T of a *T, and otherwise t.
func Target(t types.Type) types.Type { return cmp.Or(Pointee(t), t) }

// ElementOf returns the element of a slice, or nil.
func ElementOf(t types.Type) types.Type {
	if list, ok := t.Underlying().(*types.Slice); ok {
		return list.Elem()
	}
	return nil
}

// StructOf returns the struct that t is or points to, or nil.
func StructOf(t types.Type) *types.Struct {
	fields, _ := Deref(t).Underlying().(*types.Struct)
	return fields
}

// Addressed returns the type that has all the methods of a variable of type t.
func Addressed(t types.Type) types.Type {
	if IsStruct(t) {
		return types.NewPointer(t)
	}
	return t
}

// IsContext reports whether t is context.Context itself.
func IsContext(t types.Type) bool { return Is(t, "context", "Context") }

// StartsWith reports whether the first word of name is one of words.
func StartsWith(name string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		rest, ok := strings.CutPrefix(name, word)
		return ok && (rest == "" || rest[0] < 'a')
	})
}

// Types returns those of parameters or results.
func Types(vars *types.Tuple) (list []types.Type) {
	for v := range vars.Variables() {
		list = append(list, v.Type())
	}
	return list
}

// Returns reports whether sig, which may be nil, has exactly these results.
func Returns(sig *types.Signature, results ...types.Type) bool {
	return sig != nil && slices.EqualFunc(Types(sig.Results()), results, types.Identical)
}

// Takes reports whether sig, which may be nil, has exactly these parameters.
func Takes(sig *types.Signature, params ...types.Type) bool {
	return sig != nil && slices.EqualFunc(Types(sig.Params()), params, types.Identical)
}

// Contains reports whether t is in list.
func Contains(list []types.Type, t types.Type) bool {
	return slices.ContainsFunc(list, func(other types.Type) bool { return types.Identical(t, other) })
}

// HasGetter reports whether t has a method that takes nothing and returns result.
func HasGetter(t types.Type, name string, result types.Type) bool {
	sig := Method(t, name)
	return Returns(sig, result) && Takes(sig)
}

// EndsInError reports whether the last result of sig is an error.
func EndsInError(sig *types.Signature) bool {
	n := sig.Results().Len()
	return n > 0 && types.Identical(sig.Results().At(n-1).Type(), Error)
}

// TakesNothing reports whether sig, which may be nil, takes nothing but perhaps a context.
func TakesNothing(sig *types.Signature) bool {
	return Takes(sig) || sig != nil && isOnlyContext(sig.Params())
}

func isOnlyContext(vars *types.Tuple) bool { return vars.Len() == 1 && IsContext(vars.At(0).Type()) }

// IsError reports whether t implements error.
func IsError(t types.Type) bool { return HasGetter(t, "Error", String) }

// IsPredicate reports whether t is a function that takes an arg and returns a bool.
func IsPredicate(in *loader.Package, t, arg types.Type) bool {
	sig := FuncOf(t)
	if !Returns(sig, Bool) || sig.TypeParams().Len() > 0 || sig.Variadic() || sig.Params().Len() != 1 {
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
		field := v.Type()
		headers := Is(field, "net/http", "Header") || IsMap(field) && strings.HasPrefix(v.Name(), "Header") ||
			v.Embedded() && Field(field, "Header") != nil
		if v.Exported() && (IsResponse(field) || headers && Field(t, "StatusCode") != nil) {
			return true
		}
	}
	return HasGetter(t, "StatusCode", Int)
}

// FieldsOf returns those of the struct that t is or points to, or nil.
func FieldsOf(t types.Type) []*types.Var {
	if fields := StructOf(t); fields != nil {
		return slices.Collect(fields.Fields())
	}
	return nil
}

// HasField reports whether t is or points to a struct with a field whose type matches.
func HasField(t types.Type, match func(types.Type) bool) bool {
	return slices.ContainsFunc(FieldsOf(t), func(v *types.Var) bool { return match(v.Type()) })
}

// HasLock reports whether t is or points to a struct that is made for concurrent use.
func HasLock(t types.Type) bool {
	return IsSync(t) || isLockPointer(t) ||
		HasField(t, func(field types.Type) bool { return isLockPointer(field) || !IsPointer(field) && HasLock(field) })
}

func isLockPointer(t types.Type) bool { return PointsTo(t, "sync", "Mutex", "RWMutex") }

// IsSync reports whether t is from package sync or sync/atomic.
func IsSync(t types.Type) bool {
	return Is(t, "sync") || Is(t, "sync/atomic")
}

// IsMessage reports whether t is or points to a struct that protoc has generated.
func IsMessage(t types.Type) bool {
	for i, v := range FieldsOf(t) {
		state, ok := types.Unalias(v.Type()).(*types.Named)
		if ok && state.Obj().Name() == "MessageState" || strings.HasPrefix(StructOf(t).Tag(i), "protobuf") {
			return true
		}
	}
	return false
}

// IsSettable reports whether t is a pointer whose new, zero value can be given an error
// with SetErr. It cannot if that method or Err comes from a field that is then nil.
func IsSettable(t types.Type) bool {
	set := Method(t, "SetErr")
	if Pointee(t) == nil || !Returns(set) || !Takes(set, Error) {
		return false
	}
	for _, name := range []string{"Err", "SetErr"} {
		_, index := loader.Lookup(t, name)
		field := t
		for _, i := range index[:len(index)-1] {
			field = StructOf(field).Field(i).Type()
			if IsPointer(field) || types.IsInterface(field) {
				return false
			}
		}
	}
	return true
}

// IsPartition reports whether t can name a partition: it is a key, a bool or a pointer to one.
func IsPartition(t types.Type) bool {
	return IsKey(t) || types.Identical(Deref(t).Underlying(), Bool)
}

// IsKey reports whether t can be an idempotency key: a string, an integer, bytes,
// a fmt.Stringer or a pointer to one.
func IsKey(t types.Type) bool {
	if IsTypeParam(t) || HasGetter(t, "String", String) {
		return true
	}
	switch u := Deref(t).Underlying().(type) {
	case *types.Basic:
		return u.Info()&(types.IsString|types.IsInteger) != 0
	case *types.Slice:
		return types.Identical(u.Elem().Underlying(), types.Typ[types.Byte])
	case *types.Array:
		return types.Identical(u.Elem().Underlying(), types.Typ[types.Byte])
	}
	return false
}
