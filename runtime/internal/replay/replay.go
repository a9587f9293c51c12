// Package replay lets several attempts send one reader or request, or says why they cannot.
//
// A transport may go on reading a body after its attempt has failed. So a retry reads from a
// position of its own (a source), or the earlier attempt is cut off first (a fence), or it is
// seen to have let go (a watchedSeeker).
package replay

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/inspect"
)

var errNoSeek = errors.New("it is a reader that cannot seek; pass one that can, or write //retry:reset")

// A Snapshot is how a reader or a request was before the first attempt. It is meant to stay on
// the stack, so that a first success pays little for it.
type Snapshot struct {
	variable
	request request
}

// A variable is where attempts read the argument from.
type variable struct {
	name     string
	slot     reflect.Value
	original any
	reader   source // of the reader, or of the request's body; nil if there is none
}

// Take records the reader or [*http.Request] that pointer points to, and says when to call Add.
func (s *Snapshot) Take(name string, pointer any) (need arg.Need) {
	s.name, s.slot = name, reflect.ValueOf(pointer).Elem()
	s.original = s.slot.Interface()
	req, _ := s.original.(*http.Request)
	if req == nil {
		s.reader, need = sourceOf(s.original, s.slot.Kind() != reflect.Interface)
	} else {
		s.reader, need = sourceOf(s.request.take(req), false)
	}
	return need
}

// Add chooses the Replayer.
func (s *Snapshot) Add(l arg.List) arg.List {
	seeker, seeks := s.original.(io.ReadSeeker)
	switch {
	case inspect.IsNil(reflect.ValueOf(s.original)) || s.original == http.NoBody:
		return l
	case s.request.original != nil:
		kept := s.request
		return l.Replay(s.name, &swapper{variable: s.variable, request: &kept})
	case s.reader != nil:
		return l.Replay(s.name, &swapper{variable: s.variable})
	case seeks:
		r, cancels := newSeeker(s.slot, seeker)
		l.Cancels = l.Cancels || cancels
		return l.Replay(s.name, r)
	}
	return l.Replay(s.name, arg.Check(func() error { return errNoSeek }))
}

// A swapper lets the first attempt have the original, and puts a new value in the variable for each retry.
type swapper struct {
	arg.Check
	variable
	request *request // nil for a reader
	retry   any      // the latest new value; nil until there is one
	sent    bool     // an attempt has had the latest value
}

func (s *swapper) Start(ctx context.Context) context.Context {
	s.sent = true
	return ctx
}

func (s *swapper) Shared() bool { return s.request != nil && !hasBody(&s.request.was) }

func (s *swapper) Rewind(context.Context) error {
	if s.sent {
		next, err := s.again()
		if err != nil {
			return err
		}
		s.retry, s.sent = next, false
	}
	s.slot.Set(reflect.ValueOf(cmp.Or(s.retry, s.original))) // each time, since its struct may have been restored
	return nil
}

func (s *swapper) again() (any, error) {
	if s.request != nil {
		return s.request.again(s.reader)
	}
	return s.reader.again()
}

func (s *swapper) Finish(end arg.End) {
	if s.request != nil && end != arg.ToFallback {
		s.request.finish(cmp.Or(s.retry, s.original).(*http.Request), s.sent)
	}
	if s.reader != nil {
		s.reader.finish(end)
	}
	if s.retry != nil && end != arg.ToFallback {
		s.slot.Set(reflect.ValueOf(s.original))
	}
}
