package generator

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/internal/setting"
)

// A worstCase bounds one call. Each duration is a time.Duration's text, or "unbounded".
type worstCase struct {
	Attempts  int    `json:"max_attempts"` // -1 for unlimited
	Wait      string `json:"worst_wait"`
	Duration  string `json:"worst_duration"`
	WithHints string `json:"worst_duration_with_hints"`
}

var unbounded = math.Inf(1)

func attemptsOf(p *model.Policy) int {
	if p.Safety == model.Unmarked {
		return 1
	}
	return cmp.Or(p.MaxAttempts, setting.MaxAttempts)
}

func worstOf(p *model.Policy) worstCase {
	p = cmp.Or(p, &model.Policy{})
	attempts, each := attemptsOf(p), longestAttempt(p)
	waits, hinted, running := unbounded, unbounded, unbounded
	if attempts != directive.Unlimited {
		waits, hinted = totalWaits(p.Backoff.WithDefaults(), attempts-1)
		running = each * float64(attempts)
	}
	lastStart := cmp.Or(float64(p.MaxElapsed), unbounded)
	deadline := cmp.Or(float64(p.Deadline), unbounded)
	waits = min(waits, lastStart, deadline)
	limit := lastStart + each
	if !p.Uninterruptible {
		limit = min(limit, deadline)
	}
	text := func(d float64) string {
		if d >= math.MaxInt64 {
			return "unbounded"
		}
		return time.Duration(d).String()
	}
	return worstCase{attempts, text(waits), text(min(running+waits, limit)), text(min(running+hinted, limit))}
}

// longestAttempt includes the waits at its guards.
func longestAttempt(p *model.Policy) float64 {
	longest := cmp.Or(float64(p.Timeout), unbounded)
	if p.Bulkhead != nil {
		longest += float64(p.Bulkhead.Wait)
	}
	if p.RateLimit != nil {
		longest += max(cmp.Or(float64(p.RateLimit.Wait), unbounded), 0)
	}
	return longest
}

// totalWaits returns the most time in the backoffs of so many retries, without hints and with them.
func totalWaits(b directive.Backoff, retries int) (waits, hinted float64) {
	for retry := 1; retry <= retries; retry++ {
		wait, times := longestWait(b, retry), 1.0
		if wait == longestWait(b, retries) { // and so are all the rest
			times, retry = float64(retries-retry+1), retries
		}
		waits, hinted = waits+times*wait, hinted+times*max(wait, 1.2*float64(b.MaxHint)) // hints are spread by a fifth
	}
	return waits, hinted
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

// earlyEnds lists what can make a call give up with attempts left, besides its context.
func earlyEnds(m *model.Method) (ends []string) {
	p := m.Policy
	add := func(applies bool, end string) {
		if applies {
			ends = append(ends, end)
		}
	}
	attempts := attemptsOf(p)
	if attempts == 1 && m.ResultError == model.LastResult {
		return nil // its one attempt is always made
	}
	if attempts != directive.Unlimited { // a worker waits these out
		add(p.Breaker == nil, "the default guard")
		add(p.Breaker != nil && !p.Breaker.Off, "an open breaker")
		add(attempts > 1 && (p.Budget == nil || !p.Budget.Off), "a spent budget")
		add(p.Bulkhead != nil, "a full bulkhead")
		add(p.RateLimit != nil, "the rate limit")
		add(attempts > 1, fmt.Sprintf("a hint over %v", p.Backoff.WithDefaults().MaxHint))
	}
	add(p.Deadline > 0, "the deadline")
	add(p.MaxElapsed > 0, "max-elapsed")
	add(attempts != 1 && p.Safety == model.Atomic, "an error that may have taken effect")
	add(attempts != 1, "a layer below that forbids a retry")
	return ends
}
