package retry

import (
	"time"

	"github.com/retrygen/retrygen/runtime/internal/classify"
)

// Permanent marks err as not worth retrying. The wrapper returns err itself,
// without the marker. If the marker lies under other wrapping, the error gets one more
// layer with the same text, which hides the marker from outer wrappers. Like all
// markers, it keeps nil nil.
func Permanent(err error) error { return mark(err, ClassPermanent, 0) }

// Transient marks err as a passing failure that may have taken effect.
func Transient(err error) error { return mark(err, ClassTransient, 0) }

// NotApplied marks err as a passing failure that certainly took no effect. That
// takes the server's word or a trace of the attempt: a dial error proves nothing,
// since clients retry and redirect underneath.
func NotApplied(err error) error { return mark(err, ClassNotApplied, 0) }

// After marks err as not to be retried sooner than d. It is transient unless err
// has a class of its own.
func After(err error, d time.Duration) error { return mark(err, ClassUnknown, d) }

func mark(err error, class Class, hint time.Duration) error {
	if err == nil {
		return nil
	}
	return &classify.Marker{Err: err, Class: classify.Class(class), Hint: hint}
}

// unmark removes the markers at the top of err.
func unmark(err error) error {
	for {
		m, ok := err.(*classify.Marker) //nolint:errorlint // deeper ones cannot be removed
		if !ok {
			return err
		}
		err = m.Err
	}
}

// asAnswer hides the markers and give-ups inside a permanent error from wrappers above.
func asAnswer(err error) error { return &classify.Answer{Marker: classify.Marker{Err: err}} }
