package retry

import (
	"context"
	"fmt"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// backOff waits until a retry is due, or says why none may follow.
func (c *Loop) backOff() *Error {
	c.refresh()
	if stop := c.checkRetry(); stop != nil {
		return stop
	}
	wait, stop := c.chooseWait()
	if stop != nil {
		return stop
	}
	if !c.worker() && !c.takeToken() { // a worker waits for its token afterwards
		return refusal(ErrBudget)
	}
	if err := c.rewind(); err != nil {
		c.clock.read()
		if stop := c.interruption(); stop != nil {
			return stop
		}
		return &Error{Reason: ErrUnsafe, detail: err.Error(), causes: []error{err}}
	}
	c.reportWait(wait)
	c.discard()
	if c.attempt.discarded { // draining a body counts towards the wait
		before := c.clock.elapsed
		c.clock.read()
		wait -= c.clock.elapsed - before
	}
	c.sleep(wait)
	return nil
}

// checkRetry applies the safety rule, and then the limits that do not depend on the wait.
func (c *Loop) checkRetry() *Error {
	o := &c.outcome
	inner, _ := o.Inner.(*Error) //nolint:errorlint // found bare
	switch {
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
	if stop := c.checkLimits(0); stop != nil || c.worker() {
		return stop
	}
	if refused := c.guards.RefuseRetry(c.attempt.symptom); refused != nil {
		return refusal(refused)
	}
	if o.Hint > c.s.MaxHint {
		return halt(ErrDeadline, fmt.Sprintf("the server asked for %v, and max-hint is %v", o.Hint, c.s.MaxHint))
	}
	return nil
}

// checkLimits says why max-attempts or max-elapsed allows no attempt after wait, or returns nil.
func (c *Loop) checkLimits(wait time.Duration) *Error {
	switch {
	case c.outOfAttempts():
		return halt(ErrExhausted, "")
	case wait > c.untilMaxElapsed():
		return halt(ErrExhausted, "max-elapsed is "+c.s.MaxElapsed.String())
	}
	return nil
}

func (c *Loop) outOfAttempts() bool {
	limit := c.s.maxAttempts()
	return limit != Unlimited && c.attempts >= limit
}

// chooseWait returns the longer of the backoff and the server's hint, as the decider
// changes it, if the call has that much time.
func (c *Loop) chooseWait() (time.Duration, *Error) {
	if !c.stream.steady {
		c.delay = c.s.Backoff.Delay(c.attempts, c.delay)
	}
	if c.delay < 0 {
		return 0, halt(ErrExhausted, "the backoff has ended")
	}
	hint, room := c.outcome.Hint, min(c.remaining(), c.untilMaxElapsed())
	wait := hint
	if hint > 0 && hint < room { // up to a fifth later, or every client would wake at once
		wait += between(0, min(hint/5, (room-hint)/2))
	}
	wait = max(wait, c.delay)

	if c.s.decider != nil {
		proposal := c.event(EventWait)
		proposal.Wait = wait
		chosen, again := c.s.decider(c.ctx, proposal)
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
// looks each second whether those still allow another attempt.
func (c *Loop) sleep(d time.Duration) {
	for ; d > 0 && c.ctx.Err() == nil && !c.outOfAttempts(); d -= c.s.poll {
		guard.Sleep(c.ctx, min(d, c.s.poll), nil)
	}
	c.clock.read()
	c.refresh()
}
