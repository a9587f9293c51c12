package inspect

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/retrygen/retrygen/internal/trait"
)

// A shape is what a type says about its values.
type shape struct {
	usedUp   bool // a second attempt cannot use one
	declares bool // that is so of some type in it
	open     bool // there is an interface, a function or a channel in it
	data     bool // it may be copied
}

var shapes sync.Map // of reflect.Type to shape

func shapeOf(t reflect.Type) shape {
	if known, ok := shapes.Load(t); ok {
		return known.(shape)
	}
	s := shape{usedUp: isUsedUp(t), data: isData(t)}
	seen := map[reflect.Type]bool{}
	for queue := []reflect.Type{t}; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if seen[t] || methodsOf(t).IsService() {
			continue
		}
		seen[t] = true
		s.declares = s.declares || isUsedUp(t)
		switch t.Kind() {
		case reflect.Interface, reflect.Func, reflect.Chan:
			s.open = true
		case reflect.Map:
			queue = append(queue, t.Key(), t.Elem())
		case reflect.Pointer, reflect.Slice, reflect.Array:
			queue = append(queue, t.Elem())
		default:
			if !hasLock(t) && !isClient(t) {
				queue = append(queue, fieldsOf(t)...)
			}
		}
	}
	shapes.Store(t, s)
	return s
}

// IsPlain reports whether a value of type t, which may be nil, is no pointer or map, and has
// nothing for [Search] to find.
func IsPlain(t reflect.Type) bool {
	if t == nil {
		return true
	}
	kind := t.Kind()
	if (kind <= reflect.Complex128 || kind == reflect.String) && t.NumMethod() == 0 {
		return true
	}
	if kind == reflect.Pointer || kind == reflect.Map {
		return false
	}
	s := shapeOf(t)
	return !s.declares && !s.open
}

// methodsOf returns those of a variable of type t.
func methodsOf(t reflect.Type) trait.Methods {
	if t.Kind() != reflect.Interface && t.Kind() != reflect.Pointer {
		t = reflect.PointerTo(t)
	}
	return trait.Of(t)
}

// fieldsOf returns nil unless t is a struct.
func fieldsOf(t reflect.Type) (fields []reflect.Type) {
	if t.Kind() == reflect.Struct {
		for i := range t.NumField() {
			fields = append(fields, t.Field(i).Type)
		}
	}
	return fields
}

func isUsedUp(t reflect.Type) bool {
	m := methodsOf(t)
	if m.IsService() || t.Size() == 0 && !m.IsWriter() { // such as http.NoBody
		return false
	}
	// Fields under a lock cannot be read, so their types must do, as for a gob.Encoder.
	locked := hasLock(t) && !isClient(t)
	return m.IsUsedUp() || locked && slices.ContainsFunc(fieldsOf(t), func(field reflect.Type) bool {
		if field.Kind() == reflect.Slice {
			field = field.Elem()
		}
		return methodsOf(field).IsUsedUp() && !methodsOf(field).IsService()
	})
}

func isClient(t reflect.Type) bool {
	return t.PkgPath() == "crypto/tls" || !methodsOf(t).Any("WriteMessage") &&
		slices.ContainsFunc(fieldsOf(t), func(field reflect.Type) bool { return methodsOf(field).IsConn() })
}

// hasLock reports whether t is made for concurrent use.
func hasLock(t reflect.Type) bool {
	if t.Kind() == reflect.Array {
		t = t.Elem()
	}
	return isSync(t) || slices.ContainsFunc(fieldsOf(t), func(field reflect.Type) bool {
		return hasLock(field) || field.Kind() == reflect.Pointer && isSync(field.Elem())
	})
}

func isSync(t reflect.Type) bool { return t.PkgPath() == "sync" || t.PkgPath() == "sync/atomic" }

// isData reports whether t has no lock and no hidden state. A type in an interface is taken
// to be the caller's own, unless it has methods that could be guarding its unexported fields.
func isData(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return true
	}
	for i := range t.NumField() {
		f := t.Field(i)
		guarded := !f.IsExported() && !f.Anonymous && reflect.PointerTo(t).NumMethod() > 0
		if guarded || strings.HasPrefix(string(f.Tag), "protobuf") {
			return false
		}
	}
	return !hasLock(t) && !methodsOf(t).IsService()
}

// IsData reports whether v is a pointer to something that may be copied.
func IsData(v reflect.Value) bool {
	return v.Kind() == reflect.Pointer && !v.IsNil() && shapeOf(v.Type().Elem()).data
}
