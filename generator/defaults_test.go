package generator

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
		explained := directive.Backoff{Kind: kind}.WithDefaults()
		var longest time.Duration
		for n := 1; n < 60; n++ {
			previous := longest
			longest = 0
			for range 3000 {
				longest = max(longest, backoff.Delay(n, previous))
			}
			if bound := longestWait(explained, n); float64(longest) > bound || float64(longest) < 0.9*bound {
				t.Fatalf("%s: retry %d waits up to %v, but -explain says %v", kind, n, longest, time.Duration(bound))
			}
		}
	}
}

func TestExplainedDefaultsAreTheRuntimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fail := func(m *retry.Method, err error) *retry.Error {
			stopped, _ := errors.AsType[*retry.Error](retry.Do(t.Context(), m, func(context.Context) error { return err }))
			return stopped
		}
		flaky := retry.Transient(errors.New("flaky"))
		maxHint := directive.Backoff{}.WithDefaults().MaxHint
		m := retry.New(retry.Policy{Safety: retry.Idempotent})
		if got := fail(m, retry.After(flaky, maxHint)).Attempts; got != attemptsOf(&model.Policy{Safety: model.Idempotent}) {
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
