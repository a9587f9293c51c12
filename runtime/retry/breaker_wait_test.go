package retry_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

// breakers are the ways to have one that opens by the usual rule.
var breakers = map[string]func() retry.Option{
	"default guard": func() retry.Option { return retry.Option{} },
	"breaker":       func() retry.Option { return retry.WithBreaker(retry.NewBreaker(retry.BreakerConfig{})) },
}

func TestIdlenessDoesNotTurnABlipIntoAnOutage(t *testing.T) {
	for name, option := range breakers {
		bubble(t, name, func(t *testing.T) {
			m := method(retry.Unmarked, option())
			for range 3 {
				_, _ = play(t.Context(), m, errTransient)
				time.Sleep(5 * time.Hour)
			}
			for range 500 {
				time.Sleep(ms)
				_, _ = play(t.Context(), m, errTransient)
			}
			_, err := play(t.Context(), m, nil)
			equal(t, "error", err, nil)
		})
	}
}

func TestPoolThatHangsOnItsClientsOwnTimeoutOpensTheBreaker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := method(retry.Unmarked, breakers["breaker"]())
		for range 2 {
			time.Sleep(time.Minute)
			var pool sync.WaitGroup
			for range 64 {
				pool.Go(func() {
					_ = retry.Do(t.Context(), m, func(context.Context) error { time.Sleep(10 * time.Second); return errTransient })
				})
			}
			pool.Wait()
		}
		_, err := play(t.Context(), m, nil)
		stopped(t, err, retry.ErrBreakerOpen, 0)
	})
}

// A turnstile is a limiter that lets one attempt through each second.
type turnstile chan struct{}

func (l turnstile) Wait(context.Context) error {
	l <- struct{}{}
	time.Sleep(time.Second)
	<-l
	return nil
}

func TestAttemptsThatWaitedDoNotPassABreakerThatOpenedMeanwhile(t *testing.T) {
	for name, c := range map[string]struct {
		make func(retry.Option) *retry.Method
		took time.Duration
	}{
		"bulkhead": {func(b retry.Option) *retry.Method { return oneSlot(time.Hour, b) }, ms},
		"bulkhead, while the failure is judged": {func(b retry.Option) *retry.Method {
			slow := retry.WithClassifier(func(error) retry.Class { time.Sleep(ms); return retry.ClassTransient })
			return oneSlot(time.Hour, b, slow)
		}, 2 * ms},
		"rate limit": {func(b retry.Option) *retry.Method {
			return retry.New(retry.Policy{RateLimit: retry.NewRateLimit(retry.RateLimitConfig{Count: 1})}, b)
		}, time.Second},
		"limiter": {func(b retry.Option) *retry.Method { return idempotent(b, retry.WithLimiter(make(turnstile, 1))) }, 50 * time.Second},
	} {
		bubble(t, name, func(t *testing.T) {
			m, start := c.make(retry.WithBreaker(retry.NewBreaker(retry.BreakerConfig{Failures: 1, Cooldown: time.Hour}))), time.Now()
			var attempts atomic.Int32
			var calls sync.WaitGroup
			for range 50 {
				calls.Go(func() {
					_ = retry.Do(t.Context(), m, func(context.Context) error { attempts.Add(1); time.Sleep(ms); return status(503) })
				})
			}
			calls.Wait()
			equal(t, "attempts", attempts.Load(), 1)

			_, err := play(t.Context(), m, nil)
			stopped(t, err, retry.ErrBreakerOpen, 0)
			equal(t, "time taken, with one call after the opening", time.Since(start), c.took)
		})
	}
}

func TestGuardsWorkInAndOutOfBubbles(t *testing.T) {
	var m *retry.Method
	build := func(*testing.T) {
		m = retry.New(retry.Policy{
			Safety: retry.Idempotent, MaxAttempts: 2, Backoff: retry.Fixed{},
			Breaker:   retry.NewBreaker(retry.BreakerConfig{Failures: 2, Cooldown: time.Hour}),
			Budget:    retry.NewBudget(retry.BudgetConfig{Burst: 1}),
			Bulkhead:  retry.NewBulkhead(1, time.Hour),
			RateLimit: retry.NewRateLimit(retry.RateLimitConfig{Count: 1, Per: time.Hour, Burst: 3, Wait: -1}),
		})
	}
	// Each use leaves the breaker open, and the budget and the rate limit spent.
	use := func(t *testing.T) {
		_, err := play(context.Background(), m, nil)
		equal(t, "error", err, nil)
		_, err = play(context.Background(), m, errTransient)
		stopped(t, err, retry.ErrExhausted, 2)
	}
	synctest.Test(t, build)
	use(t)
	synctest.Test(t, func(t *testing.T) { time.Sleep(time.Minute); use(t) })
	synctest.Test(t, use) // a minute earlier
	use(t)

	build(t)
	synctest.Test(t, func(t *testing.T) { // a wait for a slot lets the bubble's clock run
		finish := park(t.Context(), m)
		_, err := play(t.Context(), m, nil)
		stopped(t, err, retry.ErrBulkheadFull, 0)
		equal(t, "error", finish(nil), nil)
	})
}
