package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/parse/internal/diag"
)

// A Signature is what choosing a policy needs to know of a method's types.
type Signature interface {
	HasParam(name string) bool
	TakesRequest() bool

	// These resolve a selector: to a key, to what names a partition, and to any value.
	Key(selector string) (*model.Place, diag.Problem)
	Partition(selector string) (*model.Place, diag.Problem)
	Value(selector string) (*model.Place, diag.Problem)

	// These resolve the functions of on-result and if=.
	// With neither a result nor a problem, an error has been reported.
	Predicate(directive.Word) (*model.Piece, diag.Problem)
	Condition(directive.Word) (*model.Condition, diag.Problem)

	// Rules returns those of a name in an error list.
	Rules(directive.Word) []model.Rule
}

// Choose returns the method's policy but for its time limits, which depend on its
// arguments and results. It returns nil if calls go straight through.
// noError says why nothing tells whether a call failed, if that is so.
func (d *Directives) Choose(sig Signature, c model.Context, noError diag.Problem) *model.Policy {
	safety := d.Nearest(directive.Safety)
	if skipped := cmp.Or(noError, d.skipped(&safety)); skipped != diag.None {
		d.Notes = append(d.Notes, skipped.Note("goes straight through"))
		for _, e := range d.Entries {
			judged := e.Name == "wrap-results" ||
				e.Name == "result-error" && noError != diag.None // by those who need it
			if e.Own && e.Name != "skip" && e.Name != "once" && !judged && !e.Off {
				d.Fits(e, skipped)
			}
		}
		if safety.Directive != nil && (safety.Name == "idempotent" || safety.Name == "atomic") && noError != diag.None {
			d.passOver(safety, skipped, "skip")
		}
		return nil
	}
	p := &model.Policy{}
	d.chooseSafety(p, safety, sig, c)
	p.Fallback = d.Take("fallback", diag.None) != nil
	d.chooseRetries(p)
	d.chooseOnResult(p, sig)
	d.chooseRules(p, sig)
	p.LastError = d.Take("errors", diag.None) != nil
	d.chooseGuards(p, sig)
	d.chooseWaitOut(p)
	d.chooseLogged(p, sig)
	d.chooseReused(p, sig)
	return p
}

// skipped says why the method has no guard. It drops a safety that is not meant
// for a method such as Close.
func (d *Directives) skipped(safety *Entry) diag.Problem {
	if d.Method == "Close" || d.Method == "Shutdown" || d.Method == "Rollback" {
		if !slices.ContainsFunc(d.Entries, func(e Entry) bool {
			return e.Named && !e.Off &&
				e.Name != "wrap-results"
		}) {
			return diag.Aboutf(d.Method, "must get through an open breaker, and has no directive of its own")
		}
		if !safety.Named {
			*safety = Entry{}
		}
	}
	if safety.Directive != nil && safety.Name == "skip" {
		return diag.Aboutf(d.Method, "is skipped").Fixf("mark it once, atomic or idempotent, or remove the directive")
	}
	return diag.None
}

func (d *Directives) chooseSafety(p *model.Policy, e Entry, sig Signature, c model.Context) {
	switch {
	case e.Directive == nil || e.Name == "once":
	case e.Name == "atomic":
		p.Safety = model.Atomic
	case e.If.Text != "":
		condition, obstacle := sig.Condition(e.If)
		if d.Fits(e, obstacle) {
			p.Safety, p.If = model.Idempotent, condition
		}
		if obstacle == diag.None || obstacle.Question {
			d.Use(e.If)
		}
	case e.Names == nil:
		p.Safety = model.Idempotent
		if sig.TakesRequest() {
			d.Warn(e, diag.Aboutf(d.Method, "takes an *http.Request, so a POST would be repeated too").
				Fixf("write //retry:idempotent if=retryhttp.Idempotent, or if= with a function of your own"))
		}
	case e.Names[0].Text == "auto":
		obstacle := d.needsContext(c)
		obstacle.Surprising = obstacle != diag.None
		if d.Fits(e, obstacle) {
			p.Safety = model.KeyAuto
		}
	default:
		if key, obstacle := sig.Key(e.Names[0].Text); d.Fits(e, obstacle) {
			p.Safety, p.Key = model.KeyParam, key
			d.Use(e.Names[0])
		}
	}
}

func (d *Directives) needsContext(c model.Context) diag.Problem {
	switch {
	case c.Replaceable():
		return diag.None
	case c.Kind == model.NoContext:
		return diag.Aboutf(d.Method, "takes no context.Context").Fixf("add one, or remove the directive")
	}
	problem := diag.Aboutf(d.Method, "takes a context of its own type, which the wrapper cannot derive from").
		Fixf("take a context.Context, or remove the directive")
	if c.Kind == model.CarriedContext {
		problem = diag.Aboutf(d.Method, "takes its context from a parameter that has no WithContext").
			Fixf("give that type a method WithContext(context.Context) that returns a copy, or take a context.Context")
	}
	problem.Surprising = true
	return problem
}

// Needs returns an obstacle if p is less safe than wanted. A safety that has just
// been reported as an error is not reported again.
func (d *Directives) Needs(p *model.Policy, wanted model.Safety) diag.Problem {
	e := d.Nearest(directive.Safety)
	switch {
	case p.Safety >= wanted || e.Binding() && e.Name == "idempotent":
		return diag.None
	case wanted == model.Atomic:
		return diag.Aboutf(d.Method, "%s", setting.NeverRetried).
			Fixf("mark it //retry:idempotent or //retry:atomic if that is true, or remove the directive")
	}
	return diag.Aboutf(d.Method, "is not idempotent").
		Fixf("mark it //retry:idempotent if that is true, or remove the directive")
}

func (d *Directives) chooseRetries(p *model.Policy) {
	d.causes[setting.NeverRetried] = d.Needs(p, model.Atomic)
	p.MaxAttempts = d.setting("max-attempts").Count
	p.MaxElapsed = d.setting("max-elapsed").Duration
	if d.Take("backoff", d.misfit("backoff")) != nil {
		for _, e := range slices.Backward(d.All("backoff")) {
			d.adjustBackoff(p, e)
		}
	}
	// A method's own budget needs retries to limit. An unmarked method's successes feed a shared one.
	if e := d.Nearest("budget"); e.Directive != nil && (!e.Own || d.Fits(e, d.misfit("max-attempts"))) {
		p.Budget = &e.Budget
	}
}

func (d *Directives) chooseWaitOut(p *model.Policy) {
	var obstacle diag.Problem
	if p.Breaker != nil && p.Breaker.Off && d.Needs(p, model.Atomic) != diag.None {
		obstacle = diag.Aboutf(d.Method, "is never retried, and has no breaker to wait at").
			Fixf("remove the directive or breaker off")
	}
	if dir := d.Take("wait-out", obstacle); dir != nil {
		p.WaitOut = dir.Duration
	}
}

// adjustBackoff replaces the backoff so far, or changes it if e names no kind.
func (d *Directives) adjustBackoff(p *model.Policy, e Entry) {
	if e.Backoff == (directive.Backoff{MaxHint: e.Backoff.MaxHint}) { // a default backoff stays the default
		p.Backoff.MaxHint = e.Backoff.MaxHint
		return
	}
	var ok bool
	p.Backoff, ok = e.Backoff.Over(p.Backoff)
	if !ok {
		problem := diag.Newf("%q does not agree with the %s backoff that it adjusts", e.Text, p.Backoff.Kind)
		d.defaults.report.Error(e.Pos, problem.Fixf("write the whole backoff, starting with its kind"))
	}
}

func (d *Directives) chooseOnResult(p *model.Policy, sig Signature) {
	e := d.Nearest("on-result")
	if e.Directive == nil {
		return
	}
	name, obstacle := sig.Predicate(e.Names[0])
	if name == nil || d.Fits(e, cmp.Or(d.Needs(p, model.Idempotent), obstacle)) { // nil has had its error
		p.OnResult = name
		d.Use(e.Names[0])
	}
}

// chooseRules lists the rules nearest first, without those that a nearer one hides.
func (d *Directives) chooseRules(p *model.Policy, sig Signature) {
	seen := map[model.Rule]bool{}
	for _, e := range d.Entries {
		for _, w := range e.Names {
			if e.Name == "transient" && w.Text == "any" {
				p.TransientAny = true
			}
			for _, rule := range sig.Rules(w) {
				match := model.Rule{Kind: rule.Kind, Name: rule.Name}
				if !seen[match] {
					p.Rules = append(p.Rules, rule)
				}
				seen[match] = true
			}
		}
	}
}

// chooseReused lists what replayable and reset name among the method's parameters.
func (d *Directives) chooseReused(p *model.Policy, sig Signature) {
	if p.Safety == model.Unmarked && !p.Fallback {
		return
	}
	for _, e := range slices.Concat(d.All("replayable"), d.All("reset")) {
		for _, w := range e.Names {
			if param, _, _ := strings.Cut(w.Text, "."); sig.HasParam(param) {
				p.Reused = append(p.Reused, directive.Setting{Name: e.Name, Value: w.Text})
			}
		}
	}
}
