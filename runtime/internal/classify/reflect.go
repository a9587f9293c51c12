package classify

import "reflect"

// Where there is nothing to be had, these functions answer with a zero, so that they can be chained.

// Field follows a path of fields, and of the methods that the rules know, from v.
// It looks through interfaces and pointers.
func Field(v reflect.Value, path ...string) reflect.Value {
	v = dynamic(v)
	for _, name := range path {
		get := shapeOf(v).members[name]
		if get == nil {
			return reflect.Value{}
		}
		v = dynamic(get(v))
	}
	return v
}

// dynamic looks through an interface, and takes a nil pointer for nothing.
func dynamic(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return reflect.Value{}
	}
	return v
}

// integer returns the value of an integer of any type.
func integer(v reflect.Value) int {
	switch v = reflect.Indirect(v); {
	case v.CanInt():
		return int(v.Int())
	case v.CanUint():
		return int(v.Uint())
	}
	return 0
}

// str returns the value of a string of any type.
func str(v reflect.Value) string {
	if v = reflect.Indirect(v); v.Kind() != reflect.String {
		return ""
	}
	return v.String()
}

// elements returns the elements of a slice.
func elements(v reflect.Value) (all []reflect.Value) {
	if v = reflect.Indirect(v); v.Kind() == reflect.Slice {
		for i := range v.Len() {
			all = append(all, dynamic(v.Index(i)))
		}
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
