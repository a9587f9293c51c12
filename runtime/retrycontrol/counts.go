package retrycontrol

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/classify"
	"github.com/retrygen/retrygen/runtime/internal/redact"
	"github.com/retrygen/retrygen/runtime/retry"
)

// Counts say how a method's calls have gone. A call is counted when it ends.
type Counts struct {
	Calls     int64 `json:"calls"` // the sum of the next five
	Succeeded int64 `json:"succeeded"`
	Errors    int64 `json:"errors"`    // returned a permanent or unknown error, which is an answer
	GaveUp    int64 `json:"gaveUp"`    // stopped after at least one attempt
	Refused   int64 `json:"refused"`   // stopped before any
	Cancelled int64 `json:"cancelled"` // by the caller

	Unrecognised int64 `json:"unrecognised,omitempty"` // those of Errors that no rule or directive knows

	FailedAttempts int64 `json:"failedAttempts"` // transient or not applied
	Retries        int64 `json:"retries"`
	Hedges         int64 `json:"hedges"`

	// Reasons divides GaveUp and Refused by the text of the [retry.Error]'s Reason.
	Reasons map[string]int64 `json:"reasons,omitempty"`
}

// A Failure is an error that an attempt returned.
type Failure struct {
	Text      string    `json:"text"` // without queries and credentials, and cut short
	Class     string    `json:"class"`
	Partition string    `json:"partition,omitempty"`
	Time      time.Time `json:"time"`
}

// Recent counts are those of this period and the six before: a minute, or a little more.
const (
	period  = 10 * time.Second
	periods = 7
)

// A clock holds the number of the current period, so that a call need not read the time. It is 0
// from the end of a period until the next call, so nothing ticks in an idle program.
type clock struct{ atomic.Int64 }

func (c *clock) read() int64 {
	n := c.Load()
	if n == 0 {
		now := time.Duration(time.Now().UnixNano())
		n = int64(now / period)
		c.Store(n)
		time.AfterFunc(period-now%period, func() { c.Store(0) })
	}
	return n
}

// A counter counts a method's events. A success takes no lock.
type counter struct {
	clock     *clock
	period    atomic.Int64 // that of the newest window
	successes atomic.Int64

	mu          sync.Mutex
	windows     []window // one for all time, and then one from each recent period that had an event
	last        Failure  // its Text is whole and not redacted
	lastPassing bool
}

// A window counts from the start of a period until now.
type window struct {
	Counts // but for Calls and Succeeded
	period int64
	before int64 // the successes at its start
}

func (c *counter) observe(e *retry.Event) {
	if e.Kind == retry.EventAttempt && (e.Err == nil || e.Err == retry.ErrAgain) { //nolint:errorlint // only the attempt's own counts
		return
	}
	if now := c.clock.read(); now != c.period.Load() {
		c.begin(now)
	}
	if e.Kind == retry.EventSuccess {
		c.successes.Add(1)
	} else {
		c.count(e)
	}
}

func (c *counter) begin(now int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.period.Swap(now) != now {
		c.windows = append(c.windows, window{period: now, before: c.successes.Load()})
		c.windows = slices.Delete(c.windows, 1, max(len(c.windows)-periods, 1))
	}
}

func (c *counter) count(e *retry.Event) {
	passing := e.Class == retry.ClassTransient || e.Class == retry.ClassNotApplied
	c.mu.Lock()
	for i := range c.windows {
		c.windows[i].add(e, passing)
	}
	// Answers such as "not found" can be many, so they are sampled, and do not hide a recent transient failure.
	age := time.Since(c.last.Time)
	keep := e.Kind == retry.EventAttempt && (passing || age >= time.Minute || age >= time.Second && !c.lastPassing)
	c.mu.Unlock()
	if !keep {
		return
	}
	text := fmt.Sprintf("a malformed %T", e.Err) // whose Error method may never return
	if !classify.Of(e.Err, nil).Malformed {
		text = fmt.Sprint(e.Err) // and not the error, which may hold on to a whole response
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last, c.lastPassing = Failure{text, e.Class.String(), e.Partition, time.Now()}, passing
}

func (c *Counts) add(e *retry.Event, passing bool) {
	switch {
	case e.Kind == retry.EventRetry:
		c.Retries++
	case e.Kind == retry.EventHedge:
		c.Hedges++
	case e.Kind == retry.EventAttempt && passing:
		c.FailedAttempts++
	case e.Kind != retry.EventStop:
	case e.Reason == nil:
		c.Errors++
		if e.Class == retry.ClassUnknown {
			c.Unrecognised++
		}
	case errors.Is(e.Reason, context.Canceled):
		c.Cancelled++
	default:
		if e.Attempt == 0 {
			c.Refused++
		} else {
			c.GaveUp++
		}
		if c.Reasons == nil {
			c.Reasons = map[string]int64{}
		}
		c.Reasons[e.Reason.Error()]++
	}
}

// since returns the counts from the start of a period, or of all time for 0. It needs mu.
func (c *counter) since(period int64) Counts {
	for _, w := range c.windows {
		if w.period >= period {
			w.Succeeded, w.Reasons = c.successes.Load()-w.before, maps.Clone(w.Reasons)
			w.Calls = w.Succeeded + w.Errors + w.lost() + w.Cancelled
			return w.Counts
		}
	}
	return Counts{}
}

func (c *counter) read() (total, recent Counts, last Failure) {
	c.mu.Lock()
	total, recent, last = c.since(0), c.since(time.Now().UnixNano()/int64(period)-periods+1), c.last
	c.mu.Unlock()
	last.Text = clip(redact.Text(last.Text)) // in this order, or a cut could hide what marks a secret
	return total, recent, last
}

// clip cuts a text to the 300 bytes that are shown.
func clip(text string) string {
	if len(text) <= 300 {
		return text
	}
	return strings.ToValidUTF8(text[:300], "") + "…"
}
