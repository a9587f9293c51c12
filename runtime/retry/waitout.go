package retry

import (
	"errors"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// waitOutState is what a call with [Policy.WaitOut] knows of its failures.
type waitOutState struct {
	started bool
	began   time.Duration // its first failure or refusal, on the call's clock
	excused int           // failed attempts that do not count

	// These are about the latest failure.
	excusing   bool // it is among the excused
	doubtful   bool // but counts after all once another call has been answered
	last       bool // and then no attempt is left
	tries      int
	recoveries uint32 // of the guards, when it came
}

// worker reports whether the call has unlimited attempts.
func (c *Loop) worker() bool { return c.safety != Unmarked && c.s.maxAttempts() == Unlimited }

// waitsOut reports whether the call has a wait-out. An overriding max-attempts ends that.
func (c *Loop) waitsOut() bool {
	return c.s.WaitOut > 0 && c.s.method.settings.Load().attemptCap <= 0
}

// patient reports whether the call waits for a dependency that is down.
func (c *Loop) patient() bool { return c.worker() || c.waitsOut() }

// asksAgain reports whether the call waits out the given stop of an attempt, and starts the wait.
func (c *Loop) asksAgain(stop *Error) bool {
	tooLate := errors.Is(stop.Reason, ErrRateLimited) && c.remaining() < forever
	waits := c.worker() || c.waitsOut() && errors.Is(stop.Reason, ErrBreakerOpen)
	if !stop.refused || tooLate || !waits {
		return false
	}
	c.startWaitOut()
	return true
}

func (c *Loop) startWaitOut() {
	if w := &c.waitOut; c.waitsOut() && !w.started {
		c.clock.read()
		w.started, w.began = true, c.clock.elapsed
	}
}

// untilWaitOut returns what is left of the wait-out.
func (c *Loop) untilWaitOut() time.Duration {
	if !c.waitOut.started || !c.waitsOut() {
		return forever
	}
	return c.s.WaitOut - (c.clock.elapsed - c.waitOut.began)
}

// longestHint returns the longest wait that the server may ask for.
func (c *Loop) longestHint() time.Duration {
	switch {
	case c.waitsOut():
		return c.untilWaitOut()
	case c.worker():
		return forever
	}
	return c.s.MaxHint
}

// excuseFailure keeps the latest failure from counting if it may be the dependency's, and not the record's.
func (c *Loop) excuseFailure() {
	c.settleFailure()
	w, o := &c.waitOut, &c.outcome
	w.excusing, w.doubtful, w.last = false, false, false
	if !c.waitsOut() || o.again {
		return
	}
	c.startWaitOut()
	certain := o.Throttled || c.guards.State() != guard.Closed
	if certain || o.Status != 500 { // which shows a server that is up
		w.last = !certain && c.outOfAttempts()
		w.excusing, w.doubtful, w.recoveries = true, !certain, c.guards.Recoveries()
		w.tries = max(o.Tries, 1)
		w.excused += w.tries
	}
}

func (c *Loop) answeredSinceFailure() bool { return c.guards.Recoveries() != c.waitOut.recoveries }

// settleFailure counts a doubtful failure if other calls have been answered, and reports whether it did.
func (c *Loop) settleFailure() (counted bool) {
	w := &c.waitOut
	if !w.doubtful || !c.answeredSinceFailure() {
		return false
	}
	w.excusing, w.doubtful = false, false
	w.excused -= w.tries
	return true
}
