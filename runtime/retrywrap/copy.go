package retrywrap

import (
	"reflect"
	"sync"
)

// Keep copies *arg, and returns a function that puts the copy in its place.
func Keep[T any](arg *T) (swap func()) {
	kept := clone(*arg)
	return func() { *arg = kept }
}

// KeepRequest is [Keep] for a pointer that is copied whatever it points to.
func KeepRequest[T any](req **T) (swap func()) {
	kept := *req
	if kept != nil {
		detachReference(reflect.ValueOf(&kept).Elem(), nil)
	}
	return func() { *req = kept }
}

// clone returns v with copies of the plain data that it refers to.
func clone[T any](v T) T {
	detach(reflect.ValueOf(&v).Elem(), nil)
	return v
}

// A reference identifies a pointer, slice or map, so that a cycle is copied once.
type reference struct {
	typ     reflect.Type
	address uintptr
	length  int
}

// detach replaces by copies the plain data that v refers to: slices, maps, and what
// [isPlain] accepts behind a pointer. copies may be nil.
func detach(v reflect.Value, copies map[reference]reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Field(i); f.CanSet() || f.Kind() == reflect.Struct && v.Type().Field(i).Anonymous {
				detach(f, copies)
			}
		}
	case reflect.Array:
		detachElements(v, copies)
	case reflect.Interface:
		if held := v.Elem(); held.Kind() == reflect.Pointer && isMessage(held.Type().Elem()) { // as in a oneof
			v.Set(detached(held, copies))
		}
	case reflect.Pointer, reflect.Slice, reflect.Map:
		if !v.IsNil() && (v.Kind() != reflect.Pointer || isPlain(v.Type().Elem())) {
			detachReference(v, copies)
		}
	default:
	}
}

func detached(v reflect.Value, copies map[reference]reflect.Value) reflect.Value {
	own := reflect.New(v.Type()).Elem()
	own.Set(v)
	detach(own, copies)
	return own
}

func detachElements(v reflect.Value, copies map[reference]reflect.Value) {
	if kind := v.Type().Elem().Kind(); kind >= reflect.Array && kind != reflect.String {
		for i := range v.Len() {
			detach(v.Index(i), copies)
		}
	}
}

func detachReference(v reflect.Value, copies map[reference]reflect.Value) {
	t := v.Type()
	ref := reference{typ: t, address: v.Pointer()}
	if t.Kind() == reflect.Slice {
		ref.length = v.Len()
	}
	own, seen := copies[ref]
	if copies == nil {
		copies = map[reference]reflect.Value{}
	}
	switch {
	case seen:
	case t.Kind() == reflect.Pointer:
		own = reflect.New(t.Elem())
		copies[ref] = own
		assign(own.Elem(), v.Elem())
		detach(own.Elem(), copies)
	case t.Kind() == reflect.Slice:
		own = reflect.MakeSlice(t, v.Len(), v.Len())
		copies[ref] = own
		reflect.Copy(own, v)
		detachElements(own, copies)
	default:
		own = reflect.MakeMapWithSize(t, v.Len())
		copies[ref] = own
		for entry := v.MapRange(); entry.Next(); {
			own.SetMapIndex(entry.Key(), detached(entry.Value(), copies))
		}
	}
	v.Set(own)
}

// isPlain reports whether a t is data. A client or a handle, with a lock or with
// methods and hidden state, must stay the one that it is.
func isPlain(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || isMessage(t) {
		return true
	}
	for f := range t.Fields() {
		if f.Type.Size() > 0 && (isLock(f.Type) || !f.IsExported() && reflect.PointerTo(t).NumMethod() > 0) {
			return false
		}
	}
	return t.Size() > 0
}

func isLock(t reflect.Type) bool {
	return t.PkgPath() == "sync" || t.PkgPath() == "sync/atomic" || t.Kind() == reflect.Struct && reflect.PointerTo(t).Implements(reflect.TypeFor[sync.Locker]())
}

// isMessage recognises a struct that protoc has generated.
func isMessage(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for f := range t.Fields() {
		if f.Tag.Get("protobuf") != "" || f.Tag.Get("protobuf_oneof") != "" || f.Tag.Get("protogen") != "" {
			return true
		}
	}
	return false
}

// assign sets to, which is zero, to from. Both are addressable. It leaves out mutexes,
// and the caches of a protobuf message, which other users of the message may be writing.
func assign(to, from reflect.Value) {
	t := to.Type()
	if t.Kind() != reflect.Struct {
		to.Set(from)
		return
	}
	message := isMessage(t)
	for i := range t.NumField() {
		f := t.Field(i)
		cache := message && (f.Name == "state" || f.Name == "sizeCache" || f.Name == "XXX_sizecache")
		if !cache && f.Type != reflect.TypeFor[sync.Mutex]() && f.Type != reflect.TypeFor[sync.RWMutex]() {
			assign(exposed(to.Field(i)), exposed(from.Field(i)))
		}
	}
}

// exposed returns a field that can be read and set even if it is not exported.
func exposed(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}
