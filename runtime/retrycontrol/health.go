package retrycontrol

import (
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
	return slices.Index(healths, h) - slices.Index(healths, other)
}

// enough calls or attempts make a pattern.
const enough = 5

// lost returns how many calls the wrapper ended without an answer.
func (c Counts) lost() int64 { return c.GaveUp + c.Refused }

// A Diagnosis is the health of a method or a partition.
type Diagnosis struct {
	Health   Health   `json:"health"`
	Problems []string `json:"problems,omitempty"` // what is wrong, for people
}

// note adds a problem if it was found, and lowers the health to h.
func (d *Diagnosis) note(found bool, h Health, format string, values ...any) {
	if found {
		d.Problems = append(d.Problems, fmt.Sprintf(format, values...))
		if h.compare(d.Health) < 0 {
			d.Health = h
		}
	}
}

// diagnose returns what is wrong with guards, the breaker first.
func (g Guards) diagnose() Diagnosis {
	d := Diagnosis{Health: Idle}
	d.note(g.Breaker == "open", Down, "breaker open, next probe in %v", g.OpenFor.Round(time.Second/10))
	d.note(g.Breaker == "half-open", Degraded, "breaker half-open")
	d.note(g.Limit > 0, Degraded, "overloaded: limited to %d in flight", g.Limit)
	d.note(g.Pace > 0, Degraded, "throttled: paced at %.1f/s", g.Pace)
	d.note(g.Paused > 0, Degraded, "paused by the server for %v", g.Paused.Round(time.Millisecond))
	d.note(g.Slots > 0 && g.SlotsUsed >= g.Slots, Degraded, "bulkhead full")
	d.note(g.MaxTokens > 0 && g.Tokens < 1, Degraded, "retry budget spent")
	return d
}

// noteCalls adds what recent calls show.
func (d *Diagnosis) noteCalls(c Counts) {
	if c.Calls > 0 && d.Health == Idle {
		d.Health = Healthy
	}
	lost, reasons := c.lost(), strings.Join(slices.Sorted(maps.Keys(c.Reasons)), ", ")
	d.note(lost > 0, flakyUnless(100*lost >= c.Calls), "%d of %d calls failed: %s", lost, c.Calls, reasons)
	d.note(lost >= enough && c.Succeeded+c.Errors == 0, Down, "no call got an answer")
	d.note(lost == 0 && c.FailedAttempts > 0, Flaky, "failed attempts: %d", c.FailedAttempts)
	d.note(lost == 0 && c.Succeeded == 0 && c.Errors+c.FailedAttempts >= enough, Degraded, "no call succeeded")

	// Such errors may be an outage or only answers, and the reader can say which.
	d.note(c.Unrecognised >= enough && 100*c.Unrecognised >= c.Calls, flakyUnless(c.Unrecognised > c.Succeeded),
		"%d of %d calls returned an error that nothing recognises: name it in //retry:transient or //retry:permanent",
		c.Unrecognised, c.Calls)
}

func flakyUnless(degraded bool) Health {
	if degraded {
		return Degraded
	}
	return Flaky
}
