package classify

import (
	"fmt"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/hold"
)

// A Marker is what the program itself says of an error.
type Marker struct {
	Err   error
	Class Class // Unknown if it only names a wait
	Hint  time.Duration
}

func (m *Marker) Error() string { return fmt.Sprint(m.Err) }
func (m *Marker) Unwrap() error { return m.Err }

// Timeout keeps the answer of a url.Error, which asks only the error right below it.
func (m *Marker) Timeout() bool { return Of(m.Err, nil).Timeout }

// An Answer wraps a permanent error that has a marker or a give-up deep inside, where it
// cannot be removed. Those spoke of an inner step, so an outer wrapper takes no class from
// the marker, and retry.MaybeApplied does not trust the give-up.
type Answer struct{ Marker }

// Forbid wraps an error that the server asked not to have retried.
func Forbid(err error) error { return &final{Marker{Err: err}} }

type final struct{ Marker }

// A Response is the error of an attempt whose result has a failing HTTP status. The caller
// gets that result, never this error.
type Response struct {
	Verdict
	Status int
	Tries  int // as in a Report
	Text   string
	Err    error // what the attempt returned beside the result, such as a failure to decode it

	Body        hold.Result // how to drain and close it; zero unless it is unread
	ForbidRetry func()      // tells wrappers above that the response has been retried
}

func (r *Response) Error() string { return r.Text }

// StatusCode lets directives and classifiers tell one status from another.
func (r *Response) StatusCode() int { return r.Status }
