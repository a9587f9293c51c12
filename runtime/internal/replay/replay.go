// Package replay lets several attempts send one reader or request, or says why they cannot.
//
// A transport may go on reading a body after its attempt has failed. So a retry reads from a
// position of its own, or the earlier attempt is cut off first, or it is seen to have let go.
package replay

import (
	"bytes"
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

var errNoSeek = errors.New("it is a reader that cannot seek; pass one that can, or write //retry:reset")

// Rewind returns the Fact for *slot, a reader or an [*http.Request] that attempts read from that variable.
func Rewind[T any](name string, slot *T) arg.Fact {
	f, value := arg.Fact{Name: name}, any(*slot)
	if inspect.IsNil(reflect.ValueOf(value)) || value == http.NoBody {
		return f
	}
	source := sourceOf(value, reflect.TypeFor[T]().Kind() != reflect.Interface)
	seeker, seeks := value.(io.ReadSeeker)
	switch {
	case source != nil:
		f.Replayer = &swapper[T]{source: source, slot: slot, original: *slot}
	case seeks:
		f.Replayer, f.Cancels = newSeeker(slot, seeker)
	default:
		f.Replayer = arg.Check(func() error { return errNoSeek })
	}
	return f
}

// A source is an argument that the first attempt gets as it is, and each retry anew.
type source interface {
	// again returns one of the same type, as the original was before the first attempt.
	again() (any, error)
	// finish leaves the original as the last attempt left its own. sent says that there was an
	// attempt since the call began or again was called.
	finish(end arg.End, sent bool)
}

// sourceOf returns nil if value can be no source. declared says that attempts know its type.
func sourceOf(value any, declared bool) source {
	switch v := value.(type) {
	case *bytes.Reader:
		return newSnapshot(v)
	case *strings.Reader:
		return newSnapshot(v)
	case *bytes.Buffer:
		return newSnapshot(v)
	case *io.SectionReader:
		return newSnapshot(v)
	case *os.File:
		return newFile(v, declared)
	case *http.Request:
		return newRequest(v)
	}
	if t := reflect.TypeOf(value); t == nopCloserType || t == nopCloserWriterToType {
		if inner := sourceOf(reflect.ValueOf(value).Field(0).Interface(), false); inner != nil {
			return nopCloser{inner}
		}
	}
	return nil
}

// A swapper puts what a source gives in the attempts' variable.
type swapper[T any] struct {
	arg.Check
	source
	slot     *T
	original T
	current  any // nil while that is the original
	sent     bool
}

func (s *swapper[T]) Start(ctx context.Context) context.Context {
	s.sent = true
	return ctx
}

func (s *swapper[T]) Shared() bool {
	r, ok := s.source.(*request)
	return ok && !hasBody(r.original)
}

func (s *swapper[T]) Rewind(context.Context) error {
	if s.sent {
		next, err := s.again()
		if err != nil {
			return err
		}
		s.current, s.sent = next, false
	}
	if s.current != nil { // also if its struct has been restored since
		*s.slot = s.current.(T)
	}
	return nil
}

func (s *swapper[T]) Finish(end arg.End) {
	s.finish(end, s.sent)
	if s.current != nil && end != arg.ToFallback {
		*s.slot = s.original
	}
}

// A snapshot is the source for a reader whose position is all its state.
type snapshot[R any] struct {
	original, current *R
	was               R
}

func newSnapshot[R any](r *R) source { return &snapshot[R]{original: r, was: *r} }

func (s *snapshot[R]) again() (any, error) {
	own := s.was
	s.current = &own
	return s.current, nil
}

// A transport may still be moving either reader on, and then either position is right.
//
//go:norace
func (s *snapshot[R]) finish(arg.End, bool) {
	if s.current != nil {
		*s.original = *s.current
	}
}

var (
	nopCloserType         = reflect.TypeOf(io.NopCloser(nil))
	nopCloserWriterToType = reflect.TypeOf(io.NopCloser(new(bytes.Reader)))
)

// A nopCloser is the source for what io.NopCloser returns.
type nopCloser struct{ source }

func (n nopCloser) again() (any, error) {
	r, err := n.source.again()
	reader, _ := r.(io.Reader)
	return io.NopCloser(reader), err
}
