package replay

import (
	"bytes"
	"io"
	"os"
	"reflect"
	"strings"

	"github.com/retrygen/retrygen/runtime/internal/arg"
)

// A source gives each retry a reader with a position of its own.
type source interface {
	// again returns a reader of the original's type, as that was before the first attempt.
	again() (io.Reader, error)
	// finish leaves the original as the last attempt left its own.
	finish(arg.End)
}

// sourceOf returns nil if r can have no source. The need is First if a first success
// cannot do without the Replayer. declared says that attempts know the type of r.
func sourceOf(r any, declared bool) (source, arg.Need) {
	switch r := r.(type) {
	case *bytes.Reader:
		return newMemory(r)
	case *strings.Reader:
		return newMemory(r)
	case *bytes.Buffer:
		return newMemory(r)
	case *io.SectionReader:
		return newMemory(r)
	case *os.File:
		return newFile(r, declared)
	case io.Seeker:
		return nil, arg.First
	}
	if t := reflect.TypeOf(r); t == nopCloserType || t == nopCloserWriterToType {
		inner, need := sourceOf(reflect.ValueOf(r).Field(0).Interface(), false)
		if inner != nil {
			return nopCloser{inner}, need
		}
	}
	return nil, arg.Later
}

// A memory is the source for a reader whose position is all its state.
type memory[R any] struct {
	original, current *R
	was               R
}

func newMemory[R any](r *R) (source, arg.Need) {
	if r == nil {
		return nil, arg.Later
	}
	return &memory[R]{original: r, was: *r}, arg.Later
}

func (m *memory[R]) again() (io.Reader, error) {
	own := m.was
	m.current = &own
	return any(&own).(io.Reader), nil
}

// A transport may still be moving either reader on, and then either position is right.
//
//go:norace
func (m *memory[R]) finish(arg.End) {
	if m.current != nil {
		*m.original = *m.current
	}
}

var (
	nopCloserType         = reflect.TypeOf(io.NopCloser(nil))
	nopCloserWriterToType = reflect.TypeOf(io.NopCloser(new(bytes.Reader)))
)

// A nopCloser is the source for what io.NopCloser returns.
type nopCloser struct{ source }

func (n nopCloser) again() (io.Reader, error) {
	r, err := n.source.again()
	return io.NopCloser(r), err
}
