package generator

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/runtime/retry"
)

func printed(settings directive.Settings, name string) string {
	list := settings.List(true)
	return list[slices.IndexFunc(list, func(s directive.Setting) bool { return s.Name == name })].Value
}

func TestExplainedBackoffsAreTheRuntimes(t *testing.T) {
	for kind, backoff := range map[string]retry.Backoff{
		"exponential": retry.Exponential{}, "linear": retry.Linear{}, "decorrelated": retry.Decorrelated{},
	} {
		explained := model.Policy{Safety: model.Idempotent}
		explained.Backoff = directive.Backoff{Kind: kind}.WithDefaults()
		var before float64
		var longest time.Duration
		for n := 1; n < 60; n++ {
			previous := longest
			longest = 0
			for range 3000 {
				longest = max(longest, backoff.Delay(n, previous))
			}
			explained.MaxAttempts = n + 1
			bound := explained.LongestWaits(0) - before
			before += bound
			if float64(longest) > bound || float64(longest) < 0.9*bound {
				t.Fatalf("%s: retry %d waits up to %v, but -explain says %v", kind, n, longest, time.Duration(bound))
			}
		}
	}
}

func TestExplainedDefaultsAreTheRuntimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fail := func(m *retry.Method, err error) *retry.Error {
			var stopped *retry.Error
			errors.As(retry.Do(t.Context(), m, func(context.Context) error { return err }), &stopped)
			return stopped
		}
		flaky := retry.Transient(errors.New("flaky"))
		maxHint := directive.Backoff{}.WithDefaults().MaxHint
		m := retry.New(retry.Policy{Safety: retry.Idempotent})
		if got := fail(m, retry.After(flaky, maxHint)).Attempts; got != (&model.Policy{Safety: model.Idempotent}).Attempts() {
			t.Errorf("a call makes %d attempts", got)
		}
		if got := fail(m, retry.After(flaky, maxHint+1)).Attempts; got != 1 {
			t.Errorf("a hint above %v is obeyed", maxHint)
		}

		budget := retry.NewBudget(retry.BudgetConfig{})
		m = retry.New(retry.Policy{Safety: retry.Idempotent, Budget: budget, Backoff: retry.Fixed{}})
		burst := budget.Tokens()
		_ = fail(m, flaky)
		spent := budget.Tokens()
		_ = fail(m, nil)
		got := fmt.Sprintf("ratio=%.0f%% burst=%v", 100*(budget.Tokens()-spent), burst)
		if want := printed(directive.Settings{}, "budget"); got != want {
			t.Errorf("the budget has %s, but -explain says %s", got, want)
		}
	})
}

// A breaker with the explained settings must act as one with none does.
func TestTheExplainedBreakerIsTheRuntimes(t *testing.T) {
	var c retry.BreakerConfig
	var window, cooldown string
	text := printed(directive.Settings{Breaker: &directive.Breaker{}}, "breaker")
	_, err := fmt.Sscanf(text, "rate=%g%% min=%d window=%s cooldown=%s probes=%d",
		&c.Rate, &c.Min, &window, &cooldown, &c.Probes)
	if err != nil {
		t.Fatal(err)
	}
	c.Rate /= 100
	c.Window, _ = time.ParseDuration(window)
	c.Cooldown, _ = time.ParseDuration(cooldown)
	for _, gap := range []time.Duration{10 * time.Millisecond, 300 * time.Millisecond} {
		for _, healthyEvery := range []int{4, 5, 6, 1000} {
			synctest.Test(t, func(t *testing.T) {
				breakers := []*retry.CircuitBreaker{retry.NewBreaker(c), retry.NewBreaker(retry.BreakerConfig{})}
				for i := 1; i < 600; i++ {
					for _, b := range breakers {
						if done, ok := b.Allow(); ok && (i%healthyEvery == 0 || i > 400) {
							done(retry.OutcomeHealthy)
						} else if ok {
							done(retry.OutcomeFailed)
						}
					}
					if time.Sleep(gap); breakers[0].State() != breakers[1].State() {
						t.Fatalf("they differ after %d attempts, %v apart", i, gap)
					}
				}
			})
		}
	}
}

func TestNoCallOutlastsItsWorstCase(t *testing.T) {
	const timeout = 2 * time.Second
	for _, waitOut := range []time.Duration{0, 20 * time.Second} {
		for _, hint := range []time.Duration{0, 30 * time.Second} {
			for safety, marked := range map[retry.Safety]model.Safety{retry.Unmarked: model.Unmarked, retry.Idempotent: model.Idempotent} {
				explained := &model.Policy{Safety: marked, Settings: directive.Settings{Timeout: timeout, WaitOut: waitOut}}
				_, bound := longestCall(explained, hint)
				synctest.Test(t, func(t *testing.T) {
					m := retry.New(retry.Policy{Safety: safety, Timeout: timeout, WaitOut: waitOut})
					var pool sync.WaitGroup
					for range 100 {
						pool.Go(func() {
							for range 20 {
								began := time.Now()
								_ = retry.Do(t.Context(), m, func(ctx context.Context) error { return struggle(ctx, hint) })
								if took := time.Since(began); float64(took) > bound+1e3 { // the guard's clock never stands still
									t.Errorf("%v, wait-out %v, hint %v: a call took %v, but -explain says %v",
										safety, waitOut, hint, took, time.Duration(bound))
									return
								}
							}
						})
					}
					pool.Wait()
				})
			}
		}
	}
}

// struggle is an attempt that mostly times out or is throttled, and sometimes succeeds slowly.
func struggle(ctx context.Context, hint time.Duration) error {
	switch n := rand.N(30); {
	case n == 0:
		time.Sleep(time.Second)
		return nil
	case n < 15:
		return retry.After(retry.Transient(errors.New("busy")), hint)
	}
	<-ctx.Done()
	return ctx.Err()
}
