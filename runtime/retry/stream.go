package retry

import (
	"context"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// A stream that has delivered nothing is healthy once it has been open for steadyTime.
// An iterator may connect only when it runs, so one that ends in a timeout may never
// have been open at all, and must have outlasted any usual timeout.
const (
	steadyTime         = 30 * time.Second
	steadyAfterTimeout = 5 * time.Minute
)

// streamState is what a Loop knows of a call whose attempts last as long as a stream.
type streamState struct {
	opened    bool   // some attempt has returned a stream, so the caller has its results
	delivered bool   // some attempt has made progress
	healthy   bool   // the latest has made progress, or is steady
	steady    bool   // the latest was open for long, so the next starts at once
	free      bool   // the next takes no token
	forbidden string // why no attempt may follow
}

// Opened says that the attempt has returned a stream, and lasts until that ends. It frees
// the attempt's slot in the bulkhead and lifts its time limit; the call's limits stand still
// until Done. If the time ran out first, Opened returns the error to pass to Done.
// The method needs [Policy.Outlives].
func (c *Loop) Opened() error {
	a := &c.attempt
	if err := a.end(nil); err != nil {
		return err
	}
	c.clock.read()
	a.open, a.began, a.expires = true, c.clock.elapsed, 0
	c.stream.opened = true
	a.pass.Open()
	c.leaveGuards() // a stream may be dropped with no word
	return nil
}

// Progress says that the attempt has delivered a part of its stream. The guards count a
// success. If the attempt fails later, the attempts and the backoff start afresh, and there
// is no fallback.
func (c *Loop) Progress() {
	c.stream.delivered = true
	c.markHealthy()
}

// Exempt runs deliver, with which a running attempt hands an item to the caller. The timeout
// stands still meanwhile, and then starts afresh. The deadline runs on.
func (c *Loop) Exempt(deliver func()) {
	a := &c.attempt
	if a.expires == 0 {
		deliver()
		return
	}
	if c.s.Deadline > 0 {
		c.clock.read()
		a.scope.Limit(max(c.untilDeadline(), 1))
	} else {
		a.scope.Limit(0)
	}
	deliver()
	c.clock.read()
	limit := max(c.attemptLimit(), 1)
	if a.scope.Limit(limit) {
		a.expires = c.clock.elapsed + limit
	}
}

func (c *Loop) markHealthy() {
	c.stream.healthy = true
	c.releaseGuards(guard.Result{Outcome: guard.Healthy, Limit: c.attempt.limit})
	c.reportGuards()
}

// Forbid has the call end with [ErrUnsafe] and the given reason in place of any further retry.
func (c *Loop) Forbid(why string) { c.stream.forbidden = why }

// SetContext has the call go on under ctx, which must derive from the context that it has.
// A stream uses it so that its Close can end a wait.
func (c *Loop) SetContext(ctx context.Context) { c.ctx = ctx }

// noteSteadiness counts a stream that has failed as healthy, if it was open for long enough.
func (c *Loop) noteSteadiness() {
	a, o := &c.attempt, &c.outcome
	// An attempt that feeds a sink is a stream from its start, unless its time limit ended it before any item.
	feeding := c.args.Stream && !c.stream.opened && (c.stream.healthy || !o.timedOut)
	c.stream.steady = false
	if !a.open && !feeding || !o.class.retryable() {
		return
	}
	age := c.clock.elapsed - a.began
	timeout := o.Timeout || o.Status == 408 || o.Status == 504
	c.stream.steady = age >= steadyAfterTimeout || age >= steadyTime && (c.stream.healthy || !timeout)
	if a.open {
		c.clock.exempt += age
	}
	if c.stream.steady {
		c.markHealthy()
	}
}

// restartLimits counts a healthy attempt as the first of a new call. The next takes no token,
// or a server's restart would end all but a budget's worth of its streams.
func (c *Loop) restartLimits() {
	if !c.stream.healthy {
		return
	}
	c.attempts, c.withheld, c.delay, c.waitOut = 1, 0, 0, waitOutState{}
	c.stream.healthy, c.stream.free = false, true
	if c.attempt.open || c.s.Deadline == 0 {
		c.clock.exempt = c.clock.elapsed
	}
}
