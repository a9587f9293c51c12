package retrycontrol

import (
	"context"
	"errors"
	"fmt"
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

// reasons are told apart in this order, since ErrOverloaded matches ErrBreakerOpen.
var reasons = [...]error{
	retry.ErrOverloaded, retry.ErrBreakerOpen, retry.ErrBulkheadFull, retry.ErrRateLimited,
	retry.ErrBudget, retry.ErrExhausted, retry.ErrDeadline, retry.ErrUnsafe,
}

// The things that are counted.
const (
	succeeded = iota
	answered
	gaveUp
	refused
	cancelled
	unrecognised
	failedAttempts
	retries
	hedges
	firstReason
	tallySize = firstReason + len(reasons)
)

type tally [tallySize]int64

// Recent counts are those of this period and the six before: a minute, or a little more.
const (
	periodSeconds = 10
	periods       = 7
)

func periodOf(t time.Time) int64 { return t.Unix() / periodSeconds }

// A counter keeps running totals, and a copy of them from the start of each recent
// period that had an event. So an event costs one addition, and nothing ticks.
type counter struct {
	totals [tallySize]atomic.Int64
	period atomic.Int64 // the latest that has a copy

	mu     sync.Mutex
	starts [periods]struct {
		period int64
		totals tally
	}
	last        Failure // its Text is whole and not redacted
	lastPassing bool
}

func (c *counter) observe(e retry.Event) {
	switch e.Kind {
	case retry.EventSuccess:
		c.add(succeeded)
	case retry.EventRetry:
		c.add(retries)
	case retry.EventHedge:
		c.add(hedges)
	case retry.EventAttempt:
		if e.Err != nil && e.Err != retry.ErrAgain { //nolint:errorlint // only the attempt's own counts
			c.attemptFailed(e)
		}
	case retry.EventStop:
		c.stopped(e)
	}
}

func (c *counter) stopped(e retry.Event) {
	switch {
	case e.Reason == nil:
		c.add(answered)
		if e.Class == retry.ClassUnknown {
			c.add(unrecognised)
		}
		return
	case errors.Is(e.Reason, context.Canceled):
		c.add(cancelled)
		return
	case e.Attempt == 0:
		c.add(refused)
	default:
		c.add(gaveUp)
	}
	for i, reason := range &reasons {
		if errors.Is(e.Reason, reason) {
			c.totals[firstReason+i].Add(1)
			return
		}
	}
}

// attemptFailed keeps the text of the error, since the error itself may hold on to a
// whole response. Answers such as "not found" can be many, so they are sampled, and
// do not hide a recent transient failure.
func (c *counter) attemptFailed(e retry.Event) {
	now, passing := time.Now(), e.Class == retry.ClassTransient || e.Class == retry.ClassNotApplied
	if passing {
		c.add(failedAttempts)
	} else {
		c.mu.Lock()
		age, lastPassing := now.Sub(c.last.Time), c.lastPassing
		c.mu.Unlock()
		if age < time.Second || lastPassing && age < time.Minute {
			return
		}
	}
	failure := Failure{Text: errorText(e.Err), Class: e.Class.String(), Partition: e.Partition, Time: now}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last, c.lastPassing = failure, passing
}

func errorText(err error) string {
	if classify.Of(err, nil).Malformed { // its Error method may never return
		return fmt.Sprintf("a malformed %T", err)
	}
	return fmt.Sprint(err)
}

func (c *counter) add(what int) {
	if period := periodOf(time.Now()); period != c.period.Load() {
		c.begin(period)
	}
	c.totals[what].Add(1)
}

func (c *counter) begin(period int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if start := &c.starts[uint64(period)%periods]; start.period != period {
		start.period, start.totals = period, c.load()
	}
	c.period.Store(period)
}

func (c *counter) load() (t tally) {
	for i := range t {
		t[i] = c.totals[i].Load()
	}
	return t
}

// maxText is the most bytes of an error or a partition's value that are shown.
const maxText = 300

func (c *counter) read(now time.Time) (total, recent Counts, last Failure) {
	c.mu.Lock()
	all, last := c.load(), c.last
	before := all
	for period := periodOf(now); period > periodOf(now)-periods; period-- {
		if start := &c.starts[uint64(period)%periods]; start.period == period {
			before = start.totals
		}
	}
	c.mu.Unlock()

	total = all.counts()
	for i := range all {
		all[i] -= before[i]
	}
	last.Text = clip(redact.Text(last.Text), maxText) // in this order, or a cut could hide what marks a secret
	return total, all.counts(), last
}

func (t *tally) counts() Counts {
	c := Counts{
		Succeeded: t[succeeded], Errors: t[answered], GaveUp: t[gaveUp], Refused: t[refused], Cancelled: t[cancelled],
		Unrecognised: t[unrecognised], FailedAttempts: t[failedAttempts], Retries: t[retries], Hedges: t[hedges],
	}
	c.Calls = c.Succeeded + c.Errors + c.GaveUp + c.Refused + c.Cancelled
	for i, n := range t[firstReason:] {
		if n > 0 {
			if c.Reasons == nil {
				c.Reasons = map[string]int64{}
			}
			c.Reasons[reasons[i].Error()] = n
		}
	}
	return c
}
