package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// Choose gives m its policy, unless calls go straight through. The time limits are left to
// ChooseLimits. noError says why nothing tells whether a call failed, if that is so.
func (m *Method) Choose(noError *Problem) {
	safety := m.Safety()
	if skipped := cmp.Or(noError, m.skipped()); skipped != nil {
		m.Notef("goes straight through: %s", skipped.Note())
		for _, e := range m.entries {
			judged := e.Name == "wrap-results" || e.Name == "result-error" && noError != nil // by those who need it
			if e.Own && e.Name != "skip" && e.Name != "once" && !judged && !e.Off {
				m.Fits(e, skipped)
			}
		}
		if (safety.Name == "idempotent" || safety.Name == "atomic") && noError != nil {
			m.passOver(safety, skipped, "skip")
		}
		return
	}
	m.Policy = &model.Policy{Fallback: !m.Nearest("fallback").Off, LastError: !m.Nearest("errors").Off}
	m.chooseSafety(safety)
	m.chooseRetries()
	m.chooseOnResult()
	m.chooseRules()
	m.chooseGuards()
	m.chooseLogged()
	m.chooseReused()
}

// isCleanup reports whether an open breaker must not block m.
func (m *Method) isCleanup() bool {
	return m.Name == "Close" || m.Name == "Shutdown" || m.Name == "Rollback"
}

// isNamed reports whether a directive that guards is meant for m in particular.
func (m *Method) isNamed() bool {
	return slices.ContainsFunc(m.entries, func(e Entry) bool { return e.Named && !e.Off && e.Name != "wrap-results" })
}

// skipped says why the method has no guard.
func (m *Method) skipped() *Problem {
	switch {
	case m.isCleanup() && !m.isNamed():
		return m.Problemf("must get through an open breaker, and has no directive of its own")
	case m.Safety().Name == "skip":
		return m.Problemf("is skipped").Fixf("mark it once, atomic or idempotent, or remove the directive")
	}
	return nil
}

func (m *Method) chooseSafety(e Entry) {
	switch p := m.Policy; {
	case e.Name == "atomic":
		p.Safety = model.Atomic
	case e.Name != "idempotent":
	case e.If.Given():
		condition, obstacle := m.condition(e)
		if m.FitsName(e, e.If, obstacle) {
			p.Safety, p.If = model.Idempotent, condition
		}
	case e.Names == nil:
		p.Safety = model.Idempotent
		if slices.ContainsFunc(m.In, shape.IsRequest) {
			m.Warnf(e.Pos, "%s takes an *http.Request, so a POST would be repeated too; "+
				"write //retry:idempotent if=retryhttp.Idempotent, or if= with a function of your own", m.Name)
		}
	case e.Names[0].Text == "auto":
		if m.Fits(e, m.needsContext().AsSurprise()) {
			p.Safety = model.KeyAuto
		}
	default:
		key, obstacle := m.selectOfType(e.Names[0], shape.IsKey,
			"a string, an integer, bytes, a fmt.Stringer or a pointer to one")
		if m.FitsName(e, e.Names[0], obstacle) {
			p.Safety, p.Key = model.KeyParam, &key
		}
	}
}

// Needs returns an obstacle if m is less safe than wanted. A safety that has just
// been reported as an error is not reported again.
func (m *Method) Needs(wanted model.Safety) *Problem {
	switch e := m.Safety(); {
	case m.Policy.Safety >= wanted || e.Binding() && e.Name == "idempotent":
		return nil
	case wanted == model.Atomic:
		return m.Problemf("%s", setting.NeverRetried).
			Fixf("mark it //retry:idempotent or //retry:atomic if that is true, or remove the directive")
	}
	return m.Problemf("is not idempotent").Fixf("mark it //retry:idempotent if that is true, or remove the directive")
}

func (m *Method) chooseRetries() {
	p, unmarked := m.Policy, m.Needs(model.Atomic)
	m.causes[setting.NeverRetried] = unmarked
	p.MaxAttempts = m.setting("max-attempts").Count
	p.MaxElapsed = m.setting("max-elapsed").Duration
	if !m.setting("backoff").Off {
		for _, e := range slices.Backward(m.All("backoff")) {
			m.adjustBackoff(e)
		}
	}
	// A method's own budget needs retries to limit. An unmarked method's successes feed a shared one.
	if e := m.Nearest("budget"); e.Name != "" && (!e.Own || m.Fits(e, unmarked)) {
		p.Budget = &e.Budget
	}
}

// adjustBackoff replaces the backoff so far, or changes it if e names no kind.
func (m *Method) adjustBackoff(e Entry) {
	b := &m.Policy.Backoff
	if e.Backoff == (directive.Backoff{MaxHint: e.Backoff.MaxHint}) { // a default backoff stays the default
		b.MaxHint = e.Backoff.MaxHint
		return
	}
	var ok bool
	*b, ok = e.Backoff.Over(*b)
	if !ok {
		m.Errorf(e.Pos, "%q does not agree with the %s backoff that it adjusts; "+
			"write the whole backoff, starting with its kind", e.Text, b.Kind)
	}
}

func (m *Method) chooseOnResult() {
	switch e := m.Nearest("on-result"); {
	case e.Off:
	case e.Func == nil: // it has had its error
		m.Used[e.Names[0]] = true
	case m.FitsName(e, e.Names[0], cmp.Or(m.Needs(model.Idempotent), m.needsResult(e))):
		m.Policy.OnResult = &e.Func.Source
	}
}

// chooseRules lists the rules nearest first, without those that a nearer one hides.
func (m *Method) chooseRules() {
	p, seen := m.Policy, map[model.Rule]bool{}
	for _, e := range m.entries {
		for _, rule := range e.Rules {
			match := model.Rule{Kind: rule.Kind, Name: rule.Name}
			if !seen[match] {
				p.Rules = append(p.Rules, rule)
			}
			seen[match] = true
		}
	}
	p.TransientAny = directive.Has(m.Listed("transient"), "any")
}

// chooseReused lists what replayable and reset name among the method's parameters.
func (m *Method) chooseReused() {
	for _, name := range []string{"replayable", "reset"} {
		for _, w := range m.Listed(name) {
			if param, _, _ := strings.Cut(w.Text, "."); m.Policy.Repeats() && m.HasParam(param) {
				m.Policy.Reused = append(m.Policy.Reused, directive.Setting{Name: name, Value: w.Text})
			}
		}
	}
}
