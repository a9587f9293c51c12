package retryotel_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryotel"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

func TestCallThatRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, reader := newMethod(retry.Policy{Safety: retry.Idempotent})
		run(t.Context(), m, errFlaky, retry.NotApplied(errFlaky))
		wantSeries(t, reader, "", map[string]float64{
			"retry.attempts retry.class=transient":            1,
			"retry.attempts retry.class=not-applied":          1,
			"retry.attempts retry.class=success":              1,
			"retry.repeats retry.kind=retry":                  2,
			"retry.wait.duration count":                       2,
			"retry.wait.duration sum":                         0.5,
			"retry.call.duration count retry.outcome=success": 1,
			"retry.call.duration sum retry.outcome=success":   0.5,
			"retry.breaker.state":                             0,
			"retry.budget.tokens":                             99.5, // two taken, one given back, and half a second's trickle
		})
	})
}

func TestReturnedErrorIsNoGiveUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, reader := newMethod(retry.Policy{Safety: retry.Idempotent, NoBudget: true})
		run(t.Context(), m, retry.Permanent(errors.New("no such row")))
		run(t.Context(), m, errors.New("strange"))
		wantSeries(t, reader, "", map[string]float64{
			"retry.attempts retry.class=permanent":                               1,
			"retry.attempts retry.class=unknown":                                 1,
			"retry.call.duration count error.type=permanent retry.outcome=error": 1,
			"retry.call.duration sum error.type=permanent retry.outcome=error":   0,
			"retry.call.duration count error.type=unknown retry.outcome=error":   1,
			"retry.call.duration sum error.type=unknown retry.outcome=error":     0,
			"retry.breaker.state": 0,
		})
	})
}

func TestGiveUpsAreCountedByReason(t *testing.T) {
	failing := func(ctx context.Context, m *retry.Method) { run(ctx, m, errFlaky, errFlaky, errFlaky) }
	for reason, tt := range map[string]struct {
		policy retry.Policy
		call   func(context.Context, *retry.Method)
	}{
		"exhausted":    {retry.Policy{Safety: retry.Idempotent}, failing},
		"unsafe":       {retry.Policy{}, failing},
		"deadline":     {retry.Policy{Safety: retry.Idempotent, Deadline: time.Millisecond}, failing},
		"budget":       {retry.Policy{Safety: retry.Idempotent, Budget: retry.NewBudget(retry.BudgetConfig{Burst: 1})}, failing},
		"breaker-open": {retry.Policy{Safety: retry.Idempotent, Breaker: retry.NewBreaker(retry.BreakerConfig{Failures: 1})}, failing},
		"bulkhead-full": {retry.Policy{Bulkhead: retry.NewBulkhead(1, 0)}, func(ctx context.Context, m *retry.Method) {
			_ = retry.Do(ctx, m, func(ctx context.Context) error { run(ctx, m); return nil })
		}},
		"rate-limited": {retry.Policy{Safety: retry.Idempotent, RateLimit: retry.NewRateLimit(retry.RateLimitConfig{Count: 1, Wait: -1})}, failing},
		"canceled": {retry.Policy{}, func(ctx context.Context, m *retry.Method) {
			ctx, cancel := context.WithCancelCause(ctx)
			cancel(errors.New("a cause, which is no label"))
			run(ctx, m)
		}},
	} {
		t.Run(reason, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m, reader := newMethod(tt.policy)
				tt.call(t.Context(), m)
				wantSeries(t, reader, "retry.give_ups", map[string]float64{"retry.give_ups retry.reason=" + reason: 1})
				if n := collect(t, reader)["retry.call.duration count error.type="+reason+" retry.outcome=gave-up"]; n != 1 {
					t.Errorf("%v calls gave up", n)
				}
			})
		})
	}
}

func TestBreakerIsFollowedThroughItsStates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, reader := newMethod(retry.Policy{Breaker: retry.NewBreaker(retry.BreakerConfig{Failures: 1})})
		run(t.Context(), m, errFlaky)
		wantSeries(t, reader, "retry.breaker.state", map[string]float64{"retry.breaker.state": 1})
		time.Sleep(time.Second)
		_ = retry.Do(t.Context(), m, func(context.Context) error {
			wantSeries(t, reader, "retry.breaker.state", map[string]float64{"retry.breaker.state": 2})
			return nil
		})
		wantSeries(t, reader, "retry.breaker", map[string]float64{
			"retry.breaker.state":                                     0,
			"retry.breaker.transitions retry.breaker.state=open":      1,
			"retry.breaker.transitions retry.breaker.state=half-open": 1,
			"retry.breaker.transitions retry.breaker.state=closed":    1,
		})
	})
}

func TestSheddingIsShownWhileItLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, reader := newMethod(retry.Policy{Timeout: 100 * time.Millisecond})
		var calls sync.WaitGroup
		var mu sync.Mutex
		free := time.Now()
		for range 600 { // twice what the server can do
			time.Sleep(5 * time.Millisecond)
			calls.Go(func() {
				_ = retry.Do(t.Context(), m, func(ctx context.Context) error {
					mu.Lock()
					free = time.Now().Add(max(time.Until(free), 0) + 10*time.Millisecond)
					done := time.After(time.Until(free))
					mu.Unlock()
					select {
					case <-done:
						return nil
					case <-ctx.Done():
						return ctx.Err()
					}
				})
			})
		}
		calls.Wait()
		if got := collect(t, reader); got["retry.shedding.limit"] < 1 || got["retry.give_ups retry.reason=overloaded"] < 100 {
			t.Errorf("while it sheds: %v", got)
		}
		time.Sleep(time.Minute)
		run(t.Context(), m)
		wantSeries(t, reader, "retry.shedding", map[string]float64{"retry.shedding.limit": 0, "retry.shedding.pace": 0})
	})
}

func TestPartitionsAndArgumentsAddNoSeries(t *testing.T) {
	m, reader := newMethod(retry.Policy{})
	for i := range 10 {
		_ = retry.Do(t.Context(), m, func(context.Context) error { return nil }, retrywrap.Partition(i), retrywrap.Log("id", i))
	}
	wantSeries(t, reader, "retry.attempts", map[string]float64{"retry.attempts retry.class=success": 10})
}

func TestHedgesAreCountedApartFromRetries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, reader := newMethod(retry.Policy{Safety: retry.Idempotent, Hedge: time.Second})
		runSlowly(t.Context(), m)
		wantSeries(t, reader, "retry.repeats", map[string]float64{"retry.repeats retry.kind=hedge": 1})
	})
}

func TestErrorsAndKeysAddNoSeries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, reader := newMethod(retry.Policy{Safety: retry.KeyAuto, NoBreaker: true, NoBudget: true})
		call := func(i int) {
			err := retry.Transient(fmt.Errorf("user %d", i))
			run(retry.WithIdempotencyKey(t.Context(), fmt.Sprint(i)), m, err, err, err)
		}
		call(0)
		before := len(collect(t, reader))
		for i := range 100 {
			call(i + 1)
		}
		after := collect(t, reader)
		if len(after) != before || after["retry.give_ups retry.reason=exhausted"] != 101 {
			t.Errorf("%d series after one call, and after 101: %v", before, after)
		}
	})
}

func TestNilProviderIsTheGlobalOne(t *testing.T) {
	reader := sdkmetric.NewManualReader()
	otel.SetMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)))
	run(t.Context(), retry.New(retry.Policy{Name: "Get"}, retryotel.WithTelemetry(nil)))
	wantSeries(t, reader, "retry.attempts", map[string]float64{"retry.attempts retry.class=success": 1})
}
