package policy

import (
	"fmt"
	"slices"
	"time"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
)

// A surprise is a default that passes over some methods, for one kind of reason that
// its author would not expect.
type surprise struct {
	directive *directive.Directive
	obstacle  diag.Problem // that of the first method
	instead   string       // the directive that says it is meant
	methods   []string
}

// passOver records that the default e does not apply to the method.
func (d *Directives) passOver(e Entry, obstacle diag.Problem, instead string) {
	if e.Own || !e.Named && !obstacle.Surprising {
		return
	}
	all := &d.defaults.surprises
	i := slices.IndexFunc(*all, func(s surprise) bool {
		return s.directive == e.Directive && s.instead == instead &&
			(s.obstacle.Fix == obstacle.Fix || len(*all) > maxSurprises)
	})
	if i < 0 {
		i, *all = len(*all), append(*all, surprise{directive: e.Directive, obstacle: obstacle, instead: instead})
	}
	(*all)[i].methods = append((*all)[i].methods, d.Method)
}

// maxSurprises is how many warnings an interface gets before they are merged by directive.
const maxSurprises = 20

// slowAttempt stands in for a timeout where the author has thought of neither that nor max-attempts.
const slowAttempt = 10 * time.Second

// RecordReach notes how long m can go on retrying, if it has a max-elapsed. Hints count only
// where max-hint is written, since an outage gives none.
func (d *Directives) RecordReach(m *model.Method) {
	e := d.Nearest("max-elapsed")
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
	d.defaults.reach[e.Directive] = max(d.defaults.reach[e.Directive], reach)
}

// Warn reports a max-elapsed that no method reaches, and the time limits and marks that were dropped unexpectedly.
func (d *Defaults) Warn() {
	for dir, reach := range d.reach {
		if reach < float64(dir.Duration) {
			d.report.Warn(dir.Pos, diag.Newf("%q adds no attempts, and max-attempts ends the call first", dir.Text).
				Fixf("to ride out an outage, write //retry:wait-out in its place, or else raise max-attempts"))
		}
	}
	for _, s := range d.surprises {
		if s.directive.Methods != nil && d.obstacles[s.directive] != diag.None {
			continue // it fits none, which is an error
		}
		fact := fmt.Sprintf("%q does not apply to %s", s.directive.Text, s.methods[0])
		if len(s.methods) > 1 {
			fact += fmt.Sprintf(" and %d more (see -explain)", len(s.methods)-1)
		}
		fix := fmt.Sprintf("if that is meant, add //retry:%s methods=%s", s.instead, s.methods[0])
		if s.instead == "skip" { // the others' own fixes are for a directive on the method
			fix = s.obstacle.Fix + ", or " + fix
		}
		d.report.Warn(s.directive.Pos, s.obstacle.Explains(fact).Fixf("%s", fix))
	}
}
