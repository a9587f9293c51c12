package retrycontrol

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

// A Snapshot is the state of a [Control] and its wrappers at one moment.
type Snapshot struct {
	Settings  string    `json:"settings"`         // the text in force
	Changed   time.Time `json:"changed,omitzero"` // when that was set
	Lines     []Line    `json:"lines"`            // its directives, in order
	Unmatched []Line    `json:"unmatched"`        // those that have a Problem
	Methods   []Method  `json:"methods"`          // the least healthy first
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
	Guards     Guards      `json:"guards"`
	Partitions int         `json:"partitions,omitempty"`
	Unhealthy  []Partition `json:"unhealthy,omitempty"` // the least healthy first

	Recent    Counts  `json:"recent"` // in the last minute, or up to ten seconds more
	Total     Counts  `json:"total"`
	LastError Failure `json:"lastError,omitzero"`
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
	Waiting   int           `json:"waiting,omitempty"` // attempts queued at the bulkhead and the rate limit
	Paused    time.Duration `json:"paused,omitempty"`  // what is left of the pause that a server asked of the rate limit
}

// Snapshot returns the state of the settings and of every method. It changes
// nothing. A discarded wrapper is listed until the garbage collector has taken it.
func (c *Control) Snapshot() Snapshot {
	var views []view
	c.mu.Lock()
	s, lines := Snapshot{Settings: c.text, Changed: c.changed}, c.lines
	for _, w := range c.sweep() {
		for _, m := range w.methods {
			views = append(views, view{m, m.lines, m.Policy()})
		}
	}
	c.mu.Unlock() // what follows can take long, and may ask a breaker of the user's own

	s.Lines, s.Unmatched, s.Methods = describeLines(lines, views), []Line{}, make([]Method, len(views))
	for _, l := range s.Lines {
		if l.Problem != "" {
			s.Unmatched = append(s.Unmatched, l)
		}
	}
	now := time.Now()
	for i, v := range views {
		s.Methods[i] = v.describe(now)
	}
	slices.SortStableFunc(s.Methods, func(a, b Method) int {
		return cmp.Or(a.Health.compare(b.Health), cmp.Compare(b.Recent.lost(), a.Recent.lost()),
			cmp.Compare(b.Recent.FailedAttempts, a.Recent.FailedAttempts), strings.Compare(a.Name, b.Name))
	})
	return s
}

// A view is a method as it was under one text.
type view struct {
	*method
	lines  []*line
	policy retry.Policy
}

func (v view) describe(now time.Time) Method {
	own, partitions := v.Status()
	m := Method{
		Partitions: len(partitions),
		Name:       v.policy.Name, Wrapper: v.wrapper.number, Safety: safeties[v.policy.Safety],
		Policy: describePolicy(v.policy, v.lines), Guards: v.guardState(own),
	}
	if own.Limiter {
		m.Policy = append(m.Policy, Setting{Text: "a limiter from WithLimiter"})
	}
	m.Total, m.Recent, m.LastError = v.counter.read(now)
	_, held := v.policy.Breaker.(heldOpen)
	for _, status := range partitions {
		p := Partition{Value: status.Partition, Guards: v.guardState(status)}
		if found := judgeGuards(p.Guards); found.problems != nil && !held {
			p.Health, p.Problems = found.health, found.problems
			m.Unhealthy = append(m.Unhealthy, p)
		}
	}
	slices.SortFunc(m.Unhealthy, func(a, b Partition) int { return cmp.Or(a.Health.compare(b.Health), strings.Compare(a.Value, b.Value)) })

	found := judgeGuards(m.Guards)
	if held {
		found.problems[0] = fmt.Sprintf("breaker held open by line %d", nearest(v.lines, "breaker").number)
	}
	found.addPartitions(m.Unhealthy, m.Partitions)
	found.addCalls(m.Recent)
	m.Health, m.Problems = found.health, found.problems
	return m
}

func (v view) guardState(s retry.Status) Guards {
	g := Guards{
		Breaker: when(!v.policy.NoBreaker, s.Breaker.String()), OpenFor: s.OpenFor,
		Limit: s.Limit, InFlight: s.InFlight, Pace: s.Pace, SlotsUsed: s.SlotsUsed, Slots: s.Slots, Waiting: s.Waiting, Paused: s.Paused,
	}
	if v.policy.Safety != retry.Unmarked { // or the budget is nothing to it
		g.Tokens, g.MaxTokens = s.Tokens, s.MaxTokens
	}
	return g
}

func describeLines(lines []*line, views []view) []Line {
	inForce := map[*line]int{}
	for _, v := range views {
		for _, l := range v.lines {
			inForce[l]++
		}
	}
	described := make([]Line, len(lines))
	inOrder := slices.SortedFunc(slices.Values(lines), func(a, b *line) int { return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.Pos, b.Pos)) })
	for i, l := range inOrder {
		described[i] = Line{Number: l.number, Text: l.Text, Methods: inForce[l], Problem: lineProblem(l, views, inForce[l] > 0)}
	}
	return described
}

func lineProblem(l *line, views []view, inForce bool) string {
	if len(views) == 0 {
		return "no wrapper has this control"
	}
	for i, g := range l.globs {
		if !slices.ContainsFunc(views, func(v view) bool { return g.matches(v.name) }) {
			return l.Methods[i].Text + " matches no Method, Interface.Method or package.Interface.Method"
		}
	}
	if inForce {
		return ""
	}
	var obstacle string
	for _, v := range views {
		switch {
		case !l.covers(v.name):
		case v.Fits(l.Name) != nil:
			obstacle = cmp.Or(obstacle, v.Fits(l.Name).Error())
		case l.Name == "backoff" && l.Backoff.Kind == "" && !setBackoff(&v.policy, l.Backoff):
			obstacle = cmp.Or(obstacle, v.policy.Name+" has a backoff that it cannot adjust")
		default:
			return "other lines are nearer for all its methods"
		}
	}
	return "it fits none of its methods: " + obstacle
}
