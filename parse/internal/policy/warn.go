package policy

import (
	"fmt"
	"time"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
)

// A surprise is a default that passes over some methods, for one kind of reason that
// its author would not expect.
type surprise struct {
	*directive.Directive
	method   string  // the first
	obstacle Problem // that method's
	instead  string  // the directive that says it is meant
	others   int     // how many more methods
}

// passOver records that the default e does not apply to the method.
func (m *Method) passOver(e Entry, obstacle *Problem, instead string) {
	if e.Own || !e.Named && !obstacle.surprising {
		return
	}
	for _, s := range m.surprises {
		if s.Directive == e.Directive && s.instead == instead && (s.obstacle.fix == obstacle.fix || len(m.surprises) > maxSurprises) {
			s.others++
			return
		}
	}
	m.surprises = append(m.surprises, &surprise{e.Directive, m.Name, *obstacle, instead, 0})
}

// maxSurprises is how many warnings an interface gets before they are merged by directive.
const maxSurprises = 20

// slowAttempt stands in for a timeout where the author has thought of neither that nor max-attempts.
const slowAttempt = 10 * time.Second

// RecordReach notes how long m can go on retrying, if it has a max-elapsed. Hints count only
// where max-hint is written, since an outage gives none.
func (m *Method) RecordReach() {
	e := m.Nearest("max-elapsed")
	if m.Policy == nil || m.Policy.MaxElapsed == 0 || e.Inherited {
		return
	}
	p := *m.Policy
	if p.Timeout == 0 && p.MaxAttempts == 0 {
		p.Timeout = slowAttempt
	}
	reach := model.Unbounded
	if p.Attempts() != directive.Unlimited && p.WaitOut == 0 && (m.Stream == nil || m.Stream.Resume == nil) {
		reach = float64(p.Attempts())*p.LongestAttempt() + p.LongestWaits(p.Backoff.MaxHint)
	}
	m.reach[e.Directive] = max(m.reach[e.Directive], reach)
}

// Warn reports a max-elapsed that no method reaches, and the time limits and marks that were dropped unexpectedly.
func (it *Interface) Warn() {
	for d, reach := range it.reach {
		if reach < float64(d.Duration) {
			it.Warnf(d.Pos, "%q adds no attempts, and max-attempts ends the call first; "+
				"to ride out an outage, write //retry:wait-out in its place, or else raise max-attempts", d.Text)
		}
	}
	for _, s := range it.surprises {
		methods := s.method
		if s.others > 0 {
			methods += fmt.Sprintf(" and %d more (see -explain)", s.others)
		}
		fix := fmt.Sprintf("if that is meant, add //retry:%s methods=%s", s.instead, s.method)
		if s.instead == "skip" { // the others' own fixes are for a directive on the method
			fix = s.obstacle.fix + ", or " + fix
		}
		it.Warnf(s.Pos, "%q does not apply to %s: %v", s.Text, methods, s.obstacle.Fixf("%s", fix))
	}
}
