// Package inspect looks inside values for what their types do not show: readers, writers,
// transactions, channels and callbacks, which a second attempt cannot use.
//
// It never reads a logger, a context, a client or a struct with a lock, since others may be using
// those. Nor does it read a map in an unexported field, unless that is declared to hold such things.
package inspect

import (
	"cmp"
	"errors"
	"reflect"
)

// Limits on looking inside one argument.
const (
	maxDepth  = 10_000
	maxValues = 1_000_000
)

var (
	errUsedUp   = errors.New("it holds a reader, a writer or a transaction")
	errOneShot  = errors.New("it holds a channel, an iterator or a callback")
	errTooLarge = errors.New("it is too large to be searched for readers and writers")
)

// A Place says where a value lies, which decides what in it counts.
type Place uint8

// The places.
const (
	Declared Place = iota // in the signature: the generator has seen to all but interfaces
	Foreign               // likewise, but not to unexported fields
	Dynamic               // behind an interface
	Option                // in a list of options, whose functions are no callbacks
	hidden                // behind an unexported field
)

// Search says why a second attempt cannot use value, or returns nil.
func Search(value any, at Place) error {
	w := walker{seen: map[visit]bool{}}
	return w.walk(reflect.ValueOf(value), at, 0)
}

type walker struct {
	values int
	seen   map[visit]bool
}

type visit struct {
	t       reflect.Type
	address uintptr
	length  int
	at      Place
}

func (w *walker) walk(v reflect.Value, at Place, depth int) error {
	if IsNil(v) {
		return nil
	}
	t, kind := shapeOf(v.Type()), v.Kind()
	if !t.declares && (!t.open || at == hidden && kind == reflect.Map) || t.usedUp && at < Dynamic {
		return nil
	}
	w.values++
	depth++
	switch {
	case depth > maxDepth || w.values > maxValues:
		return errTooLarge
	case kind == reflect.Interface:
		return w.walk(v.Elem(), max(at, Dynamic), depth)
	case t.usedUp:
		return errUsedUp
	case kind == reflect.Func && at == Option:
		return applyOption(v)
	case kind == reflect.Func, kind == reflect.Chan:
		if at == Dynamic && !isOption(v.Type()) {
			return errOneShot
		}
		return nil
	case kind == reflect.Struct:
		return w.walkFields(v, at, depth)
	}
	if kind != reflect.Array { // it is a reference, which may lead to where w has been
		here := visit{t: v.Type(), address: v.Pointer(), at: at}
		if kind == reflect.Slice {
			here.length = v.Len()
		}
		if w.seen[here] {
			return nil
		}
		w.seen[here] = true
	}
	if kind == reflect.Pointer {
		return w.walk(v.Elem(), at, depth)
	}
	for key, element := range v.Seq2() {
		if err := cmp.Or(w.walk(key, at, depth), w.walk(element, at, depth)); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) walkFields(v reflect.Value, at Place, depth int) error {
	for i := range v.NumField() {
		field, inner := v.Type().Field(i), at
		if !field.IsExported() && !field.Anonymous && (at == Foreign || at == Dynamic) {
			inner = hidden
		}
		if err := w.walk(v.Field(i), inner, depth); err != nil {
			return err
		}
	}
	return nil
}

// IsNil reports whether v is nil, or holds nothing at all.
func IsNil(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Chan, reflect.Func, reflect.Map, reflect.Slice, reflect.Interface:
		return v.IsNil()
	default:
		return !v.IsValid()
	}
}
