package retry

import (
	"errors"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// use has the call go on under s, with the guards of its partition.
func (c *Loop) use(s *settings) {
	c.s, c.guards = s, s.guards
	if c.args.Partition != nil {
		c.guards, c.pin = c.args.Partition.Pin(&s.method.guards, c.args.PartitionText)
	}
}

// leaveGuards gives back what the call has from its guards between attempts.
func (c *Loop) leaveGuards() {
	c.returnToken()
	if c.pin != nil {
		c.pin.Unpin()
		c.pin = nil
	}
}

// refresh takes up the method's latest settings, and pins the partition again after a stream.
func (c *Loop) refresh() {
	latest := c.s.method.settings.Load()
	if latest.guards != c.s.guards || c.args.Partition != nil && c.pin == nil {
		c.leaveGuards()
		c.use(latest.forCall(c.ctx))
	}
}

// awaitAdmission takes the next attempt past the guards. A worker asks again until they admit it.
func (c *Loop) awaitAdmission() *Error {
	for {
		stop := c.admit(false)
		switch {
		case stop == nil:
			return nil
		case errors.Is(stop.Reason, guard.ErrOutdated):
			c.refresh()
		case c.waitsOut(stop):
			wait := min(between(0, workerPoll), c.remaining())
			if stop := c.checkLimits(wait); stop != nil {
				return stop
			}
			c.sleep(wait)
		case c.attempts == 0 && c.s.AlwaysAttempt:
			c.attempts = 1
			c.attempt = attempt{number: 1, running: true}
			return nil
		default:
			return stop
		}
	}
}

// workerPoll is the longest that a worker waits before it asks a guard again.
const workerPoll = 2 * time.Second

// worker reports whether the call waits out refusals and hints.
func (c *Loop) worker() bool { return c.safety != Unmarked && c.s.maxAttempts() == Unlimited }

// waitsOut reports whether the call asks again after the given stop.
func (c *Loop) waitsOut(stop *Error) bool {
	tooLate := errors.Is(stop.Reason, ErrRateLimited) && c.remaining() < forever
	return stop.refused && !tooLate && c.worker()
}

// admit asks once whether an attempt may start, and if so makes it the call's latest. A hedge
// waits for no guard.
func (c *Loop) admit(hedge bool) *Error {
	if stop := c.checkStart(); stop != nil {
		return stop
	}
	if c.attempts > 0 && !c.takeToken() {
		return refusal(ErrBudget)
	}
	var pass guard.Pass
	waited, refused := pass.Acquire(c.ctx, c.guards, c.request(hedge))
	if waited {
		c.clock.read()
		stop := c.interruption()
		if refused == nil {
			stop = c.checkStart()
		}
		if stop != nil {
			pass.Release(guard.Unsent)
			return stop
		}
	}
	if refused != nil {
		c.reportGuards()
		if refused == ErrBreakerOpen { //nolint:errorlint // set bare
			return c.s.refusal
		}
		return refusal(refused)
	}
	c.attempts++
	c.attempt = attempt{number: c.attempts, hedge: hedge, running: true, pass: pass, token: c.token}
	c.token, c.stream.free = guard.Permit{}, false
	c.reportStart()
	return nil
}

// checkStart says why the call's own limits allow no attempt now, or returns nil.
func (c *Loop) checkStart() *Error {
	if stop := c.interruption(); stop != nil || c.attempts == 0 {
		return stop
	}
	return c.checkLimits(0)
}

// request tells the guards about the next attempt.
func (c *Loop) request(hedge bool) guard.Request {
	r := guard.Request{Patience: c.untilDeadline(), Timeout: c.s.Timeout}
	if !c.worker() {
		r.After = c.attempt.symptom
	}
	if hedge {
		r.Patience, r.After = 0, guard.Timeout
	} else if c.attempts > 0 {
		r.Patience = min(r.Patience, c.untilMaxElapsed())
	}
	return r
}

// takeToken has the budget pay for the next attempt, and reports whether it did.
func (c *Loop) takeToken() bool {
	budget := c.guards.Active[guard.BudgetKind]
	if budget == nil || c.token.IsToken() || c.stream.free {
		return true
	}
	var refused error
	c.token, refused = budget.Acquire(c.ctx, guard.Request{Patience: c.remaining()})
	return refused == nil
}

// returnToken gives back a token whose attempt will not start.
func (c *Loop) returnToken() {
	if c.token.IsToken() {
		c.guards.Active[guard.BudgetKind].Release(c.token, guard.Unsent)
		c.token = guard.Permit{}
	}
}

// guardResult returns what the latest attempt showed of its dependency.
func (c *Loop) guardResult() (r guard.Result) {
	o := &c.outcome
	if !c.clock.start.IsZero() && !c.args.Stream && (c.s.timed || c.attempts > 1) {
		r.Began = c.clock.start.Add(c.attempt.began)
	}
	inner, _ := o.Inner.(*Error) //nolint:errorlint // found bare
	switch {
	case o.cancelled, inner != nil && inner.Attempts == 0:
		r.Outcome = guard.Ignored
	case o.class.retryable() && !o.again:
		longestPause := c.s.MaxHint
		if c.worker() {
			longestPause = max(longestPause, time.Hour)
		}
		r.Outcome, r.Ended, r.Remaining = guard.Failed, c.clock.start.Add(c.clock.elapsed), c.remaining()
		r.TimedOut, r.CallerExpired = o.timedOut || o.Timeout, o.callerExpired
		r.Throttled, r.Hint = o.Throttled, min(o.Hint, longestPause)
	}
	return r
}

// releaseGuards tells the guards and the budget how the latest attempt went, unless they know.
func (c *Loop) releaseGuards(r guard.Result) {
	a := &c.attempt
	if !a.running {
		return
	}
	a.running, a.symptom = false, r.Symptom()
	budget := c.guards.Active[guard.BudgetKind]
	paid := a.number == 1 || a.token.IsToken() && !a.hedge // a hedge spends its token for good
	if budget != nil && paid && !c.outcome.again {
		budget.Release(a.token, r)
	}
	a.pass.Release(r)
}
