package classify

import "reflect"

// An object is a value with its type's shape. Where there is nothing to be had, its methods
// and the helpers below answer with a zero, so that they can be chained.
type object struct {
	value reflect.Value
	*shape
}

var noShape shape

func objectOf(v reflect.Value) object {
	if v = dynamic(v); !v.IsValid() || isNilPointer(v) {
		return object{shape: &noShape}
	}
	s, ok := shapes.Load(v.Type())
	if !ok {
		s, _ = shapes.LoadOrStore(v.Type(), newShape(v.Type()))
	}
	return object{v, s.(*shape)}
}

// Field returns the named field of a struct or of a pointer to one.
func Field(v reflect.Value, name string) reflect.Value { return objectOf(v).get(name) }

// get returns a field, or what a method returns.
func (o object) get(name string) (v reflect.Value) {
	switch m := o.members[name]; {
	case m.method.IsValid():
		v = m.method.Call([]reflect.Value{o.value})[0]
	case m.index != nil:
		v, _ = reflect.Indirect(o.value).FieldByIndexErr(m.index) // zero behind a nil embedded pointer
	}
	return v
}

func (o object) child(name string) object { return objectOf(o.get(name)) }

func (o object) integer(name string) int { return integer(o.get(name)) }
func (o object) str(name string) string  { return str(o.get(name)) }

// indirect looks through an interface and a pointer.
func indirect(v reflect.Value) reflect.Value { return reflect.Indirect(dynamic(v)) }

func dynamic(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		return v.Elem()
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
	if v = indirect(v); v.Kind() != reflect.String {
		return ""
	}
	return v.String()
}

// elements returns the elements of those lists that are slices.
func elements(lists ...reflect.Value) (all []reflect.Value) {
	for _, v := range lists {
		if v = indirect(v); v.Kind() == reflect.Slice {
			for i := range v.Len() {
				all = append(all, v.Index(i))
			}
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

func isNilPointer(v reflect.Value) bool { return v.Kind() == reflect.Pointer && v.IsNil() }
