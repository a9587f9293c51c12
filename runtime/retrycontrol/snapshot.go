package retrycontrol

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/runtime/retry"
)

// A Snapshot is the state of a [Control] and its wrappers at one moment.
type Snapshot struct {
	Settings  string    `json:"settings"`         // the text in force
	Changed   time.Time `json:"changed,omitzero"` // when that was set
	Lines     []Line    `json:"lines"`            // its directives, in order
	Unmatched []Line    `json:"unmatched"`        // those that have a Problem
	Methods   []Method  `json:"methods"`          // the least healthy first

	Health         map[Health]int `json:"health"`                   // how many methods have each
	MethodsLeftOut int            `json:"methodsLeftOut,omitempty"` // of a response of [Control.Handler]
}

// A Line is one directive of the live settings.
type Line struct {
	Number  int    `json:"number"`
	Text    string `json:"text"`
	Methods int    `json:"methods"`           // how many it is in force for
	Problem string `json:"problem,omitempty"` // why it, or one of its globs, has no effect
}

// A Method is the state of one method of one wrapper.
type Method struct {
	Name     string   `json:"name"`    // such as "billing.Payments.Charge"
	Wrapper  int      `json:"wrapper"` // counted from 1, in the order in which they were made
	Health   Health   `json:"health"`
	Problems []string `json:"problems,omitempty"` // what is wrong, for people

	Safety string    `json:"safety"`
	Policy []Setting `json:"policy"`

	// Guards are those of the calls that name no partition.
	Guards           Guards      `json:"guards"`
	Partitions       int         `json:"partitions,omitempty"`
	Unhealthy        []Partition `json:"unhealthy,omitempty"`        // the least healthy first
	UnhealthyLeftOut int         `json:"unhealthyLeftOut,omitempty"` // of a response of [Control.Handler]

	Recent    Counts  `json:"recent"` // in the last minute, or up to ten seconds more
	Total     Counts  `json:"total"`
	LastError Failure `json:"lastError,omitzero"`
}

// A Setting is one part of a method's policy.
type Setting struct {
	Text string `json:"text"`           // as a directive, with its defaults filled in
	Line int    `json:"line,omitempty"` // of the live settings; 0 if it is from source, an option or a default
}

// A Partition is the state of the guards for one value of a partition directive.
type Partition struct {
	Value    string   `json:"value"`
	Health   Health   `json:"health"`
	Problems []string `json:"problems"`
	Guards   Guards   `json:"guards"`
}

// Guards is the state of a method's or a partition's guards. A guard that is not
// there leaves its fields zero.
type Guards struct {
	Breaker string        `json:"breaker,omitempty"` // "closed", "open" or "half-open"; the default guard's too
	OpenFor time.Duration `json:"openFor,omitempty"` // until the next probe

	// The default guard is shedding load while Limit or Pace is set.
	Limit    int     `json:"limit,omitempty"` // attempts that may be in flight
	InFlight int     `json:"inFlight,omitempty"`
	Pace     float64 `json:"pace,omitempty"` // attempts that may start each second

	Tokens    float64 `json:"tokens"` // retries left in the budget
	MaxTokens float64 `json:"maxTokens"`

	SlotsUsed int           `json:"slotsUsed,omitempty"` // of the bulkhead
	Slots     int           `json:"slots,omitempty"`
	Waiting   int           `json:"waiting,omitempty"` // attempts queued at the guards
	Paused    time.Duration `json:"paused,omitempty"`  // what is left of the pause that a server asked of the rate limit
}

// Snapshot returns the state of the settings and of every method. It changes
// nothing. A discarded wrapper is listed until the garbage collector has taken it.
func (c *Control) Snapshot() Snapshot {
	var methods []method // copies, as they are under this text
	c.mu.Lock()
	s, lines := Snapshot{Settings: c.text, Changed: c.changed, Health: map[Health]int{}}, slices.Clone(c.lines)
	for _, w := range c.sweep() {
		for _, m := range w.methods {
			methods = append(methods, *m)
		}
	}
	c.mu.Unlock() // what follows can take long, and may ask a breaker of the user's own

	inForce := map[*line]int{}
	s.Lines, s.Unmatched, s.Methods = []Line{}, []Line{}, make([]Method, len(methods))
	for i, m := range methods {
		s.Methods[i] = m.describe()
		s.Health[s.Methods[i].Health]++
		for _, l := range m.lines {
			inForce[l]++
		}
	}
	slices.SortStableFunc(s.Methods, func(a, b Method) int {
		return cmp.Or(a.Health.compare(b.Health), cmp.Compare(b.Recent.lost(), a.Recent.lost()), cmp.Compare(a.Name, b.Name))
	})
	slices.SortStableFunc(lines, func(a, b *line) int { return a.number - b.number })
	for _, l := range lines {
		described := Line{l.number, l.Text, inForce[l], l.problem(methods, inForce[l] > 0)}
		s.Lines = append(s.Lines, described)
		if described.Problem != "" {
			s.Unmatched = append(s.Unmatched, described)
		}
	}
	return s
}

// problem says why l, or one of its globs, has no effect.
func (l *line) problem(methods []method, inForce bool) string {
	for _, glob := range l.Methods {
		if !slices.ContainsFunc(methods, func(m method) bool { return m.matches(glob) }) {
			return glob.Text + " matches no Method, Interface.Method or package.Interface.Method"
		}
	}
	if inForce {
		return ""
	}
	problem := "no wrapper has this control"
	for _, m := range methods {
		switch misfit := m.Fits(l.Name); {
		case !l.covers(&m):
		case misfit != nil:
			problem = "it fits none of its methods: " + misfit.Error()
		case l.Name == "backoff" && !setBackoff(&m.policy, l.Backoff):
			problem = m.policy.Name + " has a backoff that it cannot adjust"
		default:
			return "other lines are nearer for all its methods"
		}
	}
	return problem
}

var safeties = [...]string{
	retry.Unmarked: "unmarked", retry.Atomic: "atomic", retry.Idempotent: "idempotent",
	retry.KeyAuto: "idempotent key=auto", retry.KeyParam: "idempotent with a key",
}

func (m *method) describe() Method {
	own, partitions := m.Status()
	d := Method{
		Name: m.policy.Name, Wrapper: m.wrapper.number, Safety: safeties[m.policy.Safety],
		Policy: m.describePolicy(), Guards: m.describeGuards(own), Partitions: len(partitions),
	}
	if own.Limiter {
		d.Policy = append(d.Policy, Setting{Text: "a limiter from WithLimiter"})
	}
	d.Total, d.Recent, d.LastError = m.counter.read()
	d.Health, d.Problems = d.Guards.judge()
	if m.policy.Breaker == (heldOpen{}) { // and so are those of all partitions
		d.Health, partitions = Down, nil
		d.Problems = []string{fmt.Sprintf("breaker held open by line %d", nearest(m.lines, "breaker").number)}
	}
	for _, status := range partitions {
		guards := m.describeGuards(status)
		if health, problems := guards.judge(); problems != nil {
			d.Unhealthy = append(d.Unhealthy, Partition{status.Partition, health, problems, guards})
		}
	}
	slices.SortFunc(d.Unhealthy, func(a, b Partition) int {
		return cmp.Or(a.Health.compare(b.Health), cmp.Compare(a.Value, b.Value))
	})
	d.judge()
	return d
}

func (m *method) describePolicy() (settings []Setting) {
	p, s := m.policy, settingsOf(m.policy)
	for _, setting := range s.List(p.Safety != retry.Unmarked) {
		switch {
		case setting.Name == "backoff" && setting.Value != "" && s.Backoff.Kind == "":
			setting.Value = fmt.Sprintf("(a %T) max-hint=%v", p.Backoff, p.MaxHint)
		case setting.Value != directive.DefaultGuard:
		case p.Breaker != nil:
			setting.Value = fmt.Sprintf("(a %T)", p.Breaker)
		default:
			setting = directive.Setting{Name: "default", Value: "guard"}
		}
		if l := nearest(m.lines, setting.Name); l != nil {
			settings = append(settings, Setting{setting.Name + " " + cmp.Or(setting.Value, "off"), l.number})
		} else if setting.Value != "" {
			settings = append(settings, Setting{Text: setting.String()})
		}
	}
	return settings
}

func (m *method) describeGuards(s retry.Status) Guards {
	g := Guards{
		s.Breaker.String(), s.OpenFor, s.Limit, s.InFlight, s.Pace,
		s.Tokens, s.MaxTokens, s.SlotsUsed, s.Slots, s.Waiting, s.Paused,
	}
	if m.policy.NoBreaker {
		g.Breaker = ""
	}
	if m.policy.Safety == retry.Unmarked { // the budget is nothing to it
		g.Tokens, g.MaxTokens = 0, 0
	}
	return g
}
