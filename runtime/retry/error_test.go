package retry_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

func TestErrorMatchesTheContextItsCauseAndTheLastError(t *testing.T) {
	cause := errors.New("shutting down")
	for _, failure := range []error{errTransient, errPermanent, errBoom} {
		bubble(t, "cancelled", func(t *testing.T) {
			ctx, cancel := context.WithCancelCause(t.Context())
			err := retry.Do(ctx, idempotent(), func(context.Context) error { cancel(cause); return failure })
			stopped(t, err, context.Canceled, 1)
			matches(t, err, errBoom, cause)
		})
		bubble(t, "expired", func(t *testing.T) {
			ctx, cancel := context.WithTimeoutCause(t.Context(), time.Second, cause)
			defer cancel()
			err := retry.Do(ctx, idempotent(), func(ctx context.Context) error { <-ctx.Done(); return failure })
			stopped(t, err, retry.ErrDeadline, 1)
			matches(t, err, errBoom, cause, context.DeadlineExceeded)
		})
	}
}

func TestDoneContextMakesNoAttempt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	attempts, err := play(ctx, idempotent(), nil)
	equal(t, "attempts", attempts, 0)
	equal(t, "last error", stopped(t, err, context.Canceled, 0).Err, nil)
}

func TestSuccessStandsThoughTheCallerCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	equal(t, "error", retry.Do(ctx, method(retry.KeyAuto), func(context.Context) error { cancel(); return nil }), nil)
}

func TestPermanentErrorComesBackAsTheSameValue(t *testing.T) {
	for _, failure := range []error{sql.ErrNoRows, retry.Permanent(sql.ErrNoRows), retry.After(retry.Permanent(sql.ErrNoRows), ms)} {
		_, err := play(t.Context(), idempotent(), errTransient, failure)
		equal(t, "error", err, sql.ErrNoRows)
	}
}

func TestMarkersKeepNilNil(t *testing.T) {
	for _, err := range []error{retry.Permanent(nil), retry.Transient(nil), retry.NotApplied(nil), retry.After(nil, ms)} {
		equal(t, "marked nil", err, nil)
	}
}

func TestMarkerIsFoundUnderWrappingAndJoin(t *testing.T) {
	other := errors.New("other")
	for name, wrap := range map[string]func(error) error{
		"%w":     func(err error) error { return fmt.Errorf("a: %w", fmt.Errorf("b: %w", err)) },
		"two %w": func(err error) error { return fmt.Errorf("%w: %w", other, err) },
		"Join":   func(err error) error { return errors.Join(other, errors.Join(err)) },
	} {
		equal(t, name, classOf(t, retry.Policy{}, wrap(errTransient)), retry.ClassTransient)
		equal(t, name, classOf(t, retry.Policy{}, wrap(errNotApplied)), retry.ClassNotApplied)
		equal(t, name, classOf(t, retry.Policy{}, wrap(retry.Permanent(status(503)))), retry.ClassPermanent)
	}
}

func TestMarkerDoesNotEscapeToAnOuterLoop(t *testing.T) {
	unavailable := status(503)
	for _, failure := range []error{retry.Permanent(unavailable), fmt.Errorf("deep: %w", retry.Permanent(unavailable))} {
		err := retry.Do(t.Context(), idempotent(), func(ctx context.Context) error {
			attempts, err := play(ctx, idempotent(), failure)
			equal(t, "inner attempts", attempts, 1)
			equal(t, "text", err.Error(), failure.Error())
			return err
		})
		stopped(t, err, retry.ErrExhausted, 3)
		matches(t, err, unavailable)
	}
}

func TestLocalRefusalDoesNotReadAsTheServers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := play(t.Context(), idempotent(retry.WithBreaker(tripped(1))), nil)
		equal(t, "last error", stopped(t, err, retry.ErrBreakerOpen, 0).Err, nil)
		equal(t, "text", err.Error(), "Get: not attempted: circuit breaker open")
		equal(t, "MaybeApplied", retry.MaybeApplied(err), false)
	})
}

func TestErrorTextNamesMethodAttemptsReasonAndLastError(t *testing.T) {
	methods := retry.NewMethods("billing.Payments", map[string]retry.Policy{"Invoice": {Safety: retry.Idempotent}, "Refund": {}}, noWait)
	_, err := play(t.Context(), methods["Invoice"], errTransient)
	equal(t, "text", err.Error(), "billing.Payments.Invoice: stopped after 3 attempts: no attempts left: boom")
	_, err = play(t.Context(), methods["Refund"], errTransient)
	equal(t, "text", err.Error(), "billing.Payments.Refund: stopped after 1 attempt: not safe to repeat (not marked atomic or idempotent): boom")
}

func TestLastAttemptsResultComesBackWithTheError(t *testing.T) {
	n, err := retry.Call(t.Context(), idempotent(), func(ctx context.Context) (int, error) { return retry.Attempt(ctx), errTransient })
	stopped(t, err, retry.ErrExhausted, 3)
	equal(t, "result", n, 3)
}

func TestElapsedCountsFromTheFirstFailureUnlessTheMethodIsTimed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := func(context.Context) error { time.Sleep(time.Second); return errTransient }
		equal(t, "untimed", stopped(t, retry.Do(t.Context(), idempotent(), slow), retry.ErrExhausted, 3).Elapsed, 2*time.Second)
		timed := idempotent(retry.WithDeadline(time.Hour))
		equal(t, "timed", stopped(t, retry.Do(t.Context(), timed, slow), retry.ErrExhausted, 3).Elapsed, 3*time.Second)
	})
}

func TestPanicReachesTheCallerUnchangedAndIsNotRetried(t *testing.T) {
	for _, panicAt := range []int{1, 2} {
		for _, m := range []*retry.Method{idempotent(), idempotent(retry.WithTimeout(time.Hour))} {
			attempts := 0
			got := panicOf(func() {
				_ = retry.Do(t.Context(), m, func(context.Context) error {
					if attempts++; attempts == panicAt {
						panic(errTransient)
					}
					return errTransient
				})
			})
			equal[any](t, "panic", got, errTransient)
			equal(t, "attempts", attempts, panicAt)
		}
	}
}

func TestTimeoutStillLooksLikeOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		expired, cancel := context.WithTimeout(t.Context(), 0)
		defer cancel()
		slow := &url.Error{Op: "Get", Err: os.ErrDeadlineExceeded}
		fail := func(ctx context.Context, m *retry.Method, failure error) error {
			_, err := play(ctx, m, failure)
			return err
		}
		for name, err := range map[string]error{
			"the client's":     fail(t.Context(), idempotent(), slow),
			"the caller's":     fail(expired, idempotent(), nil),
			"the policy's":     retry.Do(t.Context(), idempotent(retry.WithTimeout(ms)), hang),
			"two layers":       fail(t.Context(), idempotent(), fail(t.Context(), idempotent(), slow)),
			"a marker below":   fail(t.Context(), idempotent(), &url.Error{Err: retry.Permanent(slow)}),
			"under an outside": &url.Error{Err: fail(t.Context(), idempotent(), slow)},
		} {
			var netErr net.Error
			ok := errors.As(err, &netErr)
			equal(t, name, os.IsTimeout(err) && ok && netErr.Timeout(), true)
		}
		for _, err := range []error{fail(t.Context(), idempotent(), errTransient), fail(t.Context(), idempotent(), retry.Transient(&cyclicError{}))} {
			equal(t, "another failure is a timeout", os.IsTimeout(err), false)
			_, isNet := err.(net.Error)
			equal(t, "or a net.Error", isNet, false)
		}
	})
}

func TestErrorMadeByHandMayHaveBeenAppliedUnlessItIsARefusal(t *testing.T) {
	for e, want := range map[*retry.Error]bool{
		{}:                        true,
		{Reason: retry.ErrUnsafe}: true,
		{Attempts: 1, Reason: retry.ErrUnsafe, Err: errBoom}: true,
		{Attempts: 2, Reason: retry.ErrBreakerOpen}:          true,
		{Reason: retry.ErrBreakerOpen}:                       false,
		{Reason: retry.ErrOverloaded}:                        false,
	} {
		equal(t, e.Error(), retry.MaybeApplied(e), want)
	}
}

func TestErrorMatchesASentinelThatIsMarked(t *testing.T) {
	_, err := play(t.Context(), idempotent(), retry.After(errTransient, 0))
	matches(t, err, errTransient, errBoom)
	equal(t, "matches another", errors.Is(err, errNotApplied), false)
}

func TestFailureBeforeTheDeadlineStaysInTheError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := within(time.Second, idempotent(), func(ctx context.Context) error {
			if retry.Attempt(ctx) == 1 {
				return errTransient
			}
			return hang(ctx)
		})
		matches(t, err, context.DeadlineExceeded, errBoom)
		contains(t, err.Error(), "before that: boom")
	})
}

func TestBareEOFIsRetriedUnlessTheMethodReads(t *testing.T) {
	for reads, want := range map[bool]int{false: 3, true: 1} {
		m := retry.New(retry.Policy{Safety: retry.Idempotent, Backoff: retry.Fixed{}, Reads: reads},
			retry.WithBreaker(retry.NewBreaker(retry.BreakerConfig{Failures: 1})))
		attempts, err := play(t.Context(), m, io.EOF)
		equal(t, "attempts", attempts, want)
		equal(t, "error", err, io.EOF)
	}
}
