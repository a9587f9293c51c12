package classify

import "reflect"

// These helpers take the zero Value, and answer with a zero where there is nothing
// to be had, so that they can be chained.

// Field returns the named field of a struct or of a pointer to one.
func Field(v reflect.Value, name string) reflect.Value { return objectOf(v).field(name) }

// integer returns the value of an integer of any type, or of a pointer to one.
func integer(v reflect.Value) int {
	switch v = reflect.Indirect(v); {
	case v.CanInt():
		return int(v.Int())
	case v.CanUint():
		return int(v.Uint())
	}
	return 0
}

// str returns the value of a string of any type, also from a pointer or an interface.
func str(v reflect.Value) string {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v = reflect.Indirect(v); v.Kind() != reflect.String {
		return ""
	}
	return v.String()
}

// elements returns the elements of a slice.
func elements(v reflect.Value) []reflect.Value {
	if v.Kind() != reflect.Slice {
		return nil
	}
	all := make([]reflect.Value, v.Len())
	for i := range all {
		all[i] = v.Index(i)
	}
	return all
}

// as returns v as a T, if it is one.
func as[T any](v reflect.Value) (t T, ok bool) {
	if !v.IsValid() || !v.CanInterface() {
		return t, false
	}
	return reflect.TypeAssert[T](v)
}

func isNilPointer(v reflect.Value) bool { return v.Kind() == reflect.Pointer && v.IsNil() }
