package generator

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
)

// A worstCase bounds one call. Each duration is a time.Duration's text, or "unbounded".
type worstCase struct {
	Attempts  int    `json:"max_attempts"` // -1 for unlimited
	Wait      string `json:"worst_wait"`
	Duration  string `json:"worst_duration"`
	WithHints string `json:"worst_duration_with_hints"`
}

func worstOf(p *model.Policy) worstCase {
	p = cmp.Or(p, &model.Policy{})
	waits, call := longestCall(p, 0)
	_, hinted := longestCall(p, p.Backoff.WithDefaults().MaxHint)
	text := func(d float64) string {
		if d >= math.MaxInt64 {
			return "unbounded"
		}
		return time.Duration(d).String()
	}
	return worstCase{p.Attempts(), text(waits), text(call), text(hinted)}
}

// longestCall bounds the time in backoffs and in all, if the server asks for the given wait each time.
func longestCall(p *model.Policy, hint time.Duration) (waits, call float64) {
	attempts, each := float64(max(p.Attempts(), 1)), p.LongestAttempt() // if unlimited, so are the waits
	waits = p.LongestWaits(hint)
	var line float64 // before each attempt, at the default guard
	switch {
	case p.WaitOut > 0: // it covers every wait from the first failure on, and then one attempt may be running
		if p.OnResult == nil && p.Hedge == 0 { // or several attempts can come before a failure
			attempts, waits = 1, 0
		}
		if p.Retried() {
			attempts++
		}
		waits += float64(p.WaitOut)
	case p.Breaker == nil && !p.Fallback && waits < model.Unbounded:
		line = attempts*float64(p.Timeout) + p.LongestWaits(0)
		if attempts > 1 {
			line += 1.2 * float64(hint)
		}
	}
	lastStart := cmp.Or(float64(p.MaxElapsed), model.Unbounded)
	deadline := cmp.Or(float64(p.Deadline), model.Unbounded)
	call = min(attempts*(line+each)+waits,
		max(lastStart, line)+each) // max-elapsed does not hold back the first attempt
	if !p.Uninterruptible {
		call = min(call, deadline)
	}
	return min(waits, lastStart, deadline), call
}

// earlyEnds lists what can make a call give up with attempts left, besides its context.
func earlyEnds(m *model.Method) (ends []string) {
	p := m.Policy
	add := func(applies bool, end string) {
		if applies {
			ends = append(ends, end)
		}
	}
	attempts := p.Attempts()
	retried := attempts != 1 || p.WaitOut > 0 && p.Retried()
	if !retried && m.ResultError == model.LastResult {
		return nil // its one attempt is always made
	}
	if attempts != directive.Unlimited { // a worker waits these out
		add(p.WaitOut == 0 && p.Breaker == nil, "the default guard")
		add(p.WaitOut == 0 && p.Breaker != nil && !p.Breaker.Off, "an open breaker")
		add(attempts > 1 && (p.Budget == nil || !p.Budget.Off), "a spent budget")
		add(p.Bulkhead != nil, "a full bulkhead")
		add(p.RateLimit != nil, "the rate limit")
		add(p.WaitOut == 0 && attempts > 1, fmt.Sprintf("a hint over %v", p.Backoff.WithDefaults().MaxHint))
	}
	add(p.WaitOut > 0, "the end of wait-out")
	add(p.Deadline > 0, "the deadline")
	add(p.MaxElapsed > 0, "max-elapsed")
	add(retried && p.Safety == model.Atomic, "an error that may have taken effect")
	add(retried, "a layer below that forbids a retry")
	return ends
}
