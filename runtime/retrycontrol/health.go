package retrycontrol

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

// Health sums up a method's guards and its recent calls.
type Health string

// The levels of health, worst first.
const (
	Down     Health = "down"     // its breaker is open, or five or more calls failed and none got an answer
	Degraded Health = "degraded" // a guard is holding attempts back, at least 1% of calls failed, or none succeeded; or unrecognised errors outnumber successes
	Flaky    Health = "flaky"    // some attempts failed, and few calls or none; or some errors are unrecognised
	Healthy  Health = "healthy"
	Idle     Health = "idle" // it has had no recent call
)

var healths = []Health{Down, Degraded, Flaky, Healthy, Idle}

func (h Health) compare(other Health) int {
	return cmp.Compare(slices.Index(healths, h), slices.Index(healths, other))
}

// enough calls or attempts make a pattern.
const enough = 5

// lost returns how many calls the wrapper ended without an answer.
func (c Counts) lost() int64 { return c.GaveUp + c.Refused }

// findings are what is wrong with a method or a partition.
type findings struct {
	health   Health // the worst found
	problems []string
}

func (f *findings) add(h Health, format string, values ...any) {
	if h.compare(f.health) < 0 {
		f.health = h
	}
	f.problems = append(f.problems, fmt.Sprintf(format, values...))
}

// judgeGuards puts the breaker first.
func judgeGuards(g Guards) findings {
	f := findings{health: Idle}
	switch g.Breaker {
	case retry.BreakerOpen.String():
		f.add(Down, "breaker open%s", when(g.OpenFor > 0, ", next probe in "+short(g.OpenFor)))
	case retry.BreakerHalfOpen.String():
		f.add(Degraded, "breaker half-open")
	}
	if g.Limit > 0 {
		f.add(Degraded, "overloaded: limited to %d in flight", g.Limit)
	}
	if g.Pace > 0 {
		f.add(Degraded, "throttled: paced at %.1f/s", g.Pace)
	}
	if g.Paused > 0 {
		f.add(Degraded, "paused by the server for %s", short(g.Paused))
	}
	if g.Slots > 0 && g.SlotsUsed >= g.Slots {
		f.add(Degraded, "bulkhead full")
	}
	if g.MaxTokens > 0 && g.Tokens < 1 {
		f.add(Degraded, "retry budget spent")
	}
	return f
}

func (f *findings) addPartitions(unhealthy []Partition, all int) {
	switch n := len(unhealthy); {
	case n == 0:
	case n == all && unhealthy[n-1].Health == Down:
		f.add(Down, "every partition is down")
	default:
		f.add(Degraded, "%s of %s partitions unhealthy", commas(n), commas(all))
	}
}

func (f *findings) addCalls(c Counts) {
	lost, answers := c.lost(), c.Succeeded+c.Errors
	switch {
	case lost > 0:
		level := Flaky
		if answers == 0 && lost >= enough {
			level = Down
		} else if 100*lost >= c.Calls {
			level = Degraded
		}
		f.add(level, "%s of calls failed%s", percent(lost, c.Calls), commonest(c.Reasons))
	case c.FailedAttempts >= enough && answers == 0: // workers never give up
		f.add(Degraded, "every attempt failed")
	case c.Errors >= enough && c.Succeeded == 0:
		f.add(Degraded, "every call returned an error that is not retried")
	case c.FailedAttempts > 0:
		f.add(Flaky, "%s of attempts failed", percent(c.FailedAttempts, c.FailedAttempts+answers))
	case c.Calls > 0 && f.health == Idle:
		f.health = Healthy
	}
	// Such errors may be an outage or only answers, and the reader can say which.
	if c.Unrecognised >= enough && 100*c.Unrecognised >= c.Calls && c.Succeeded > 0 {
		level := Flaky
		if c.Unrecognised > c.Succeeded {
			level = Degraded
		}
		f.add(level, "%s of calls returned an error that nothing recognises: name it in //retry:transient or //retry:permanent",
			percent(c.Unrecognised, c.Calls))
	}
}

func commonest(reasons map[string]int64) string {
	if len(reasons) == 0 {
		return ""
	}
	top := slices.MaxFunc(slices.Sorted(maps.Keys(reasons)), func(a, b string) int { return cmp.Compare(reasons[a], reasons[b]) })
	return when(len(reasons) > 1, ", mostly") + ": " + top
}

// percent rounds down, so that 100% is all.
func percent(part, whole int64) string {
	if p := 100 * part / whole; p > 0 {
		return fmt.Sprintf("%d%%", p)
	}
	return "under 1%"
}

func short(d time.Duration) string {
	if d < time.Second {
		return d.Round(time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

func commas[N int | int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}
