package retrycontrol

import (
	"slices"

	"github.com/retrygen/retrygen/runtime/retry"
)

// A wrapper is the methods that were made together. As on an interface, a line makes
// one guard for each wrapper, which the methods that it covers share.
type wrapper struct {
	number  int
	methods []*method
	guards  map[string]any // by the key of the line that has each
}

// apply replaces the lines in force.
func (w *wrapper) apply(lines []*line) {
	for _, m := range w.methods {
		m.choose(lines)
	}
	w.guards = w.carryOver(lines)
	for _, m := range w.methods {
		for _, l := range m.lines {
			if w.guards[l.key] == nil {
				w.guards[l.key] = newGuard(l.Directive)
			}
		}
		m.override()
	}
}

// carryOver returns the guards that new lines take over, state and all. A line that
// was there before keeps its guard. Any other takes one with the same settings that
// one of its methods has now, unless that would change who shares it.
func (w *wrapper) carryOver(lines []*line) map[string]any {
	kept, taken := map[string]any{}, map[any]bool{}
	offer := func(l *line, g any) {
		if g != nil && kept[l.key] == nil && !taken[g] && describeGuard(g) == l.guard && !w.isBound(g, l) {
			kept[l.key], taken[g] = g, true
		}
	}
	for _, l := range lines {
		offer(l, w.guards[l.key])
	}
	for _, m := range w.methods {
		for _, l := range m.lines {
			offer(l, guardOf(m.Policy(), l.Name))
		}
	}
	return kept
}

// isBound reports whether g comes from the source, and is for other methods there than l is.
func (w *wrapper) isBound(g any, l *line) bool {
	fromSource := func(m *method) bool { return guardOf(m.source, l.Name) == g }
	return slices.ContainsFunc(w.methods, fromSource) && slices.ContainsFunc(w.methods, func(m *method) bool {
		if other := nearest(m.lines, l.Name); other != nil {
			return other.key == l.key && !fromSource(m)
		}
		return fromSource(m)
	})
}

// heldOpen is the breaker of "breaker open".
type heldOpen struct{}

func (heldOpen) Allow() (func(retry.Outcome), bool) { return nil, false }
func (heldOpen) State() retry.BreakerState          { return retry.BreakerOpen }
