package replay

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/inspect"
)

// twins serve a seeker that can have no stand-in, but whose state is all in its own
// fields. The first attempt gets the seeker itself, and each retry a copy of how it began.
type twins[T any] struct {
	slot     *T
	original T
	pattern  reflect.Value // which nothing reads from
	offset   int64
	sent     bool
}

func newTwins[T any](slot *T, r io.ReadSeeker, offset int64) replayer {
	pattern, ok := twinOf(reflect.ValueOf(r))
	if !ok {
		return spent{errShared(r)}
	}
	return &twins[T]{slot: slot, original: *slot, pattern: pattern, offset: offset}
}

func errShared(r any) error {
	return fmt.Errorf("the failed attempt may still be reading it, and nothing can stand in for a %T", r)
}

func (t *twins[T]) Start() { t.sent = true }

func (t *twins[T]) Rewind() error {
	if !t.sent {
		return nil
	}
	// A field may be a mere handle, such as a file descriptor. Then moving one copy moves all.
	next, probe := t.twin(), t.twin()
	from, fromErr := next.Seek(0, io.SeekCurrent)
	whence := io.SeekEnd
	if t.offset > 0 {
		whence = io.SeekStart
	}
	_, probeErr := probe.Seek(0, whence)
	if to, err := next.Seek(0, io.SeekCurrent); err != nil || fromErr != nil || probeErr != nil || from != t.offset || to != t.offset {
		return errShared(next)
	}
	*t.slot, t.sent = next.(T), false
	return nil
}

func (t *twins[T]) twin() io.Seeker {
	v, _ := twinOf(t.pattern)
	return v.Interface().(io.Seeker)
}

func (t *twins[T]) Finish(fallback bool) {
	if !fallback {
		*t.slot = t.original
	}
}

// twinOf returns a copy of v, a struct or a pointer to one, that shares nothing with it
// but bytes. It fails if v holds anything else, such as a file or a function.
func twinOf(v reflect.Value) (twin reflect.Value, ok bool) {
	if reflect.Indirect(v).Kind() != reflect.Struct {
		return v, false
	}
	twin = copyOf(reflect.Indirect(v))
	if ok = separate(twin); v.Kind() == reflect.Pointer {
		twin = twin.Addr()
	}
	return twin, ok
}

// separate gives v its own copy of each in-memory reader in it.
func separate(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			if v.Type() != reflect.TypeFor[time.Time]() && !separate(exposed(field)) {
				return false
			}
		}
		return true
	case reflect.Slice, reflect.Array:
		return v.Len() == 0 || v.Type().Elem().Kind() == reflect.Uint8
	case reflect.Pointer, reflect.Interface:
		if inspect.IsNil(reflect.ValueOf(v.Interface())) {
			return true
		}
		switch r := v.Interface().(type) {
		case *bytes.Reader:
			v.Set(reflect.ValueOf(new(*r)))
		case *strings.Reader:
			v.Set(reflect.ValueOf(new(*r)))
		case *io.SectionReader:
			v.Set(reflect.ValueOf(new(*r)))
		default:
			return false
		}
		return true
	case reflect.Chan, reflect.Func, reflect.Map, reflect.UnsafePointer:
		return v.IsNil()
	default:
		return true
	}
}
