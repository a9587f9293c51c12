package partition

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"reflect"
)

// A Key tells values apart. Named types do not matter to it.
type Key struct {
	Text string
	bits [16]byte
	size uint8 // of bits in use; 0 for text
}

// Digest returns 24 hex digits that stand for k in every process. They go into stored
// keys, so they must never change.
func (k Key) Digest() string {
	sum := sha256.Sum256(append(append([]byte{k.size}, k.bits[:k.size]...), k.Text...))
	return hex.EncodeToString(sum[:12])
}

// A Value is an argument. The zero Value stands for nil.
type Value struct {
	Key
	original any // nil if Text is all there is to show
}

// Of returns the value of v, or of what it points to. What is not a string, an
// integer, a bool or a few bytes is printed at once.
func Of(v any) (value Value) {
	r := reflect.Indirect(reflect.ValueOf(v))
	switch {
	case !r.IsValid():
		return value
	case r.Kind() == reflect.String:
		value.Text = r.String()
	case r.CanInt():
		value.setNumber(uint64(r.Int()))
	case r.CanUint():
		value.setNumber(r.Uint())
	case r.Kind() == reflect.Bool && r.Bool():
		value.setNumber(1)
	case r.Kind() == reflect.Bool:
		value.setNumber(0)
	case isBytes(r) && r.Len() <= len(value.bits):
		value.size = uint8(r.Len())
		for i := range r.Len() {
			value.bits[i] = byte(r.Index(i).Uint())
		}
	default:
		return Value{Key: Key{Text: text(v, r)}}
	}
	value.original = v
	return value
}

// KeyText returns the idempotency key that v stands for, or "" if v is not set. It must never change.
func KeyText(v any) string {
	r := reflect.Indirect(reflect.ValueOf(v))
	_, isStringer := v.(fmt.Stringer)
	switch {
	case !r.IsValid() || r.IsZero() || r.Kind() == reflect.Slice && r.Len() == 0:
	case r.Kind() == reflect.String: // a String method might redact it
		return r.String()
	case r.CanInt():
		return fmt.Sprint(r.Int())
	case r.CanUint():
		return fmt.Sprint(r.Uint())
	case isStringer || isBytes(r):
		return text(v, r)
	}
	return ""
}

// text goes into stored keys, so it must never change.
func text(v any, target reflect.Value) string {
	if _, ok := v.(fmt.Stringer); ok {
		return fmt.Sprint(v)
	}
	if isBytes(target) {
		return fmt.Sprintf("%x", target)
	}
	return fmt.Sprint(target)
}

func (k *Key) setNumber(n uint64) {
	k.size = 8
	binary.LittleEndian.PutUint64(k.bits[:], n)
}

func isBytes(v reflect.Value) bool {
	return (v.Kind() == reflect.Array || v.Kind() == reflect.Slice) && v.Type().Elem().Kind() == reflect.Uint8
}

// Shown returns v or what it points to, as it is to be printed: with all its methods, since
// String or LogValue may hide a secret, and otherwise with bytes in hex.
func Shown(v any) any {
	r := reflect.Indirect(reflect.ValueOf(v))
	if !r.IsValid() {
		return ""
	}
	p := reflect.New(r.Type())
	switch {
	case p.NumMethod() > r.NumMethod() && !r.CanAddr():
		p.Elem().Set(r)
		return p.Interface()
	case p.NumMethod() > r.NumMethod():
		return v
	case isBytes(r) && r.NumMethod() == 0:
		return fmt.Sprintf("%x", r)
	}
	return r.Interface()
}

// String returns the value as package fmt prints it.
func (v Value) String() string {
	if v.original == nil {
		return v.Text
	}
	return fmt.Sprint(Shown(v.original))
}
