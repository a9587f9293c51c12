package inspect

import (
	"errors"
	"math"
	"reflect"
)

// ErrMap is why a map that an attempt has added to cannot be used again.
var ErrMap = errors.New("it is or holds a map whose length has changed")

// Same reports whether a and b are equal one level deep: the same numbers, and the same memory.
func Same(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Struct:
		for i := range a.NumField() {
			if !Same(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	case reflect.Array:
		for i := range a.Len() {
			if !Same(a.Index(i), b.Index(i)) {
				return false
			}
		}
		return true
	case reflect.Interface:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		}
		return a.Elem().Type() == b.Elem().Type() && Same(a.Elem(), b.Elem())
	case reflect.Slice:
		return a.Pointer() == b.Pointer() && a.Len() == b.Len()
	case reflect.Map, reflect.Func:
		return a.Pointer() == b.Pointer()
	case reflect.Float32, reflect.Float64:
		return math.Float64bits(a.Float()) == math.Float64bits(b.Float())
	default:
		return a.Equal(b)
	}
}

// A Snapshot is how a value in an interface was before the first attempt.
type Snapshot struct {
	variable, was reflect.Value // not valid unless the value points to data
	maps          []reflect.Value
	lengths       []int
}

// Save returns the snapshot of v, and whether an attempt could change v.
func Save(v reflect.Value) (s Snapshot, mutable bool) {
	mutable = (v.Kind() == reflect.Pointer || v.Kind() == reflect.Map) && !v.IsNil()
	if mutable && v.Kind() == reflect.Pointer && shapeOf(v.Type().Elem()).data {
		s.variable, s.was = v.Elem(), reflect.New(v.Type().Elem()).Elem()
		s.was.Set(s.variable)
		v = s.was
	}
	s.measure(v)
	return s, mutable
}

func (s *Snapshot) measure(v reflect.Value) {
	switch {
	case v.Kind() == reflect.Map && !v.IsNil():
		s.maps, s.lengths = append(s.maps, v), append(s.lengths, v.Len())
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			s.measure(v.Field(i))
		}
	}
}

// Restore puts back what an attempt has changed, or says why it cannot.
func (s Snapshot) Restore() error {
	for i, m := range s.maps {
		if m.Len() != s.lengths[i] {
			return ErrMap
		}
	}
	if s.was.IsValid() && !Same(s.variable, s.was) {
		s.variable.Set(s.was)
	}
	return nil
}
