package retry_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

func limited(c retry.RateLimitConfig, opts ...retry.Option) *retry.Method {
	return retry.New(retry.Policy{Name: "Get", RateLimit: retry.NewRateLimit(c)}, opts...)
}

// A crowd makes calls at once, and notes when each was attempted or refused.
type crowd struct {
	start         time.Time
	calls         sync.WaitGroup
	mu            sync.Mutex
	sent, refused []time.Duration
}

func newCrowd() *crowd { return &crowd{start: time.Now()} }

func (c *crowd) note(list *[]time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*list = append(*list, time.Since(c.start))
}

// join starts n calls in order. Their attempts take a millisecond and return result.
func (c *crowd) join(ctx context.Context, m *retry.Method, n int, result error) {
	for range n {
		c.calls.Go(func() {
			err := retry.Do(ctx, m, func(context.Context) error { c.note(&c.sent); time.Sleep(ms); return result })
			if errors.Is(err, retry.ErrRateLimited) {
				c.note(&c.refused)
			}
		})
		synctest.Wait()
	}
}

func (c *crowd) String() string {
	c.calls.Wait()
	slices.Sort(c.sent)
	return fmt.Sprint("sent ", c.sent, " refused ", c.refused)
}

func TestRateLimitSpacesAttemptsAndRefusesAtOnceWhatCannotFit(t *testing.T) {
	for want, m := range map[string]*retry.Method{
		"sent [0s 1s 2s 3s] refused []":    limited(retry.RateLimitConfig{Count: 1}, retry.WithTimeout(2*ms)),
		"sent [0s 0s 0s 30s] refused []":   limited(retry.RateLimitConfig{Count: 2, Per: time.Minute, Burst: 3}),
		"sent [0s 1s 2s] refused [0s]":     limited(retry.RateLimitConfig{Count: 1, Wait: 2 * time.Second}),
		"sent [0s 1s] refused [0s 0s]":     limited(retry.RateLimitConfig{Count: 1}, retry.WithDeadline(2*time.Second)),
		"sent [0s] refused [0s 0s 0s]":     limited(retry.RateLimitConfig{Count: 1, Wait: -1}),
		"sent [0s 0s] refused [0s 0s]":     limited(retry.RateLimitConfig{Count: 1e-300, Burst: 2, Wait: time.Hour}),
		"sent [0s 0s 0s 0s] refused []":    limited(retry.RateLimitConfig{Count: 1, Per: time.Hour, Burst: 1 << 30}),
		"sent [0s 1ms 2ms 3ms] refused []": limited(retry.RateLimitConfig{Count: 1000}),
	} {
		synctest.Test(t, func(t *testing.T) {
			c := newCrowd()
			c.join(t.Context(), m, 4, nil)
			equal(t, "calls", c.String(), want)
		})
	}
}

func TestHintPausesTheRateLimitForAllAndLeavesNoBurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, c := limited(retry.RateLimitConfig{Count: 1, Burst: 2}), newCrowd()
		hurried, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		c.join(t.Context(), m, 2, retry.After(errBoom, 20*time.Second-ms))
		c.join(hurried, m, 1, nil)
		c.join(t.Context(), m, 2, nil)
		time.Sleep(5 * time.Second)
		c.join(hurried, m, 1, nil)
		c.join(t.Context(), m, 1, nil)
		equal(t, "calls", c.String(), "sent [0s 0s 20s 21s 22s] refused [1ms 5s]")
	})
}

func TestCancelledWaitersWasteNoTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, c := limited(retry.RateLimitConfig{Count: 1}), newCrowd()
		fickle, cancel := context.WithCancel(t.Context())
		for range 3 {
			c.join(t.Context(), m, 1, nil)
			c.join(fickle, m, 20, nil)
		}
		time.Sleep(500 * ms)
		cancel()
		equal(t, "calls", c.String(), "sent [0s 1s 2s] refused []")
	})
}

func TestTurnOfAnAttemptThatTheBulkheadRefusesIsGivenBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := limited(retry.RateLimitConfig{Count: 1, Burst: 2, Wait: -1}, retry.WithBulkhead(retry.NewBulkhead(1, 0)))
		finish := park(t.Context(), m)
		_, err := play(t.Context(), m, nil)
		stopped(t, err, retry.ErrBulkheadFull, 0)
		_ = finish(nil)
		_, err = play(t.Context(), m, nil)
		equal(t, "error", err, nil)
	})
}

func TestHugeHintDoesNotLockTheRateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := limited(retry.RateLimitConfig{Count: 1, Wait: -1})
		_, _ = play(t.Context(), m, retry.After(errBoom, 1<<63-1))
		time.Sleep(29 * time.Second)
		_, err := play(t.Context(), m, nil)
		stopped(t, err, retry.ErrRateLimited, 0)
		time.Sleep(24 * time.Hour)
		_, err = play(t.Context(), m, nil)
		equal(t, "error", err, nil)
	})
}

// A slowLimiter takes so long over each permit, and looks ahead as x/time's does.
type slowLimiter time.Duration

func (l slowLimiter) Wait(ctx context.Context) error {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < time.Duration(l) {
		return errBoom
	}
	time.Sleep(time.Duration(l))
	return nil
}

func TestLimitersWaitCountsAgainstTheDeadlineAndNotTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := idempotent(retry.WithLimiter(slowLimiter(time.Minute)), retry.WithTimeout(time.Second), retry.WithDeadline(150*time.Second))
		equal(t, "Elapsed", stopped(t, retry.Do(t.Context(), m, hang), retry.ErrRateLimited, 2).Elapsed, 122*time.Second)

		_, err := play(t.Context(), idempotent(retry.WithLimiter(slowLimiter(time.Minute)), retry.WithLimiter(nil), retry.WithDeadline(ms)), nil)
		equal(t, "error once it is removed", err, nil)
	})
}

func TestQueuedAttemptsMoveToGuardsThatReplaceTheirs(t *testing.T) {
	live := retry.WithControl(func([]*retry.Method) {})
	for name, p := range map[string]retry.Policy{
		"rate limit": {RateLimit: retry.NewRateLimit(retry.RateLimitConfig{Count: 1, Per: time.Hour})},
		"bulkhead":   {Bulkhead: retry.NewBulkhead(1, time.Hour)},
	} {
		bubble(t, name, func(t *testing.T) {
			m, c := retry.New(p, live), newCrowd()
			finish := park(t.Context(), m)
			c.join(t.Context(), m, 2, nil)
			time.Sleep(2500 * ms)
			m.Override(retry.WithRateLimit(nil), retry.WithBulkhead(nil))
			equal(t, "calls", c.String(), "sent [3s 3s] refused []")
			_ = finish(nil)
		})
	}
}
