package retryredis_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryredis"
)

func TestABusyProcessGetsTheWholeRateInFewRoundTrips(t *testing.T) {
	for _, rate := range []int{200, 5000} {
		for _, callers := range []int{1, 50} {
			for _, delay := range []time.Duration{0, time.Millisecond, 10 * time.Millisecond} {
				withCanned(t, delay, func(t *testing.T, c *canned) {
					rdb := &booking{canned: c}
					m := method(retry.Policy{RateLimit: perSecond(float64(rate)), NoBreaker: true}, retryredis.Share(rdb, "shop"))
					var calls sync.WaitGroup
					took := timed(func() {
						for range callers {
							calls.Go(func() { admitted(m, 5*rate/callers) })
						}
						calls.Wait()
					})
					if trips := rdb.asked.Load(); took < 4950*time.Millisecond || took > 5500*time.Millisecond || trips > 300 {
						t.Errorf("%d callers at %d/s, with answers after %v: 5 s of turns took %v and %d round trips",
							callers, rate, delay, took, trips)
					}
				})
			}
		}
	}
}

func TestAPauseRefusesTheWaitingCallsThatItMakesLate(t *testing.T) {
	withCanned(t, 0, func(t *testing.T, c *canned) {
		m := method(retry.Policy{RateLimit: perSecond(1), MaxAttempts: 1, NoBreaker: true}, retryredis.Share(&booking{canned: c}, "shop"))
		start := time.Now()
		var calls sync.WaitGroup
		defer calls.Wait()
		wait := func(deadline, want time.Duration, reason error) {
			ctx, cancel := context.WithTimeout(t.Context(), deadline)
			calls.Go(func() {
				defer cancel()
				err := retry.Do(ctx, m, func(context.Context) error { return nil })
				if !errors.Is(err, reason) || time.Since(start) != want {
					t.Errorf("got %v after %v, want %v after %v", err, time.Since(start), reason, want)
				}
			})
			synctest.Wait()
		}
		_ = retry.Do(t.Context(), m, func(context.Context) error {
			wait(time.Minute, 10*time.Second, nil)
			wait(5*time.Second, 0, retry.ErrRateLimited)
			wait(time.Minute, 11*time.Second, nil)
			return retry.After(errDown, 10*time.Second)
		})
	})
}
