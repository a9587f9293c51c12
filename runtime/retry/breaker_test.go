package retry_test

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

func guarded(b retry.Breaker, opts ...retry.Option) *retry.Method {
	return method(retry.Unmarked, append(opts, retry.WithBreaker(b))...)
}

// park starts a call and leaves its attempt in flight, until finish gives it an
// error to return.
func park(ctx context.Context, m *retry.Method) (finish func(error) error) {
	in, out := make(chan error, 1), make(chan error)
	go func() { out <- retry.Do(ctx, m, func(context.Context) error { return <-in }) }()
	synctest.Wait()
	return func(err error) error { in <- err; return <-out }
}

func TestDefaultBreakerOpensOnlyForALastingOutage(t *testing.T) {
	for name, c := range map[string]struct {
		gap     time.Duration
		calls   int
		fails   func(i int) bool
		opensAt int // the call after which it is open; 0 for never
	}{
		"busy outage":      {10 * ms, 1000, func(int) bool { return true }, 201},
		"quiet outage":     {time.Minute, 100, func(int) bool { return true }, 20},
		"90% failing":      {10 * ms, 1000, func(i int) bool { return i%10 != 0 }, 201},
		"75% failing":      {10 * ms, 1000, func(i int) bool { return i%4 != 0 }, 0},
		"a blip":           {ms, 3000, func(i int) bool { return i < 1000 }, 0},
		"a blip each 10 s": {10 * ms, 3000, func(i int) bool { return i%1000 < 150 }, 0},
	} {
		bubble(t, name, func(t *testing.T) {
			b := retry.NewBreaker(retry.BreakerConfig{})
			m, opensAt := guarded(b), 0
			for i := 1; i <= c.calls && opensAt == 0; i++ {
				time.Sleep(c.gap)
				_, _ = play(t.Context(), m, map[bool]error{true: errTransient}[c.fails(i)])
				if b.State() == retry.BreakerOpen {
					opensAt = i
				}
			}
			equal(t, "opens at call", opensAt, c.opensAt)
		})
	}
}

func TestPermanentErrorCountsAsHealthy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := retry.NewBreaker(retry.BreakerConfig{Failures: 2})
		for _, failure := range []error{errTransient, errPermanent, errTransient, errBoom, errTransient} {
			_, _ = play(t.Context(), guarded(b), failure)
			equal(t, "state", b.State(), retry.BreakerClosed)
		}
		_, _ = play(t.Context(), guarded(b), errNotApplied)
		equal(t, "state after two in a row", b.State(), retry.BreakerOpen)
	})
}

func TestCancellationAndBulkheadRefusalDoNotTripTheBreaker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := retry.NewBreaker(retry.BreakerConfig{Failures: 1})
		m := guarded(b, retry.WithBulkhead(retry.NewBulkhead(1, 0)))
		ctx, cancel := context.WithCancel(t.Context())
		finish := park(ctx, m)
		_, err := play(t.Context(), m, nil)
		stopped(t, err, retry.ErrBulkheadFull, 0)
		cancel()
		stopped(t, finish(errTransient), context.Canceled, 1)
		equal(t, "state", b.State(), retry.BreakerClosed)
	})
}

func TestDeadlineThatExpiresMidAttemptCountsAsAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := retry.NewBreaker(retry.BreakerConfig{Failures: 3})
		_ = retry.Do(t.Context(), guarded(b, retry.WithTimeout(ms)), hang)
		_ = retry.Do(t.Context(), guarded(b, retry.WithDeadline(ms)), hang)
		ctx, cancel := context.WithTimeout(t.Context(), ms)
		defer cancel()
		_ = retry.Do(ctx, guarded(b), hang)
		equal(t, "state", b.State(), retry.BreakerOpen)
	})
}

func TestCallStopsWithoutSleepingOnceTheBreakerOpens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := play(t.Context(), idempotent(oneSecond, retry.WithBreaker(retry.NewBreaker(retry.BreakerConfig{Failures: 1}))), errTransient)
		equal(t, "Elapsed", stopped(t, err, retry.ErrBreakerOpen, 1).Elapsed, 0)
		matches(t, err, errBoom)
	})
}

func TestLostProbeDoesNotLeaveTheBreakerHalfOpen(t *testing.T) {
	for name, c := range map[string]struct {
		probe func(context.Context) error
		wait  time.Duration
	}{
		"panic":  {func(context.Context) error { panic("probe") }, 0},
		"Goexit": {func(context.Context) error { runtime.Goexit(); return nil }, 0},
		"hang":   {hang, time.Second},
	} {
		bubble(t, name, func(t *testing.T) {
			b := tripped(1)
			time.Sleep(time.Second)
			go panicOf(func() { _ = retry.Do(t.Context(), guarded(b), c.probe) })
			synctest.Wait()
			time.Sleep(c.wait)
			_, err := play(t.Context(), guarded(b), nil)
			equal(t, "error", err, nil)
			equal(t, "state", b.State(), retry.BreakerClosed)
		})
	}
}

func TestHalfOpenAdmitsOnlyItsProbes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := tripped(3)
		m := guarded(b)
		time.Sleep(time.Second)
		var admitted atomic.Int32
		var wg sync.WaitGroup
		for range 100 {
			wg.Go(func() {
				_ = retry.Do(t.Context(), m, func(context.Context) error { admitted.Add(1); time.Sleep(ms); return nil })
			})
		}
		wg.Wait()
		equal(t, "admitted", admitted.Load(), 3)
		equal(t, "state", b.State(), retry.BreakerClosed)
	})
}

func TestLateResultFromBeforeTheTripChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := retry.NewBreaker(retry.BreakerConfig{Failures: 1})
		m := guarded(b)
		first, second, third := park(t.Context(), m), park(t.Context(), m), park(t.Context(), m)
		_, _ = play(t.Context(), m, errTransient)
		_ = first(nil)
		equal(t, "state", b.State(), retry.BreakerOpen)

		time.Sleep(time.Second)
		probe := park(t.Context(), m)
		_ = second(errPermanent)
		equal(t, "state", b.State(), retry.BreakerHalfOpen)

		_ = probe(nil)
		_ = third(errTransient)
		equal(t, "state", b.State(), retry.BreakerClosed)
	})
}

func TestObserverOfAStateChangeMayCallBackIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m *retry.Method
		var inner error
		m = guarded(retry.NewBreaker(retry.BreakerConfig{Failures: 1}), retry.WithObserver(func(ctx context.Context, e retry.Event) {
			if e.Kind == retry.EventBreaker {
				_, inner = play(ctx, m, nil)
			}
		}))
		_, _ = play(t.Context(), m, errTransient)
		stopped(t, inner, retry.ErrBreakerOpen, 0)
	})
}

func TestDefaultGuardIsEachMethodsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		down, other := store(retry.WithMaxAttempts(1)), store()
		for range 20 {
			time.Sleep(200 * ms)
			_, _ = play(t.Context(), down["Get"], errTransient)
		}
		_, err := play(t.Context(), down["Get"], nil)
		stopped(t, err, retry.ErrBreakerOpen, 0)
		_, err = play(t.Context(), down["Len"], nil)
		equal(t, "the same wrapper's Len", err, nil)
		_, err = play(t.Context(), other["Get"], nil)
		equal(t, "the other wrapper's Get", err, nil)
	})
}

// A tally is a Breaker that admits so many attempts. Its type cannot be a map key.
type tally struct {
	limit    []int
	outcomes *[]retry.Outcome
}

func (b tally) State() retry.BreakerState { return retry.BreakerClosed }

func (b tally) Allow() (func(retry.Outcome), bool) {
	return func(o retry.Outcome) { *b.outcomes = append(*b.outcomes, o) }, len(*b.outcomes) < b.limit[0]
}

func TestCustomBreakerHearsOfEachAttemptOnce(t *testing.T) {
	var outcomes []retry.Outcome
	m := idempotent(retry.WithBreaker(tally{[]int{4}, &outcomes}))
	_, _ = play(t.Context(), m, errTransient, nil)
	panicOf(func() { _ = retry.Do(t.Context(), m, func(context.Context) error { panic("attempt") }) })
	_, err := play(t.Context(), m, errTransient)
	stopped(t, err, retry.ErrBreakerOpen, 1)
	if want := []retry.Outcome{retry.OutcomeFailed, retry.OutcomeHealthy, retry.OutcomeIgnored, retry.OutcomeFailed}; !slices.Equal(outcomes, want) {
		t.Errorf("outcomes = %d, want %d", outcomes, want)
	}
}

func TestBreakerOpensForAPoolWhoseAttemptsHangLongerThanTheWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := method(retry.Unmarked, retry.WithTimeout(3*time.Second), breakers["breaker"]())
		for range 2 {
			for range 64 {
				go func() { _ = retry.Do(t.Context(), m, hang) }()
			}
			time.Sleep(3 * time.Second)
			synctest.Wait()
		}
		stopped(t, retry.Do(t.Context(), m, hang), retry.ErrBreakerOpen, 0)
	})
}
