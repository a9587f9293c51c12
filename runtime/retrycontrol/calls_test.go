package retrycontrol_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrycontrol"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

func TestPrecedence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := retrycontrol.New()
		s := service(retry.NewMethods("shop.Payments", map[string]retry.Policy{"Get": {Safety: retry.Idempotent, MaxAttempts: 2}, "Send": {}},
			c.Option(), retry.ForMethod("Get", retry.WithMaxAttempts(4))))
		with := func(n int) int {
			attempts, _ := s.call(retry.WithOptions(t.Context(), retry.WithMaxAttempts(n)), "Get", errDown)
			return attempts
		}
		set(t, c, "max-attempts 6; breaker off")
		equal(t, [...]int{s.attempts(t, "Get"), with(3), with(9), with(retry.Unlimited), s.attempts(t, "Send")}, [...]int{6, 3, 6, 6, 1})
		set(t, c, "breaker off")
		equal(t, [...]int{s.attempts(t, "Get"), with(9)}, [...]int{4, 9})
	})
}

func TestTheLaterControlCounts(t *testing.T) {
	first, second := retrycontrol.New(), retrycontrol.New()
	s := service{"Get": retry.New(retry.Policy{Name: "Get", Safety: retry.Idempotent}, first.Option(), second.Option(), second.Option())}
	defer runtime.KeepAlive(s)
	set(t, second, "max-attempts 1")
	set(t, first, "timeout 1s")
	equal(t, s.attempts(t, "Get"), 1)
	equal(t, len(first.Snapshot().Methods), 0)
	equal(t, len(second.Snapshot().Methods), 1)
}

func TestALiveTimeoutBoundsAttempts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := retrycontrol.New()
		s := newService(c, "shop.Payments")
		set(t, c, "timeout 2s; backoff fixed 1s jitter=none")
		start := time.Now()
		is(t, retry.Do(t.Context(), s["Get"], func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }), retry.ErrExhausted)
		equal(t, time.Since(start), 8*time.Second)
	})
}

func TestTheKillSwitchStopsWaitingWorkers(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		err  error
	}{
		"in a backoff":            {"backoff fixed 1h", errDown},
		"in a server's hint":      {"", retry.After(errDown, time.Hour)},
		"at an open breaker":      {"breaker failures=1 cooldown=1h", errDown},
		"at a spent budget":       {"budget burst=1; backoff fixed 0s; breaker off", errDown},
		"in a rate limit's queue": {"rate-limit 1/h", errDown},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				control := retrycontrol.New()
				s := newService(control, "jobs.Queue", retry.Policy{Name: "Run", Safety: retry.Idempotent, MaxAttempts: retry.Unlimited})
				set(t, control, c.text)
				var attempts atomic.Int64
				done := make(chan error)
				go func() {
					done <- retry.Do(t.Context(), s["Run"], func(context.Context) error { attempts.Add(1); return c.err })
				}()
				time.Sleep(time.Minute + time.Millisecond)
				synctest.Wait()

				before, start := attempts.Load(), time.Now()
				set(t, control, c.text+"; max-attempts 1")
				is(t, <-done, errors.Unwrap(errDown))
				equal(t, attempts.Load(), before)
				if waited := time.Since(start); waited > 2*time.Second {
					t.Errorf("it stopped after %v", waited)
				}
			})
		})
	}
}

func TestQueuedCallsLeaveAGuardThatIsRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := retrycontrol.New()
		s := newService(c, "shop.Payments")
		defer runtime.KeepAlive(s)
		set(t, c, "rate-limit 1/h")
		var callers sync.WaitGroup
		for range 10 {
			callers.Go(func() { is(t, s.refusal(t, "Send"), nil) })
		}
		synctest.Wait()
		equal(t, find(t, c, "shop.Payments.Send").Guards.Waiting, 9)
		start := time.Now()
		set(t, c, "")
		callers.Wait()
		equal(t, time.Since(start) <= 2*time.Second, true)
		equal(t, find(t, c, "shop.Payments.Send").Total.Succeeded, 10)
	})
}

func TestHedges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := retrycontrol.New()
		s := newService(c, "shop.Payments", retry.Policy{Name: "Get", Safety: retry.Idempotent, Hedge: time.Minute})
		defer runtime.KeepAlive(s)
		for text, want := range map[string]int64{"": 0, "hedge 1s": 2, "hedge 1s; max-attempts 1": 0, "hedge off": 0} {
			set(t, c, text)
			before := find(t, c, "shop.Payments.Get").Total.Hedges
			_, err := retry.Hedge(t.Context(), s["Get"], func(ctx context.Context) (int, error) {
				select {
				case <-ctx.Done():
				case <-time.After(10 * time.Second):
				}
				return 0, nil
			})
			is(t, err, nil)
			equal(t, find(t, c, "shop.Payments.Get").Total.Hedges-before, want)
		}
	})
}

func TestBreakerOpenHoldsWorkersUntilItIsRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := retrycontrol.New()
		s := newService(c, "jobs.Queue", retry.Policy{Name: "Run", Safety: retry.Idempotent, MaxAttempts: retry.Unlimited})
		var attempts atomic.Int64
		done := make(chan error)
		go func() {
			done <- retry.Do(t.Context(), s["Run"], func(context.Context) error {
				if attempts.Add(1) == 1 {
					return retry.After(errDown, time.Minute)
				}
				return nil
			})
		}()
		synctest.Wait()
		set(t, c, "breaker open")
		time.Sleep(time.Hour)
		equal(t, attempts.Load(), 1)
		set(t, c, "")
		is(t, <-done, nil)
	})
}

func TestAControlledSuccessAllocatesNothing(t *testing.T) {
	c := retrycontrol.New()
	s := newService(c, "shop.Payments")
	defer runtime.KeepAlive(s)
	for _, text := range []string{"", "max-attempts 1; breaker failures=3; bulkhead 10"} {
		set(t, c, text)
		equal(t, testing.AllocsPerRun(100, func() { _ = retry.Do(t.Context(), s["Get"], succeed) }), 0)
		equal(t, testing.AllocsPerRun(100, func() {
			_ = retry.Do(t.Context(), s["List"], succeed, retrywrap.Partition("eu"))
		}), 0)
	}
	equal(t, find(t, c, "shop.Payments.List").Total.Succeeded, 202)
}

func succeed(context.Context) error { return nil }

func BenchmarkSuccess(b *testing.B) {
	for name, option := range map[string]retry.Option{"plain": {}, "controlled": retrycontrol.New().Option()} {
		m := retry.New(retry.Policy{Name: "Get", Safety: retry.Idempotent}, option)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_ = retry.Do(context.Background(), m, succeed)
			}
		})
	}
}
