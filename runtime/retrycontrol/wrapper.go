package retrycontrol

import (
	"context"
	"slices"

	"github.com/retrygen/retrygen/runtime/retry"
)

// A wrapper is the methods that were made together. As on an interface, a line makes
// one guard for each wrapper, which the methods that it covers share.
type wrapper struct {
	number  int
	methods []*method
	guards  map[string]retry.Option // by the key of the line that made each
}

// A method is a retry.Method under a control.
type method struct {
	*retry.Method
	wrapper *wrapper
	name    []string     // from splitName
	source  retry.Policy // as the directives and options gave it
	counter *counter

	// The control's lock guards these.
	lines  []*line      // those in force, farthest first; replaced, never changed
	policy retry.Policy // what they make of source
}

// apply replaces the lines in force. A line that was there before keeps its guard.
func (w *wrapper) apply(lines []*line) {
	for _, m := range w.methods {
		m.choose(lines)
	}
	guards := map[string]retry.Option{}
	for _, l := range lines {
		if old, ok := w.guards[l.key]; ok {
			guards[l.key] = old
		} else if l.guard != "" && w.needsGuard(l) {
			guards[l.key] = optionFor(l.Directive)
		}
	}
	w.guards = guards
	for _, m := range w.methods {
		opts := []retry.Option{
			retry.WithObserver(func(_ context.Context, e retry.Event) { m.counter.observe(&e) }), // m keeps w alive
			retry.WithBackoff(m.policy.Backoff), retry.WithMaxHint(m.policy.MaxHint),
		}
		for _, l := range m.lines {
			if l.guard != "" {
				opts = append(opts, guards[l.key])
			} else if l.Name != "backoff" {
				opts = append(opts, optionFor(l.Directive))
			}
		}
		m.Override(opts...)
		m.policy = m.Policy()
	}
}

// choose picks m's lines, and works out its backoff. The nearest line of each name wins, but a
// backoff with no kind needs the one that it adjusts.
func (m *method) choose(all []*line) {
	m.lines, m.policy = nil, m.source
	for _, l := range all {
		fits := l.covers(m) && (l.Off && l.Name != "hedge" || m.Fits(l.Name) == nil)
		if fits && l.Name == "backoff" {
			fits = setBackoff(&m.policy, l.Backoff)
		}
		if !fits {
			continue
		}
		if l.Name != "backoff" || l.Backoff.Kind != "" {
			m.lines = slices.DeleteFunc(m.lines, func(other *line) bool { return other.Name == l.Name })
		}
		m.lines = append(m.lines, l)
	}
}

// needsGuard reports whether l is in force, and the source does not have its guard for the same methods.
func (w *wrapper) needsGuard(l *line) bool {
	guardOf := func(m *method) any {
		p := &m.source
		return map[string]any{"breaker": p.Breaker, "budget": p.Budget, "bulkhead": p.Bulkhead, "rate-limit": p.RateLimit}[l.Name]
	}
	i := slices.IndexFunc(w.methods, func(m *method) bool { return slices.Contains(m.lines, l) })
	if i < 0 || guardText(settingsOf(w.methods[i].source), l.Name) != l.guard {
		return i >= 0
	}
	return slices.ContainsFunc(w.methods, func(m *method) bool {
		own, shares := nearest(m.lines, l.Name), guardOf(m) == guardOf(w.methods[i])
		return own == l && !shares || own == nil && shares
	})
}

// heldOpen is the breaker of "breaker open".
type heldOpen struct{}

func (heldOpen) Allow() (func(retry.Outcome), bool) { return nil, false }
func (heldOpen) State() retry.BreakerState          { return retry.BreakerOpen }
