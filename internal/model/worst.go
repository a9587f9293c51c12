package model

import (
	"cmp"
	"math"
	"time"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/setting"
)

// Unbounded is the time that nothing limits. Worst cases are in nanoseconds.
var Unbounded = math.Inf(1)

// Attempts returns how many attempts may count, or [directive.Unlimited].
func (p *Policy) Attempts() int {
	if !p.Retried() {
		return 1
	}
	return cmp.Or(p.MaxAttempts, setting.MaxAttempts)
}

// LongestAttempt includes the waits for a bulkhead and a rate limit.
func (p *Policy) LongestAttempt() float64 {
	longest := cmp.Or(float64(p.Timeout), Unbounded)
	if p.Bulkhead != nil {
		longest += float64(p.Bulkhead.Wait)
	}
	if p.RateLimit != nil {
		longest += max(cmp.Or(float64(p.RateLimit.Wait), Unbounded), 0)
	}
	return longest
}

// LongestWaits returns the most time in the backoffs between [Policy.Attempts], if the
// server asks for the given wait each time.
func (p *Policy) LongestWaits(hint time.Duration) (total float64) {
	if p.Attempts() == directive.Unlimited {
		return Unbounded
	}
	b, retries := p.Backoff.WithDefaults(), p.Attempts()-1
	if b.Kind == "exponential" && p.Backoff == (directive.Backoff{Kind: p.Backoff.Kind, MaxHint: p.Backoff.MaxHint}) {
		b.Base = setting.ThrottleBase
	}
	for retry := 1; retry <= retries; retry++ {
		wait, times := longestWait(b, retry), 1.0
		if wait == longestWait(b, retries) { // and so are all the rest
			times, retry = float64(retries-retry+1), retries
		}
		total += times * max(wait, 1.2*float64(hint)) // hints are spread by a fifth
	}
	return total
}

func longestWait(b directive.Backoff, retry int) float64 {
	growth := float64(retry)
	switch b.Kind {
	case "fixed":
		return float64(b.Base)
	case "exponential":
		growth = math.Pow(b.Multiplier, float64(retry-1))
	case "decorrelated":
		growth = math.Pow(3, float64(retry))
	}
	return min(growth*float64(b.Base), float64(b.Cap))
}
