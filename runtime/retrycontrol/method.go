package retrycontrol

import (
	"context"
	"fmt"
	"slices"

	"github.com/retrygen/retrygen/runtime/retry"
)

// A method is a retry.Method under a control.
type method struct {
	*retry.Method
	wrapper *wrapper
	name    []string     // from splitName
	source  retry.Policy // as the directives and options gave it
	counter counter

	// The control's lock guards these.
	lines   []*line // those that bear on it, farthest first; replaced, never changed
	applied string  // what it was last told, so that it is not told again
}

// choose picks m's lines from all, which are nearest first. The nearest of each name
// wins, but a backoff with no kind needs the one that it adjusts.
func (m *method) choose(all []*line) {
	var chosen []*line
	settled := map[string]bool{}
	for _, l := range all {
		if !settled[l.Name] && l.covers(m.name) && (l.Off && l.Name != "hedge" || m.Fits(l.Name) == nil) {
			chosen = append(chosen, l)
			settled[l.Name] = l.Name != "backoff" || l.Backoff.Kind != ""
		}
	}
	m.lines = nil
	trial := m.source
	for _, l := range slices.Backward(chosen) {
		if l.Name != "backoff" || setBackoff(&trial, l.Backoff) {
			m.lines = append(m.lines, l)
		}
	}
}

func nearest(farthestFirst []*line, name string) *line {
	for _, l := range slices.Backward(farthestFirst) {
		if l.Name == name {
			return l
		}
	}
	return nil
}

// override puts m's lines in force.
func (m *method) override() {
	// The observer also keeps m's wrapper alive for as long as the retry.Method is.
	opts := []retry.Option{retry.WithObserver(func(_ context.Context, e retry.Event) { m.counter.observe(e) })}
	p, text := m.source, "\n"
	for _, l := range m.lines {
		guard := m.wrapper.guards[l.key]
		text += fmt.Sprintf("%s %p\n", l.Text, guard)
		if l.Name == "backoff" {
			setBackoff(&p, l.Backoff)
		} else {
			opts = append(opts, optionFor(l.Directive, guard))
		}
	}
	if text != m.applied {
		m.applied = text
		m.Override(append(opts, retry.WithBackoff(p.Backoff), retry.WithMaxHint(p.MaxHint))...)
	}
}
