package policy

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

func (m *Method) chooseGuards() {
	p, breaker := m.Policy, m.Nearest("breaker")
	if breaker.Name != "" {
		p.Breaker = &breaker.Breaker
	}
	if e := m.Nearest("bulkhead"); !e.Off {
		p.Bulkhead = &e.Bulkhead
	}
	if e := m.Nearest("rate-limit"); !e.Off {
		p.RateLimit = &e.RateLimit
	}
	m.checkOff("partition")
	m.checkOff("log")
	if e := m.Nearest("partition"); !e.Off {
		place, obstacle := m.selectOfType(e.Names[0], shape.IsPartition,
			"a string, an integer, a bool, bytes, a fmt.Stringer or a pointer to one")
		if m.FitsName(e, e.Names[0], obstacle) {
			p.Partition, p.MaxPartitions = &place, e.Count
		}
	}
	var obstacle *Problem
	if breaker.Breaker.Off && m.Needs(model.Atomic) != nil {
		obstacle = m.Problemf("is never retried, and has no breaker to wait at").
			Fixf("remove the directive or breaker off")
	}
	p.WaitOut = m.take("wait-out", obstacle).Duration
}

// checkOff warns of an off that undoes nothing, where a parameter has that name.
func (m *Method) checkOff(name string) {
	i := slices.IndexFunc(m.entries, func(e Entry) bool { return e.Name == name && e.Off && e.Binding() })
	if i >= 0 && m.HasParam("off") &&
		!slices.ContainsFunc(m.entries, func(e Entry) bool { return e.Name == name && !e.Own }) {
		m.Warnf(m.entries[i].Pos, "%s off switches %[1]s off, and does not name the parameter; rename the parameter",
			name)
	}
}

// chooseLogged takes the values that the method has, nearest directive first.
func (m *Method) chooseLogged() {
	p := m.Policy
	for _, e := range m.All("log") {
		for _, w := range e.Names {
			place, obstacle := m.selectOfType(w, isPrintable, "a value that can be printed, such as one of its fields")
			m.tried(e, obstacle)
			if obstacle != nil {
				if e.Own {
					m.Fits(e, obstacle)
				}
				continue
			}
			m.Used[w] = true
			if !slices.ContainsFunc(p.Logged, func(other model.Place) bool { return other.Label == place.Label }) {
				p.Logged = append(p.Logged, place)
			}
		}
	}
}

// isPrintable rules out a context and a function, which would show only their insides.
func isPrintable(t types.Type) bool {
	return !shape.HasContext(t) && !shape.IsFunc(t)
}

// setting returns the entry for the named setting, or absent. Package setting decides whether it fits.
func (m *Method) setting(name string) Entry {
	method := setting.Method{
		Retried:       m.causes[setting.NeverRetried] == nil,
		Interruptible: m.causes[setting.Uninterruptible] == nil,
		Hedged:        m.causes[setting.NotHedged] == nil,
	}
	return m.take(name, m.causes[method.Misfit(name)])
}

// ChooseLimits adds to m's policy what ends an attempt's context. The obstacles come from its
// arguments and results: to giving an attempt a context that ends, and to running attempts at once.
func (m *Method) ChooseLimits(toInterrupt, toHedge *Problem) {
	toInterrupt = cmp.Or(m.needsContext(), toInterrupt.AsSurprise())
	m.causes[setting.Uninterruptible] = toInterrupt
	m.causes[setting.NotHedged] = cmp.Or(m.Needs(model.Idempotent), toInterrupt, toHedge, m.NeedsAttempts())

	p := m.Policy
	p.Uninterruptible = toInterrupt != nil
	p.Timeout = m.setting("timeout").Duration
	p.Hedge = m.setting("hedge").Duration
	p.Deadline = m.setting("deadline").Duration
	if p.Deadline > 0 && p.Uninterruptible {
		m.Notef("the deadline stops retries, but cannot interrupt an attempt")
	}
}

// NeedsAttempts returns an obstacle if m may have only one attempt.
func (m *Method) NeedsAttempts() *Problem {
	if m.Policy.MaxAttempts == 1 {
		return NewProblem("max-attempts is 1").Fixf("raise it, or remove the directive")
	}
	return nil
}
