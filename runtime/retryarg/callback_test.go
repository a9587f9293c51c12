package retryarg_test

import (
	"context"
	"errors"
	"io"
	"testing"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryarg"
)

func TestFailedAttemptCannotCallBackDuringTheRetry(t *testing.T) {
	var watch retryarg.Callback
	var given []*retryarg.Calls
	err := retry.Do(t.Context(), method, func(context.Context) error {
		given = append(given, watch.Calls())
		return io.ErrUnexpectedEOF
	}, watch.Arg("fn", true))
	if !errors.Is(err, retry.ErrExhausted) || given[0].Begin() || !given[1].Begin() {
		t.Errorf("got %v; want only the last attempt to reach the callback", err)
	}
}

// This one needs the race detector.
func TestValueThatIsOnlyReadIsNotWritten(t *testing.T) {
	shared := &struct {
		Names []string
		Hook  func()
	}{[]string{"a"}, func() {}}
	done := make(chan error)
	for range 2 {
		go func() {
			done <- retry.Do(t.Context(), method, func(context.Context) error { return io.ErrUnexpectedEOF }, retryarg.Restore(shared))
		}()
	}
	if err := errors.Join(<-done, <-done); !errors.Is(err, retry.ErrExhausted) {
		t.Error(err)
	}
}
