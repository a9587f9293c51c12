package retrywrap

import (
	"errors"
	"io"

	"github.com/retrygen/retrygen/runtime/internal/classify"
)

// errEnd says that a stream has failed after all that was asked for had come.
var errEnd = errors.New("the stream is complete")

func isEOF(err error) bool { return err == io.EOF } //nolint:errorlint // a stream ends with the bare value

// hideEOF returns err, changed so that it does not match io.EOF. net/http reports a
// server that hangs up that way, and a reader's caller would take it for the end.
func hideEOF(err error) error {
	if err == nil || classify.Of(err, nil).Malformed || !errors.Is(err, io.EOF) {
		return err
	}
	return &cutShortError{err}
}

// A cutShortError matches what its error does, but io.ErrUnexpectedEOF in place of io.EOF.
type cutShortError struct{ err error }

func (e *cutShortError) Error() string      { return e.err.Error() }
func (e *cutShortError) As(target any) bool { return errors.As(e.err, target) }

func (e *cutShortError) Is(target error) bool {
	return target == io.ErrUnexpectedEOF || !isEOF(target) && errors.Is(e.err, target)
}

// OrigErr lets the built-in classes, which do not ask Is, judge the error.
func (e *cutShortError) OrigErr() error { return e.err }
