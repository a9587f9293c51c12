package retry_test

import (
	"fmt"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

func store(opts ...retry.Option) map[string]*retry.Method {
	return retry.NewMethods("Store", map[string]retry.Policy{
		"Get": {Safety: retry.Idempotent, MaxAttempts: 2, Timeout: time.Second},
		"Len": {Safety: retry.Idempotent, Uninterruptible: true},
	}, opts...)
}

func TestMethodsOptionBeatsWrappersOptionBeatsDirective(t *testing.T) {
	for want, opts := range map[string][]retry.Option{
		"2 3": {{}},
		"5 5": {retry.WithMaxAttempts(4), retry.WithMaxAttempts(5)},
		"6 4": {retry.ForMethod("Get", retry.Option{}, retry.WithMaxAttempts(6)), retry.WithMaxAttempts(4)},
	} {
		methods := store(append(opts, noWait)...)
		get, _ := play(t.Context(), methods["Get"], errTransient)
		length, _ := play(t.Context(), methods["Len"], errTransient)
		equal(t, "attempts", fmt.Sprint(get, length), want)
	}
}

func TestZeroRemovesATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := retry.Do(t.Context(), store(retry.WithTimeout(0), retry.WithDeadline(time.Hour))["Get"], hang)
		equal(t, "Elapsed", stopped(t, err, retry.ErrDeadline, 1).Elapsed, time.Hour)
	})
}

func TestBadValuesPanicAtConstruction(t *testing.T) {
	policy := func(p retry.Policy) func() { return func() { retry.New(p) } }
	backoff := func(b retry.Backoff) func() { return func() { retry.WithBackoff(b) } }
	breaker := func(c retry.BreakerConfig) func() { return func() { retry.NewBreaker(c) } }
	for _, c := range []struct {
		build func()
		want  string
	}{
		{func() { retry.WithMaxAttempts(0) }, "WithMaxAttempts"},
		{func() { retry.WithMaxHint(0) }, "WithMaxHint"},
		{func() { retry.WithTimeout(-1) }, "WithTimeout"},
		{func() { retry.WithDeadline(-1) }, "WithDeadline"},
		{func() { retry.WithHedge(-1) }, "WithHedge"},
		{func() { retry.WithClassifier(nil) }, "WithClassifier"},
		{func() { retry.WithObserver(nil) }, "WithObserver"},
		{func() { retry.WithLogger(nil) }, "WithLogger"},
		{func() { retry.ForMethod("") }, "needs a name"},
		{func() { retry.ForMethod("Get", retry.ForMethod("Len")) }, "does not nest"},
		{func() { store(retry.ForMethod("get")) }, `Store guards no method "get"; it guards [Get Len]`},
		{func() { store(retry.ForMethod("Len", retry.WithTimeout(ms))) }, "Store.Len cannot be interrupted"},
		{func() { store(retry.ForMethod("Get", retry.WithHedge(ms))) }, "Store.Get has no hedge directive"},
		{backoff(nil), "nil Backoff"},
		{backoff(retry.Fixed{Wait: -1}), "negative"},
		{backoff(retry.Linear{Base: 2, Cap: 1}), "exceed"},
		{backoff(retry.Decorrelated{Jitter: 9}), "Jitter"},
		{backoff(retry.Exponential{Multiplier: 0.5}), "Multiplier"},
		{backoff(retry.Exponential{Multiplier: math.NaN()}), "Multiplier"},
		{breaker(retry.BreakerConfig{Rate: 80}), "Rate"},
		{breaker(retry.BreakerConfig{Cooldown: -1}), "negative"},
		{breaker(retry.BreakerConfig{Failures: 3, Min: 5}), "Failures, or"},
		{func() { retry.NewBudget(retry.BudgetConfig{Ratio: math.NaN()}) }, "Ratio"},
		{func() { retry.NewBudget(retry.BudgetConfig{Burst: -1}) }, "Burst"},
		{func() { retry.NewBulkhead(0, 0) }, "slot"},
		{func() { retry.NewBulkhead(1, -1) }, "wait"},
		{policy(retry.Policy{Safety: 9}), "Safety"},
		{policy(retry.Policy{MaxAttempts: -1}), "MaxAttempts"},
		{policy(retry.Policy{Deadline: -1}), "negative"},
		{policy(retry.Policy{Timeout: 1, Uninterruptible: true}), "uninterruptible"},
		{policy(retry.Policy{Rules: []retry.Rule{{Class: retry.ClassTransient}}}), "Rule"},
	} {
		contains(t, fmt.Sprint(panicOf(c.build)), c.want)
	}
}

func TestGuardsCanBeRemoved(t *testing.T) {
	for name, m := range map[string]*retry.Method{
		"by policy": retry.New(retry.Policy{Safety: retry.Idempotent, NoBreaker: true, NoBudget: true}, oneSecond),
		"by option": retry.New(retry.Policy{Safety: retry.Idempotent, Breaker: tripped(1)},
			oneSecond, retry.WithBreaker((*retry.CircuitBreaker)(nil)), retry.WithBudget(nil)),
	} {
		bubble(t, name, func(t *testing.T) {
			results := make(chan int)
			for range 200 {
				go func() {
					attempts, _ := play(t.Context(), m, errTransient)
					results <- attempts
				}()
			}
			for range 200 {
				equal(t, "attempts", <-results, 3)
			}
		})
	}
}
