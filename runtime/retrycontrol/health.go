package retrycontrol

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Health sums up a method's guards and its recent calls.
type Health string

// The levels of health, worst first.
const (
	// Down means that the breaker is open, or that five or more calls failed and none got an answer.
	Down Health = "down"
	// Degraded means that a guard is holding attempts back, at least 1% of calls failed, none
	// succeeded, or unrecognised errors outnumber successes.
	Degraded Health = "degraded"
	// Flaky means that some attempts failed, and few calls or none; or that some errors are unrecognised.
	Flaky   Health = "flaky"
	Healthy Health = "healthy"
	Idle    Health = "idle" // it has had no recent call
)

var healths = []Health{Down, Degraded, Flaky, Healthy, Idle}

func (h Health) compare(other Health) int {
	return cmp.Compare(slices.Index(healths, h), slices.Index(healths, other))
}

// enough calls or attempts make a pattern.
const enough = 5

// lost returns how many calls the wrapper ended without an answer.
func (c Counts) lost() int64 { return c.GaveUp + c.Refused }

// judge returns the health of guards, and what is wrong with them, the breaker first.
func (g Guards) judge() (Health, []string) {
	var problems []string
	add := func(found bool, format string, values ...any) {
		if found {
			problems = append(problems, fmt.Sprintf(format, values...))
		}
	}
	add(g.Breaker == "open", "breaker open, next probe in %v", g.OpenFor.Round(time.Second/10))
	add(g.Breaker == "half-open", "breaker half-open")
	add(g.Limit > 0, "overloaded: limited to %d in flight", g.Limit)
	add(g.Pace > 0, "throttled: paced at %.1f/s", g.Pace)
	add(g.Paused > 0, "paused by the server for %v", g.Paused.Round(time.Millisecond))
	add(g.Slots > 0 && g.SlotsUsed >= g.Slots, "bulkhead full")
	add(g.MaxTokens > 0 && g.Tokens < 1, "retry budget spent")
	switch {
	case g.Breaker == "open":
		return Down, problems
	case problems != nil:
		return Degraded, problems
	}
	return Idle, nil
}

// note adds a problem, and lowers m's health to h.
func (m *Method) note(h Health, format string, values ...any) {
	if h.compare(m.Health) < 0 {
		m.Health = h
	}
	m.Problems = append(m.Problems, fmt.Sprintf(format, values...))
}

// judge adds what m's partitions and recent calls show to what its guards did.
func (m *Method) judge() {
	if n := len(m.Unhealthy); n > 0 && n == m.Partitions && m.Unhealthy[n-1].Health == Down {
		m.note(Down, "every partition is down")
	} else if n > 0 {
		m.note(Degraded, "%d of %d partitions unhealthy", n, m.Partitions)
	}
	c := m.Recent
	lost, answers := c.lost(), c.Succeeded+c.Errors
	switch {
	case lost > 0:
		level := Flaky
		if answers == 0 && lost >= enough {
			level = Down
		} else if 100*lost >= c.Calls {
			level = Degraded
		}
		m.note(level, "%s of calls failed: %s", percent(lost, c.Calls), strings.Join(slices.Sorted(maps.Keys(c.Reasons)), ", "))
	case c.FailedAttempts >= enough && answers == 0: // workers never give up
		m.note(Degraded, "every attempt failed")
	case c.Errors >= enough && c.Succeeded == 0:
		m.note(Degraded, "every call returned an error that is not retried")
	case c.FailedAttempts > 0:
		m.note(Flaky, "%s of attempts failed", percent(c.FailedAttempts, c.FailedAttempts+answers))
	case c.Calls > 0 && m.Health == Idle:
		m.Health = Healthy
	}
	// Such errors may be an outage or only answers, and the reader can say which.
	if c.Unrecognised >= enough && 100*c.Unrecognised >= c.Calls && c.Succeeded > 0 {
		level := Flaky
		if c.Unrecognised > c.Succeeded {
			level = Degraded
		}
		m.note(level, "%s of calls returned an error that nothing recognises: name it in //retry:transient or //retry:permanent",
			percent(c.Unrecognised, c.Calls))
	}
}

// percent rounds down, so that 100% is all.
func percent(part, whole int64) string {
	if p := 100 * part / whole; p > 0 {
		return fmt.Sprintf("%d%%", p)
	}
	return "under 1%"
}
