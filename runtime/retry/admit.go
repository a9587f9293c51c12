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

// awaitAdmission takes the next attempt past the guards. A patient call asks again until they admit it.
func (c *Loop) awaitAdmission() *Error {
	for {
		stop := c.admit(false)
		switch {
		case stop == nil:
			return nil
		case errors.Is(stop.Reason, guard.ErrOutdated):
			c.refresh()
		case c.asksAgain(stop):
			wait := min(between(0, time.Second), c.remaining(), c.untilWaitOut())
			if stop := c.checkLimits(wait); stop != nil {
				return stop
			}
			c.sleep(wait)
		case c.attempts == 0 && c.s.AlwaysAttempt:
			c.startAttempt(false, 0)
			return nil
		default:
			return stop
		}
	}
}

// admit asks once whether an attempt may start, and if so makes it the call's latest. A hedge
// waits for no guard.
func (c *Loop) admit(hedge bool) *Error {
	if stop := c.checkStart(); stop != nil {
		return stop
	}
	ticket, admitted := c.guards.Admit()
	if !admitted && c.attempts == 0 && c.guards.Watching() {
		c.clock.read()
	}
	// The default guard must see first attempts, to which retries yield, and those of patient calls.
	if admitted || c.attempts > 0 && !c.patient() && c.guards.Unrestricted() {
		c.startAttempt(hedge, c.limit()).Adopt(c.guards, ticket)
		c.reportStart()
		return nil
	}
	var pass guard.Pass
	request := c.request(hedge)
	waited, refused := pass.Acquire(c.ctx, c.guards, request)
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
	c.reportGuards()
	if refused != nil {
		if refused == ErrBreakerOpen { //nolint:errorlint // set bare
			return c.s.refusal
		}
		return refusal(refused)
	}
	*c.startAttempt(hedge, request.Limit) = pass
	c.reportStart()
	return nil
}

// startAttempt makes a new attempt the call's latest, and returns its pass to be filled in.
func (c *Loop) startAttempt(hedge bool, limit time.Duration) *guard.Pass {
	a := &c.attempt
	if c.attempts > 0 {
		*a = attempt{token: c.token}
		c.token, c.stream.free = guard.Permit{}, false
	}
	c.attempts++
	a.number, a.hedge, a.running = c.attempts, hedge, true
	a.timed, a.limit = c.clock.start != 0, limit
	return &a.pass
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
	r := guard.Request{
		Now: c.clock.latest(), Patience: c.untilDeadline(), Limit: c.limit(), After: c.failure, Patient: c.patient(),
	}
	if hedge {
		r.Patience = 0
		return r
	}
	if c.attempts > 0 || c.patient() {
		r.Patience = min(r.Patience, c.untilMaxElapsed())
	}
	if !c.guards.Watching() || c.s.breaker != nil {
		return r
	}
	r.Queue = min(r.Patience, c.remaining()/2) // the rest is for the attempt
	switch {
	case c.patient():
		c.startWaitOut()
		r.Backoffs = time.Hour
		r.Queue = min(r.Queue, c.untilWaitOut())
	case c.s.Fallback || c.s.AlwaysAttempt && c.attempts == 0:
		r.Queue = 0
	case c.safety == Unmarked:
		r.Attempts = 1
	default:
		r.Attempts = min(c.s.maxAttempts()-c.used(), 100)
		if c.guards.Restricted() {
			r.Backoffs = c.backoffs(r.Attempts)
		}
	}
	if r.Attempts > 1 {
		r.MaxHint = c.s.MaxHint
	}
	return r
}

// backoffs draws the waits between the next attempts, and adds them up.
func (c *Loop) backoffs(attempts int) (total time.Duration) {
	for delay, n := c.delay, 1; n < attempts && delay >= 0; n++ {
		delay = c.s.Backoff.Delay(c.used()+n, delay)
		total += min(max(delay, 0), time.Hour)
	}
	return total
}

// reserve asks whether there is room for a retry or a hedge, and has the budget pay for it.
func (c *Loop) reserve() (refused error) {
	if c.token.IsToken() || c.stream.free {
		return nil
	}
	r := guard.Request{Now: c.clock.latest(), Patience: c.remaining(), Limit: c.limit(), After: c.failure}
	refused = c.guards.Withhold(r)
	budget := c.guards.Active[guard.BudgetKind]
	if refused == nil && budget != nil && (c.s.Budget != nil || !c.worker()) {
		c.token, refused = budget.Acquire(c.ctx, r)
	}
	return refused
}

// returnToken gives back a token whose attempt will not start.
func (c *Loop) returnToken() {
	if c.token.IsToken() {
		c.guards.Active[guard.BudgetKind].Release(c.token, guard.Unsent)
		c.token = guard.Permit{}
	}
}
