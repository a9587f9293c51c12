package retrycontrol

import (
	"cmp"
	"slices"
	"time"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/runtime/retry"
)

// This file converts between directives and the values of package retry.

// optionFor returns the option for d, which is no backoff. guard is what newGuard made of d.
func optionFor(d *directive.Directive, guard any) retry.Option {
	switch d.Name {
	case "max-attempts":
		if d.Count == directive.Unlimited {
			return retry.WithMaxAttempts(retry.Unlimited)
		}
		return retry.WithMaxAttempts(d.Count)
	case "breaker":
		b, _ := guard.(retry.Breaker)
		if d.Breaker.Open {
			b = heldOpen{}
		}
		return retry.WithBreaker(b)
	case "budget":
		b, _ := guard.(*retry.Budget)
		return retry.WithBudget(b)
	case "bulkhead":
		b, _ := guard.(*retry.Bulkhead)
		return retry.WithBulkhead(b)
	case "rate-limit":
		l, _ := guard.(*retry.RateLimit)
		return retry.WithRateLimit(l)
	}
	return durations[d.Name](d.Duration)
}

var durations = map[string]func(time.Duration) retry.Option{
	"max-elapsed": retry.WithMaxElapsed, "timeout": retry.WithTimeout, "deadline": retry.WithDeadline,
	"hedge": retry.WithHedge, "wait-out": retry.WithWaitOut,
}

// newGuard returns the guard that d makes, or nil.
func newGuard(d *directive.Directive) any {
	switch b := d.Breaker; {
	case d.Off || b.Open:
	case d.Name == "breaker":
		return retry.NewBreaker(retry.BreakerConfig{
			Rate: b.Percent / 100, Min: b.Min, Window: b.Window, Failures: b.Failures, Cooldown: b.Cooldown, Probes: b.Probes,
		})
	case d.Name == "budget":
		return retry.NewBudget(retry.BudgetConfig{Ratio: d.Budget.Percent / 100, Burst: d.Budget.Burst})
	case d.Name == "bulkhead":
		return retry.NewBulkhead(d.Bulkhead.Slots, d.Bulkhead.Wait)
	case d.Name == "rate-limit":
		return retry.NewRateLimit(retry.RateLimitConfig(d.RateLimit))
	}
	return nil
}

// guardOf returns the guard of p that the named directive could have made, or nil.
func guardOf(p retry.Policy, name string) any {
	breaker, _ := p.Breaker.(*retry.CircuitBreaker)
	switch {
	case name == "breaker" && breaker != nil:
		return breaker
	case name == "budget" && p.Budget != nil:
		return p.Budget
	case name == "bulkhead" && p.Bulkhead != nil:
		return p.Bulkhead
	case name == "rate-limit" && p.RateLimit != nil:
		return p.RateLimit
	}
	return nil
}

// addGuard writes a guard, which may be nil, into s.
func addGuard(s *directive.Settings, guard any) {
	switch g := guard.(type) {
	case *retry.CircuitBreaker:
		c := g.Config()
		s.Breaker = &directive.Breaker{
			Percent: 100 * c.Rate, Min: c.Min, Window: c.Window, Failures: c.Failures, Cooldown: c.Cooldown, Probes: c.Probes,
		}
	case *retry.Budget:
		s.Budget = &directive.Budget{Percent: 100 * g.Config().Ratio, Burst: g.Config().Burst}
	case *retry.Bulkhead:
		s.Bulkhead = new(directive.Bulkhead)
		s.Bulkhead.Slots, s.Bulkhead.Wait = g.Config()
	case *retry.RateLimit:
		limit := directive.RateLimit(g.Config())
		s.RateLimit = &limit
	}
}

// jitters are the names of the values of retry.Jitter.
var jitters = []string{0: "", retry.FullJitter: "full", retry.EqualJitter: "equal", retry.NoJitter: "none"}

// setBackoff writes b over p's backoff, unless it adjusts one that it does not agree with.
func setBackoff(p *retry.Policy, b directive.Backoff) bool {
	if b == (directive.Backoff{MaxHint: b.MaxHint}) { // this fits a Backoff of the user's own too
		p.MaxHint = cmp.Or(b.MaxHint, p.MaxHint)
		return true
	}
	old := backoffOf(p)
	merged, ok := b.Over(old)
	if !ok || b.Kind == "" && old.Kind == "" {
		return false
	}
	p.MaxHint = merged.WithDefaults().MaxHint
	base, limit, jitter := merged.Base, merged.Cap, retry.Jitter(slices.Index(jitters, merged.Jitter))
	p.Backoff = map[string]retry.Backoff{
		"exponential":  retry.Exponential{Base: base, Cap: limit, Multiplier: merged.Multiplier, Jitter: jitter},
		"linear":       retry.Linear{Base: base, Cap: limit, Jitter: jitter},
		"decorrelated": retry.Decorrelated{Base: base, Cap: limit, Jitter: jitter},
		"fixed":        retry.Fixed{Wait: base, Jitter: jitter},
	}[merged.Kind]
	return true
}

// backoffOf returns p's backoff as a directive. One of the user's own has no Kind.
func backoffOf(p *retry.Policy) (d directive.Backoff) {
	var jitter retry.Jitter
	switch b := p.Backoff.(type) {
	case retry.Exponential:
		d.Kind, d.Base, d.Cap, d.Multiplier, jitter = "exponential", b.Base, b.Cap, b.Multiplier, b.Jitter
	case retry.Linear:
		d.Kind, d.Base, d.Cap, jitter = "linear", b.Base, b.Cap, b.Jitter
	case retry.Decorrelated:
		d.Kind, d.Base, d.Cap, jitter = "decorrelated", b.Base, b.Cap, b.Jitter
	case retry.Fixed:
		d.Kind, d.Base, jitter = "fixed", b.Wait, b.Jitter
	}
	d.Jitter, d.MaxHint = jitters[jitter], p.MaxHint
	return d
}
