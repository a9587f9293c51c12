package retryarg

import (
	"errors"
	"math"
	"reflect"
	"slices"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/inspect"
	"github.com/retrygen/retrygen/runtime/retry"
)

// Restore has *p put back as it is now, one level deep, before a retry or a fallback. It
// writes only if an attempt has changed it, so a value that is only read may be shared. The call is not hedged.
func Restore[T any](p *T) retry.Arg {
	if p == nil {
		return retry.Arg{}
	}
	was := *p
	return later(func(l arg.List) arg.List {
		kept := was // so that was can stay on the stack
		return l.Replay("", arg.Check(func() error {
			assign(reflect.ValueOf(p), reflect.ValueOf(&kept))
			return nil
		}))
	})
}

var errMap = errors.New("it is or holds a map whose length has changed")

// Map stops the call if an attempt has changed the length of m, which cannot be put back.
func Map[M ~map[K]V, K comparable, V any](name string, m M) retry.Arg {
	length := len(m)
	return later(func(l arg.List) arg.List {
		return checked(l, name, false, func() error {
			if len(m) != length {
				return errMap
			}
			return nil
		})
	})
}

// Inspect is [Restore], [Map] and [Search] for values whose types are known only at run time.
func Inspect[T any](name string, values ...T) retry.Arg {
	return retry.Arg(arg.New(arg.Later, save(name, values).add)) // with later, it would not be inlined
}

// An inspection is the snapshots of one parameter's values, but for the plain ones.
type inspection struct {
	name      string
	snapshots inspect.Few[snapshot]
}

type snapshot struct {
	value   any
	was     reflect.Value // a copy of what value points to, if that is data; or else value itself
	lengths []int         // of the maps in was
}

func save[T any](name string, values []T) (in inspection) {
	in.name = name
	for _, value := range values {
		if !inspect.IsPlain(reflect.TypeOf(value)) {
			in.snapshots.Add(snapshotOf(value))
		}
	}
	return in
}

func snapshotOf(value any) snapshot {
	was := reflect.ValueOf(value)
	if inspect.IsData(was) {
		was = clone(was).Elem()
	}
	return snapshot{value, was, appendLengths(nil, was)}
}

func (in inspection) add(l arg.List) arg.List {
	snapshots := in.snapshots.All()
	if len(snapshots) == 0 {
		return l
	}
	mutable := slices.ContainsFunc(snapshots, snapshot.isMutable)
	return checked(l, in.name, mutable, func() error { return restore(snapshots) })
}

// isMutable reports whether an attempt could change the value.
func (s snapshot) isMutable() bool {
	v := reflect.ValueOf(s.value)
	return (v.Kind() == reflect.Pointer || v.Kind() == reflect.Map) && !v.IsNil()
}

// restore puts back what an attempt has changed, and then searches the values as they were.
func restore(snapshots []snapshot) error {
	var values []any
	for _, s := range snapshots {
		if !slices.Equal(appendLengths(nil, s.was), s.lengths) {
			return errMap
		}
		if s.was.CanAddr() {
			assign(reflect.ValueOf(s.value), s.was.Addr())
		}
		values = append(values, s.value)
	}
	return inspect.Search(values, inspect.Dynamic)
}

// appendLengths appends the length of the map v, or those of the maps in the struct v.
func appendLengths(lengths []int, v reflect.Value) []int {
	switch {
	case v.Kind() == reflect.Map && !v.IsNil():
		return append(lengths, v.Len())
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			lengths = appendLengths(lengths, v.Field(i))
		}
	}
	return lengths
}

// clone returns a pointer to a copy of what pointer points to.
func clone(pointer reflect.Value) reflect.Value {
	own := reflect.New(pointer.Type().Elem())
	own.Elem().Set(pointer.Elem())
	return own
}

// assign is *to = *from, but writes nothing if they are the same, since a value that is only read may be shared.
func assign(to, from reflect.Value) {
	if !same(to.Elem(), from.Elem()) {
		to.Elem().Set(from.Elem())
	}
}

// same reports whether a and b are equal one level deep: the same numbers, and the same memory.
func same(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Struct:
		for i := range a.NumField() {
			if !same(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	case reflect.Array:
		for i := range a.Len() {
			if !same(a.Index(i), b.Index(i)) {
				return false
			}
		}
		return true
	case reflect.Interface:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		}
		return a.Elem().Type() == b.Elem().Type() && same(a.Elem(), b.Elem())
	case reflect.Slice:
		return a.Pointer() == b.Pointer() && a.Len() == b.Len()
	case reflect.Map, reflect.Func:
		return a.Pointer() == b.Pointer()
	case reflect.Float32, reflect.Float64:
		return math.Float64bits(a.Float()) == math.Float64bits(b.Float())
	}
	return a.Equal(b)
}
