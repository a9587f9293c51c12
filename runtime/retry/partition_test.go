package retry_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

// callAt makes a call for a partition's value, whose attempts return result.
func callAt[T any](m *retry.Method, value T, result error) error {
	return retry.Do(context.Background(), m, func(context.Context) error { return result }, retrywrap.Partition(value))
}

// parkAt leaves an attempt for a value in flight until the test ends or finish is called.
func parkAt(t *testing.T, m *retry.Method, value string) (finish func()) {
	ctx, cancel := context.WithCancel(t.Context())
	go func() { _ = retry.Do(ctx, m, hang, retrywrap.Partition(value)) }()
	synctest.Wait()
	return func() { cancel(); synctest.Wait() }
}

func latching() *retry.CircuitBreaker {
	return retry.NewBreaker(retry.BreakerConfig{Failures: 1, Cooldown: time.Hour})
}

func TestEachValueHasItsOwnDefaultGuardAndBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := idempotent()
		for range 60 {
			_ = callAt(m, "dead", errTransient)
		}
		stopped(t, callAt(m, "dead", errTransient), retry.ErrBudget, 1)
		stopped(t, callAt(m, "flaky", errTransient), retry.ErrExhausted, 3)
		for range 30 {
			time.Sleep(100 * ms)
			_ = callAt(m, "dead", errTransient)
		}
		stopped(t, callAt(m, "dead", nil), retry.ErrBreakerOpen, 0)
		equal(t, "another value's error", callAt(m, "well", nil), nil)
	})
}

func TestDirectivesGuardsAreSharedForEachValueAndOptionsForAll(t *testing.T) {
	fail := func(_ *testing.T, m *retry.Method) { _ = callAt(m, "a", errTransient) }
	occupy := func(t *testing.T, m *retry.Method) { parkAt(t, m, "a") }
	budget := func() *retry.Budget { return retry.NewBudget(retry.BudgetConfig{Burst: 2}) }
	for name, c := range map[string]struct {
		policy retry.Policy
		option retry.Option
		spend  func(*testing.T, *retry.Method)
		reason error
		forAll bool
	}{
		"breaker":         {retry.Policy{Breaker: latching()}, retry.Option{}, fail, retry.ErrBreakerOpen, false},
		"budget":          {retry.Policy{Budget: budget()}, retry.Option{}, fail, retry.ErrBudget, false},
		"bulkhead":        {retry.Policy{Bulkhead: retry.NewBulkhead(1, 0)}, retry.Option{}, occupy, retry.ErrBulkheadFull, false},
		"rate limit":      {retry.Policy{RateLimit: retry.NewRateLimit(retry.RateLimitConfig{Count: 1, Burst: 3, Wait: -1})}, retry.Option{}, fail, retry.ErrRateLimited, false},
		"passed breaker":  {retry.Policy{}, retry.WithBreaker(latching()), fail, retry.ErrBreakerOpen, true},
		"passed budget":   {retry.Policy{}, retry.WithBudget(budget()), fail, retry.ErrBudget, true},
		"passed bulkhead": {retry.Policy{}, retry.WithBulkhead(retry.NewBulkhead(1, 0)), occupy, retry.ErrBulkheadFull, true},
	} {
		bubble(t, name, func(t *testing.T) {
			c.policy.Safety = retry.Idempotent
			policies := map[string]retry.Policy{"Get": c.policy, "Put": c.policy}
			methods := retry.NewMethods("Store", policies, noWait, c.option)
			c.spend(t, methods["Get"])
			matches(t, callAt(methods["Put"], "a", errTransient), c.reason)
			attempts := 0
			err := retry.Do(t.Context(), methods["Put"], func(context.Context) error {
				if attempts++; attempts == 1 && c.reason == retry.ErrBudget {
					return errTransient
				}
				return nil
			}, retrywrap.Partition("b"))
			equal(t, "another value is refused", errors.Is(err, c.reason), c.forAll)
		})
	}
}

func TestLongestIdleValueIsForgottenButNeverABusyOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := retry.New(retry.Policy{MaxPartitions: 3, Breaker: latching(), Bulkhead: retry.NewBulkhead(1, 0)})
		parkAt(t, m, "busy")
		_ = callAt(m, "a", errTransient)
		_ = callAt(m, "b", errTransient)
		stopped(t, callAt(m, "a", nil), retry.ErrBreakerOpen, 0)
		_ = callAt(m, "c", nil)
		stopped(t, callAt(m, "a", nil), retry.ErrBreakerOpen, 0)
		equal(t, "the forgotten value's error", callAt(m, "b", nil), nil)

		var finishes []func()
		for i := range 10 {
			finishes = append(finishes, parkAt(t, m, fmt.Sprint(i)))
		}
		stopped(t, callAt(m, "busy", nil), retry.ErrBulkheadFull, 0)
		for _, finish := range finishes {
			finish()
		}
		_, kept := m.Status()
		equal(t, "values kept", len(kept), 3)
	})
}

func TestManyValuesStayWithinMaxAtABoundedSize(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for name, p := range map[string]retry.Policy{
		"defaults": {},
		"every guard": {
			Breaker: retry.NewBreaker(retry.BreakerConfig{}), Budget: retry.NewBudget(retry.BudgetConfig{}),
			Bulkhead: retry.NewBulkhead(1000, 0), RateLimit: retry.NewRateLimit(retry.RateLimitConfig{Count: 1}),
		},
	} {
		p.MaxPartitions = 3000
		before, m := heap(), retry.New(p)
		for i := range 30_000 {
			_ = callAt(m, i, errTransient)
		}
		if each := (heap() - before) / p.MaxPartitions; each > 1750 {
			t.Errorf("%s: %d bytes for each value kept", name, each)
		} else {
			t.Logf("%s: %d bytes for each value kept", name, each)
		}
		runtime.KeepAlive(m)
	}
}

func TestKnownStringAllocatesNothing(t *testing.T) {
	m := retry.New(retry.Policy{Bulkhead: retry.NewBulkhead(1, 0), RateLimit: retry.NewRateLimit(retry.RateLimitConfig{Count: 1e9, Burst: 1e6})})
	long := strings.Repeat("host", 100)
	equal(t, "allocations", testing.AllocsPerRun(100, func() {
		if callAt(m, long, nil) != nil {
			t.Error("a call failed")
		}
	}), 0)
}

func TestValueIsShownWithoutSecretsAndCutShort(t *testing.T) {
	var got events
	m := retry.New(retry.Policy{Breaker: latching()}, got.option())
	for value, want := range map[string]string{
		"https://example.com/?key=1":    "https://example.com/?REDACTED",
		"https://example.com/?key=2":    "https://example.com/?REDACTED",
		"a" + strings.Repeat("é", 1000): "a" + strings.Repeat("é", 63) + "…",
		"a" + strings.Repeat("é", 1001): "a" + strings.Repeat("é", 63) + "…",
	} {
		stopped(t, callAt(m, value, errTransient), retry.ErrUnsafe, 1) // values that look alike are still apart
		equal(t, "Partition", got[len(got)-1].Partition, want)
	}
}

func TestGuardsThatDidNotChangeKeepTheirState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := retry.New(retry.Policy{Bulkhead: retry.NewBulkhead(1, 0)})
		for range 25 {
			time.Sleep(100 * ms)
			_ = callAt(m, "dead", errTransient)
		}
		finish := parkAt(t, m, "busy")

		m.Override(retry.WithMaxAttempts(1))
		stopped(t, callAt(m, "dead", nil), retry.ErrBreakerOpen, 0)
		stopped(t, callAt(m, "busy", nil), retry.ErrBulkheadFull, 0)

		m.Override(retry.WithBulkhead(retry.NewBulkhead(2, 0)))
		equal(t, "error under another bulkhead", callAt(m, "busy", nil), nil)
		finish()
		m.Override()
		equal(t, "error once the slot is free", callAt(m, "busy", nil), nil)
		stopped(t, callAt(m, "dead", nil), retry.ErrBreakerOpen, 0)
	})
}
