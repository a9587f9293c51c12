package retry

import (
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// guardResult returns what the latest attempt showed of its dependency.
func (c *Loop) guardResult() (r guard.Result) {
	o := &c.outcome
	r.Now, r.Limit, r.After = c.clock.latest(), c.attempt.limit, c.failure
	if c.attempt.timed && !c.attempt.open && !c.stream.healthy { // a stream's length is no latency
		r.Latency = c.clock.elapsed - c.attempt.began
	}
	inner, _ := o.Inner.(*Error) //nolint:errorlint // found bare
	switch {
	case o.cancelled, o.eof, inner != nil && inner.Attempts == 0: // the last never reached the dependency
		r.Outcome = guard.Ignored
	case o.class.retryable() && !o.again:
		r.Outcome, r.Remaining = guard.Failed, c.remaining()
		r.Expired = o.timedOut || o.callerExpired
		if r.Expired && r.Latency > 0 {
			r.Latency = max(r.Latency, r.Limit) // with its wait at the guards
		}
		r.Failure, r.Hint = guard.Errored, min(o.Hint, 24*time.Hour)
		if o.Throttled {
			r.Failure = guard.Throttled
		} else if r.Expired || o.Timeout {
			r.Failure = guard.TimedOut
		}
		longestPause := max(c.s.MaxHint, c.s.WaitOut, min(c.longestHint(), time.Hour))
		r.Pause = min(o.Hint, longestPause)
	}
	return r
}

// releaseGuards tells the guards and the budget how the latest attempt went, unless they know.
func (c *Loop) releaseGuards(r guard.Result) {
	a := &c.attempt
	if !a.running {
		return
	}
	a.running = false
	c.failure = max(r.Failure, guard.Errored) // an attempt follows a healthy one only if that broke later
	budget := c.guards.Active[guard.BudgetKind]
	paid := a.number == 1 || a.token.IsToken() && !a.hedge // a hedge spends its token for good
	if budget != nil && paid && !c.outcome.again {
		budget.Release(a.token, r)
	}
	a.pass.Release(r)
}
