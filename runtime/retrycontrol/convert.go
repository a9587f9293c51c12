package retrycontrol

import (
	"cmp"
	"slices"
	"time"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/runtime/retry"
)

// This file converts between directives and the values of package retry.

// optionFor returns the option for d, which is no backoff. A guard in it is new.
func optionFor(d *directive.Directive) retry.Option {
	if off, ok := withoutGuard[d.Name]; ok && d.Off {
		return off
	}
	switch b := d.Breaker; d.Name {
	case "max-attempts":
		if d.Count == directive.Unlimited {
			return retry.WithMaxAttempts(retry.Unlimited)
		}
		return retry.WithMaxAttempts(d.Count)
	case "breaker":
		if b.Open {
			return retry.WithBreaker(heldOpen{})
		}
		return retry.WithBreaker(retry.NewBreaker(retry.BreakerConfig{
			Rate: b.Percent / 100, Min: b.Min, Window: b.Window, Failures: b.Failures, Cooldown: b.Cooldown, Probes: b.Probes,
		}))
	case "budget":
		return retry.WithBudget(retry.NewBudget(retry.BudgetConfig{Ratio: d.Budget.Percent / 100, Burst: d.Budget.Burst}))
	case "bulkhead":
		return retry.WithBulkhead(retry.NewBulkhead(d.Bulkhead.Slots, d.Bulkhead.Wait))
	case "rate-limit":
		return retry.WithRateLimit(retry.NewRateLimit(retry.RateLimitConfig(d.RateLimit)))
	}
	return durations[d.Name](d.Duration)
}

var withoutGuard = map[string]retry.Option{
	"breaker": retry.WithBreaker(nil), "budget": retry.WithBudget(nil),
	"bulkhead": retry.WithBulkhead(nil), "rate-limit": retry.WithRateLimit(nil),
}

var durations = map[string]func(time.Duration) retry.Option{
	"max-elapsed": retry.WithMaxElapsed, "timeout": retry.WithTimeout, "deadline": retry.WithDeadline,
	"hedge": retry.WithHedge, "wait-out": retry.WithWaitOut,
}

// settingsOf returns p as directives.
func settingsOf(p retry.Policy) directive.Settings {
	s := directive.Settings{
		MaxAttempts: max(p.MaxAttempts, directive.Unlimited), MaxElapsed: p.MaxElapsed, Backoff: backoffOf(&p),
		Timeout: p.Timeout, Deadline: p.Deadline, Hedge: p.Hedge, WaitOut: p.WaitOut,
	}
	if b, ok := p.Breaker.(*retry.CircuitBreaker); ok {
		c := b.Config()
		s.Breaker = &directive.Breaker{
			Percent: 100 * c.Rate, Min: c.Min, Window: c.Window, Failures: c.Failures, Cooldown: c.Cooldown, Probes: c.Probes,
		}
	} else if p.NoBreaker || p.Breaker == (heldOpen{}) {
		s.Breaker = &directive.Breaker{Off: p.NoBreaker, Open: !p.NoBreaker}
	}
	if p.NoBudget {
		s.Budget = &directive.Budget{Off: true}
	} else if p.Budget != nil {
		s.Budget = &directive.Budget{Percent: 100 * p.Budget.Config().Ratio, Burst: p.Budget.Config().Burst}
	}
	if p.Bulkhead != nil {
		s.Bulkhead = new(directive.Bulkhead)
		s.Bulkhead.Slots, s.Bulkhead.Wait = p.Bulkhead.Config()
	}
	if p.RateLimit != nil {
		limit := directive.RateLimit(p.RateLimit.Config())
		s.RateLimit = &limit
	}
	return s
}

// guardText returns the value of the named setting in s, with its defaults filled in.
func guardText(s directive.Settings, name string) string {
	list := s.List(false)
	return list[slices.IndexFunc(list, func(s directive.Setting) bool { return s.Name == name })].Value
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
