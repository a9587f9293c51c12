// Package replay lets several attempts send one argument, or says why they cannot.
//
// A transport may go on reading a body after its attempt has failed. So a retry never
// shares a position with an earlier attempt: it gets a copy, or the earlier one reads
// through a gate that is shut first, or else the call stops.
package replay

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/inspect"
)

var errNoSeek = errors.New("it is a reader that cannot seek")

// Rewind returns the Arg for *slot, a reader or an [*http.Request] that attempts
// read from that variable.
func Rewind[T any](name string, slot *T) arg.Arg {
	value := any(*slot)
	if inspect.IsNil(reflect.ValueOf(value)) || value == http.NoBody {
		return arg.Arg{}
	}
	var r replayer = spent{errNoSeek}
	switch v := value.(type) {
	case *http.Request:
		return newRequest(name, slot, v)
	case *bytes.Reader:
		r = &snapshot[T, bytes.Reader]{slot: slot, original: v}
	case *strings.Reader:
		r = &snapshot[T, strings.Reader]{slot: slot, original: v}
	case *bytes.Buffer:
		r = &snapshot[T, bytes.Buffer]{slot: slot, original: v}
	case *io.SectionReader:
		r = &snapshot[T, io.SectionReader]{slot: slot, original: v}
	case *os.File:
		r = newFile(slot, v)
	case io.ReadSeeker:
		r = newSeeker(slot, v)
	}
	return replay(name, r)
}

// Inspect returns an Arg that stops retries if one of values holds a reader, a writer
// or a transaction.
func Inspect[T any](name string, values ...T) arg.Arg { return InspectExcept(name, values, nil) }

// InspectExcept is [Inspect] with fields to pass over, such as name+".Body".
func InspectExcept[T any](name string, values []T, except []string) arg.Arg {
	if inspect.Plain(reflect.TypeFor[T]()) {
		return arg.Arg{}
	}
	except = inspect.Below(name, except)
	var first any
	var others []any
	for _, v := range values {
		value := any(v)
		switch lookAgain, err := inspect.Before(value, except); {
		case err != nil:
			return replay(name, spent{err})
		case lookAgain && first == nil:
			first = value
		case lookAgain:
			others = append(others, value)
		}
	}
	if first == nil {
		return arg.Arg{}
	}
	return replay(name, suspects{values: append(others, first), except: except})
}

// spent is an argument that only one attempt can use.
type spent struct{ why error }

func (spent) Start()          {}
func (s spent) Rewind() error { return s.why }
func (spent) Finish(bool)     {}

// Reset returns an Arg that calls reset after each attempt that another, or the
// fallback, is to follow.
func Reset(name string, reset func() error) arg.Arg { return replay(name, &resetter{reset: reset}) }

type resetter struct {
	reset func() error
	used  bool
}

func (r *resetter) Start()      { r.used = true }
func (r *resetter) Finish(bool) {}

func (r *resetter) Rewind() error {
	if !r.used {
		return nil
	}
	r.used = false
	return r.reset()
}

// A snapshot gives each attempt a copy of a reader whose position is all its state.
// The type stays the same, so net/http still knows the length.
type snapshot[T, R any] struct {
	slot              *T
	original, current *R
}

func (s *snapshot[T, R]) Start() {
	s.current = new(*s.original)
	*s.slot = any(s.current).(T)
}

func (s *snapshot[T, R]) Rewind() error {
	s.current = nil
	return nil
}

// Finish leaves the caller's reader where the last attempt left its copy. A
// transport may still be moving that on, and then either position is right.
//
//go:norace
func (s *snapshot[T, R]) Finish(bool) {
	if s.current != nil {
		*s.original = *s.current
	}
	*s.slot = any(s.original).(T)
}

// suspects are searched for readers and writers if they are needed a second time.
type suspects struct {
	spent
	values []any
	except []string
}

func (s suspects) Rewind() (err error) {
	for _, v := range s.values {
		err = cmp.Or(err, inspect.After(v, s.except))
	}
	return err
}

type replayer interface {
	Start()
	Rewind() error
	Finish(fallback bool)
}

func replay(name string, r replayer) arg.Arg { return arg.New(arg.Consumed, name, steps{r}) }
func share(name string, r replayer) arg.Arg  { return arg.New(arg.Shared, name, steps{r}) }

// steps is the arg.Replayer for a replayer and the other methods that it may have.
type steps struct{ r replayer }

func (s steps) Start(ctx context.Context) context.Context {
	s.r.Start()
	return ctx
}

func (s steps) Caused(err error) bool {
	sink, ok := s.r.(*sink)
	if ok {
		sink.TakeBack()
	}
	return ok && sink.Answered(err)
}

func (s steps) Rewind(ctx context.Context) error {
	if r, ok := s.r.(interface{ Settle(context.Context) }); ok {
		r.Settle(ctx)
	}
	if sink, ok := s.r.(*sink); ok {
		sink.TakeBack()
	}
	return s.r.Rewind()
}

func (s steps) Finish(end arg.End) {
	if sink, ok := s.r.(*sink); ok {
		sink.TakeBack()
	}
	s.r.Finish(end == arg.ToFallback)
	if r, ok := s.r.(interface{ Release(bool) }); ok && end == arg.Returned {
		r.Release(true)
	}
}
