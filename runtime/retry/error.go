package retry

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/classify"
	"github.com/retrygen/retrygen/runtime/internal/guard"
	"github.com/retrygen/retrygen/runtime/internal/keys"
)

// The reasons for which a wrapper stops, besides the context's own error.
var (
	ErrExhausted    = errors.New("no attempts left")
	ErrDeadline     = errors.New("out of time")
	ErrBudget       = guard.ErrBudget
	ErrUnsafe       = errors.New("not safe to repeat")
	ErrBreakerOpen  = guard.ErrBreakerOpen
	ErrOverloaded   = guard.ErrOverloaded // it matches ErrBreakerOpen too
	ErrBulkheadFull = guard.ErrBulkheadFull
	ErrRateLimited  = guard.ErrRateLimited
)

// ErrAgain is what an attempt returns, unwrapped and beside a result, to have the
// call try for a better one. It counts as transient, but not against the breaker.
// When retries run out, the caller gets the last result and a nil error.
var ErrAgain = errors.New("the result asks for another attempt")

// An Error is every failure of a call but a permanent one. [errors.Is] and
// [errors.As] match its last error and its reason. If time ran out, they also match the context's error
// and cause, and the failure before. Calls may share one Error, so treat it as read-only.
type Error struct {
	Method   string // such as "billing.Payments.Charge"
	Attempts int    // 0 if the call was refused outright

	// Elapsed runs from the start of the call if the method has a time limit, a
	// hedge, a decider or an observer. Otherwise it runs from the first failure,
	// because a call that succeeds does not read the clock.
	Elapsed time.Duration

	Reason error // one of this package's Err values, or context.Canceled
	Err    error // what the last attempt returned; nil if there was none

	// Interrupted says that the context or the deadline ended the call, unlike a wait
	// that would not have fitted.
	Interrupted bool

	detail    string  // more about Reason, for people
	marked    error   // Err with any markers that it had
	earlier   error   // the last real failure, if time ran out in a retry
	causes    []error // the context's error and cause
	hint      time.Duration
	class     Class // of Err
	unapplied bool  // it is certain that no attempt took effect
	throttled bool
	refused   bool       // by a guard or the budget
	final     bool       // wrappers above must not retry
	fallback  *Method    // the method that should fall back, if any
	keys      *keys.Keys // of the call, for its fallback
}

func halt(reason error, detail string) *Error { return &Error{Reason: reason, detail: detail} }

// refusal returns the stop of a call whose attempt a guard has refused.
func refusal(reason error) *Error {
	e := &Error{Reason: reason, refused: true, final: true}
	if reason == guard.ErrSingledOut { //nolint:errorlint // returned bare
		e.Reason, e.detail = ErrOverloaded, reason.Error()
	}
	if own, ok := reason.(*guard.LimiterError); ok { //nolint:errorlint // returned bare
		e.Reason, e.detail, e.causes = ErrRateLimited, own.Error(), []error{own.Cause}
	}
	return e
}

// Error says which method stopped, after how many attempts, and why.
func (e *Error) Error() string {
	var b strings.Builder
	if e.Method != "" {
		b.WriteString(e.Method + ": ")
	}
	switch e.Attempts {
	case 0:
		b.WriteString("not attempted")
	case 1:
		b.WriteString("stopped after 1 attempt")
	default:
		fmt.Fprintf(&b, "stopped after %d attempts", e.Attempts)
	}
	b.WriteString(": " + e.why())
	if e.Err != nil {
		fmt.Fprintf(&b, ": %v", e.Err)
	}
	if e.earlier != nil {
		fmt.Fprintf(&b, "; before that: %v", e.earlier)
	}
	return b.String()
}

func (e *Error) why() string {
	if e.detail == "" {
		return fmt.Sprint(e.Reason)
	}
	return fmt.Sprintf("%v (%s)", e.Reason, e.detail)
}

// Unwrap returns the last error, the reason, and the context's error and cause.
func (e *Error) Unwrap() []error {
	all := make([]error, 0, 2+len(e.causes))
	for _, err := range [...]error{e.Err, e.Reason, e.earlier} {
		if err != nil {
			all = append(all, err)
		}
	}
	return append(all, e.causes...)
}

// Is matches the last error as the attempt returned it, which may be a sentinel with
// a marker on it. Err is that error without the marker.
func (e *Error) Is(target error) bool {
	for m, ok := e.marked.(*classify.Marker); ok; m, ok = m.Err.(*classify.Marker) {
		if target == error(m) {
			return true
		}
	}
	return false
}

// Timeout reports whether the call or its last attempt ran out of time, as
// [os.IsTimeout] and net/http ask.
func (e *Error) Timeout() bool { return classify.Of(errors.Join(e.Unwrap()...), nil).Timeout }

// MaybeApplied reports whether the call that returned err may have taken effect.
// It is false only when the call was never attempted, or when the method is
// atomic and every attempt is known not to have been applied. It is true for nil
// and for permanent errors.
func MaybeApplied(err error) bool {
	return classify.Of(err, nil).Malformed || maybeApplied(err)
}

func maybeApplied(err error) bool {
	switch e := err.(type) { //nolint:errorlint // the outermost word counts
	case *Error:
		return !e.unapplied && (e.Attempts > 0 || e.Err != nil || !isRefusal(e.Reason)) // a test may have made it
	case *classify.Answer:
		return true
	case interface{ Unwrap() error }:
		return maybeApplied(e.Unwrap())
	case interface{ Unwrap() []error }:
		branches := e.Unwrap()
		for _, branch := range branches {
			if maybeApplied(branch) {
				return true
			}
		}
		return len(branches) == 0
	}
	return true
}

func isRefusal(reason error) bool {
	return errors.Is(reason, ErrBreakerOpen) || errors.Is(reason, ErrBulkheadFull) || errors.Is(reason, ErrRateLimited)
}

// present returns a give-up in the form that the method's callers expect.
func (s *settings) present(e *Error) error {
	var err error
	_, isResponse := e.Err.(*classify.Response) //nolint:errorlint // only the attempt's own counts
	switch {
	case s.errorMap != nil:
		err = s.errorMap(e)
	case s.LastError && e.Interrupted:
		err = e.causes[0]
	case s.LastError && !isResponse && e.Err != ErrAgain: //nolint:errorlint // likewise
		err = e.Err
	}
	switch {
	case err == nil: // a give-up never becomes a success
		return e
	case MaybeApplied(e) && !MaybeApplied(err): // that is an inner call's, and speaks of one attempt
		return asAnswer(err)
	}
	return err
}
