package retryarg

import (
	"reflect"

	"github.com/retrygen/retrygen/runtime/internal/inspect"
)

// Own returns a copy of v for one attempt of a hedged call. It has its own variable, if v is a
// pointer, and its own slices and maps there. The pointers in a struct count only if v is that struct.
func Own[T any](v T) T {
	own := reflect.ValueOf(&v).Elem()
	if own.Kind() == reflect.Pointer && !own.IsNil() {
		detachPointer(own)
	} else {
		detach(own, true)
	}
	return v
}

func detach(v reflect.Value, follow bool) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			detach(v.Field(i), follow)
		}
	case !v.CanSet() || inspect.IsNil(v):
	case follow && inspect.IsData(v):
		detachPointer(v)
	case kind == reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
	case kind == reflect.Map:
		own := reflect.MakeMapWithSize(v.Type(), v.Len())
		overwrite(own, v)
		v.Set(own)
	}
}

func detachPointer(v reflect.Value) {
	v.Set(clone(v))
	detach(v.Elem(), false)
}

// overwrite gives a map, or a slice of the same length, the elements of another.
func overwrite(to, from reflect.Value) {
	if to.Kind() == reflect.Slice {
		reflect.Copy(to, from)
		return
	}
	to.Clear()
	for key, element := range from.Seq2() {
		to.SetMapIndex(key, element)
	}
}

// CopyBack gives v what the attempt that won has changed in its [Own]. It writes nothing else,
// since an argument that is only read may be shared.
func CopyBack[T any](v, winners T) {
	merge(reflect.ValueOf(&v).Elem(), reflect.ValueOf(&winners).Elem(), true)
}

// merge undoes detach, but for the references that the attempt has replaced.
func merge(v, own reflect.Value, follow bool) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			merge(v.Field(i), own.Field(i), follow)
		}
	case !own.CanSet() || inspect.IsNil(v) || inspect.IsNil(own):
	case kind == reflect.Pointer && follow && !v.Equal(own):
		merge(v.Elem(), own.Elem(), false)
		assign(v, own)
	case kind == reflect.Map, kind == reflect.Slice && v.Len() == own.Len():
		if !reflect.DeepEqual(v.Interface(), own.Interface()) {
			overwrite(v, own)
		}
		own.Set(v)
	}
}
