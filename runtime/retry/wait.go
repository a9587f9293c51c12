package retry

import (
	"context"
	"fmt"
	"time"

	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// backOff waits until a retry is due, or says why none may follow. A retry that finds no room
// at the default guard or the default budget takes its backoff, uses up an attempt, and asks again.
func (c *Loop) backOff() *Error {
	c.refresh()
	c.excuseFailure()
	for {
		if stop := c.checkRetry(); stop != nil {
			return stop
		}
		wait, stop := c.chooseWait()
		if stop != nil {
			return stop
		}
		var refused error
		if !c.waitOut.excusing {
			refused = c.reserve()
		}
		final := refused == guard.ErrSingledOut || refused == ErrBudget && c.s.Budget != nil //nolint:errorlint // returned bare
		if final && !c.worker() {
			return refusal(refused)
		}
		if refused != nil && c.worker() { // whose backoff may be too short to wait for room
			wait = max(wait, min(between(time.Second/2, time.Second), c.remaining()))
		}
		sure := refused == nil && !c.waitOut.last
		if stop := c.pause(wait, sure); stop != nil {
			return stop
		}
		if c.settleFailure() {
			refused = c.reserve()
		}
		if stop := c.checkStart(); stop != nil {
			return stop
		}
		if refused == nil {
			c.discard()
			return nil
		}
		c.withheld++
		c.outcome.Hint = 0 // it has been obeyed
		if c.outOfAttempts() {
			return refusal(refused)
		}
	}
}

// pause puts the arguments back, and waits. It first closes the failed attempt's results if a
// retry is sure to follow. Otherwise the caller may still get those.
func (c *Loop) pause(wait time.Duration, sure bool) *Error {
	if err := c.rewind(); err != nil {
		c.clock.read()
		if stop := c.interruption(); stop != nil {
			return stop
		}
		return unsafeArgument(err)
	}
	c.report(EventWait, wait)
	if sure {
		c.discard()
	}
	if c.attempt.discarded { // draining a body counts towards the wait
		before := c.clock.elapsed
		c.clock.read()
		wait -= c.clock.elapsed - before
	}
	c.sleep(wait)
	if c.args.Cancels { // the failed attempt may have touched an argument since
		return unsafeArgument(c.rewind())
	}
	return nil
}

// unsafeArgument returns the stop for an argument that cannot be sent, or nil if err is.
func unsafeArgument(err error) *Error {
	if err == nil {
		return nil
	}
	return &Error{Reason: ErrUnsafe, detail: err.Error(), causes: []error{err}}
}

// checkRetry applies the safety rule, and then the limits that do not depend on the wait.
func (c *Loop) checkRetry() *Error {
	o := &c.outcome
	inner, _ := o.Inner.(*Error) //nolint:errorlint // found bare
	switch {
	case c.args.Unmarked:
		return halt(ErrUnsafe, "it is not idempotent for these arguments")
	case c.safety == Unmarked && c.s.Safety == KeyParam:
		return halt(ErrUnsafe, "its key is not set")
	case c.safety == Unmarked:
		return halt(ErrUnsafe, "not marked atomic or idempotent")
	case c.safety == Atomic && o.class != ClassNotApplied:
		return halt(ErrUnsafe, "it may have taken effect")
	case c.stream.forbidden != "":
		return halt(ErrUnsafe, c.stream.forbidden)
	case o.Final && inner != nil:
		return halt(inner.Reason, "a wrapper below has given up")
	case o.Final:
		return halt(ErrExhausted, "the server asked for no retry")
	}
	if stop := c.checkLimits(0); stop != nil {
		return stop
	}
	switch {
	case c.s.breaker != nil && !c.patient() && c.guards.State() == guard.Open:
		return refusal(ErrBreakerOpen)
	case o.Hint <= c.longestHint():
		return nil
	case c.waitsOut():
		return halt(ErrExhausted, fmt.Sprintf("the server asked for %v, and wait-out is %v", o.Hint, c.s.WaitOut))
	}
	return halt(ErrDeadline, fmt.Sprintf("the server asked for %v, and max-hint is %v", o.Hint, c.s.MaxHint))
}

// checkLimits says why max-attempts or max-elapsed allows no attempt after wait, or returns nil.
func (c *Loop) checkLimits(wait time.Duration) *Error {
	switch {
	case c.outOfAttempts():
		return halt(ErrExhausted, "")
	case c.untilWaitOut() <= 0:
		return halt(ErrExhausted, "wait-out is "+c.s.WaitOut.String())
	case wait > c.untilMaxElapsed():
		return halt(ErrExhausted, "max-elapsed is "+c.s.MaxElapsed.String())
	}
	return nil
}

// used returns how many attempts count against max-attempts.
func (c *Loop) used() int {
	if c.waitsOut() {
		return c.attempts + c.withheld - c.waitOut.excused
	}
	return c.attempts + c.withheld
}

func (c *Loop) outOfAttempts() bool {
	limit := c.s.maxAttempts()
	return limit != Unlimited && c.used() >= limit
}

// afterThrottle is the default backoff after a throttle that names no wait.
var afterThrottle Backoff = Exponential{Base: setting.ThrottleBase}

// chooseWait returns the longer of the backoff and the server's hint, as the decider
// changes it, if the call has that much time.
func (c *Loop) chooseWait() (time.Duration, *Error) {
	backoff := c.s.Backoff
	if c.outcome.Throttled && c.outcome.Hint == 0 && backoff == (Exponential{}) {
		backoff = afterThrottle
	}
	if !c.stream.steady {
		c.delay = backoff.Delay(c.attempts+c.withheld, c.delay)
	}
	if c.delay < 0 {
		return 0, halt(ErrExhausted, "the backoff has ended")
	}
	hint, room := c.outcome.Hint, min(c.remaining(), c.untilMaxElapsed(), c.untilWaitOut())
	wait := hint
	if hint > 0 && hint < room { // up to a fifth later, or every client would wake at once
		wait += between(0, min(hint/5, (room-hint)/2))
	}
	wait = max(wait, min(c.delay, c.untilWaitOut()))

	if c.s.decider != nil {
		chosen, again := c.s.decider(c.ctx, c.event(EventWait, wait))
		c.clock.read()
		if stop := c.interruption(); stop != nil {
			return 0, stop
		}
		if !again {
			return 0, halt(ErrExhausted, "the decider said so")
		}
		wait = max(chosen, hint)
	}
	if left := c.remaining(); wait >= left && left < forever && wait <= c.untilMaxElapsed() {
		stop := halt(ErrDeadline, fmt.Sprintf("a wait of %v would pass the deadline", wait.Round(time.Millisecond)))
		stop.causes = []error{context.DeadlineExceeded}
		return 0, stop
	}
	return wait, c.checkLimits(wait)
}

// settleTime is the longest that a retry waits for a failed attempt to let go of an argument.
const settleTime = time.Second

// rewind readies the arguments for another attempt or the fallback, or says why it cannot.
func (c *Loop) rewind() error {
	if !c.args.Replayed() {
		return nil
	}
	ctx, cancel := context.WithTimeout(c.ctx, min(c.untilDeadline(), settleTime))
	defer cancel()
	return c.args.Rewind(ctx)
}

// sleep waits for d or the end of the context, and goes on under the latest settings. It
// looks each second whether those still allow another attempt, and whether an outage that the
// call is waiting out is over.
func (c *Loop) sleep(d time.Duration) {
	down := c.waitOut.excusing && !c.outcome.Throttled && c.outcome.Hint == 0
	for first := true; d > 0 && c.ctx.Err() == nil && !c.outOfAttempts(); first = false {
		guard.Sleep(c.ctx, min(d, c.s.poll), nil)
		d -= c.s.poll
		if down && c.answeredSinceFailure() {
			if !first || !c.waitOut.doubtful {
				break
			}
			down = false // others are being answered, so this is an ordinary backoff
		}
	}
	c.clock.read()
	c.refresh()
}
