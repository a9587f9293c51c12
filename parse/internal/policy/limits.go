package policy

import (
	"cmp"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/parse/internal/diag"
)

// Obstacles are what a method's arguments and results rule out.
type Obstacles struct {
	Interrupt diag.Problem // to giving an attempt a context that ends
	Hedge     diag.Problem // to running attempts at once
}

// misfit returns the obstacle to the named setting. Package setting decides whether there is one.
func (d *Directives) misfit(name string) diag.Problem {
	method := setting.Method{
		Retried:       d.causes[setting.NeverRetried] == diag.None,
		Interruptible: d.causes[setting.Uninterruptible] == diag.None,
		Hedged:        d.causes[setting.NotHedged] == diag.None,
	}
	return d.causes[method.Misfit(name)]
}

// setting returns the directive for the named setting, or an empty one if none applies.
func (d *Directives) setting(name string) *directive.Directive {
	return cmp.Or(d.Take(name, d.misfit(name)), &directive.Directive{})
}

// ChooseLimits adds to p what ends an attempt's context.
func (d *Directives) ChooseLimits(p *model.Policy, c model.Context, found Obstacles) {
	found.Interrupt.Surprising = found.Interrupt != diag.None
	interrupt := cmp.Or(d.needsContext(c), found.Interrupt)
	d.causes[setting.Uninterruptible] = interrupt
	d.causes[setting.NotHedged] = cmp.Or(d.Needs(p, model.Idempotent), interrupt, found.Hedge, NeedsAttempts(p))

	p.Uninterruptible = interrupt != diag.None
	p.Timeout = d.setting("timeout").Duration
	p.Hedge = d.setting("hedge").Duration
	p.Deadline = d.setting("deadline").Duration
	if p.Deadline > 0 && p.Uninterruptible {
		d.Notes = append(d.Notes, "the deadline stops retries, but cannot interrupt an attempt")
	}
}

// NeedsAttempts returns an obstacle if p allows only one attempt.
func NeedsAttempts(p *model.Policy) diag.Problem {
	if p.MaxAttempts == 1 {
		return diag.Newf("max-attempts is 1").Fixf("raise it, or remove the directive")
	}
	return diag.None
}
