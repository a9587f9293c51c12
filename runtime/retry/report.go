package retry

import "time"

// report tells the observers and the logger of an event, if there are any. wait is for EventWait.
func (c *Loop) report(kind EventKind, wait time.Duration) {
	if c.s.reporting {
		c.emit(kind, wait)
	}
}

// reportStart reports an attempt that is starting, unless it is the first.
func (c *Loop) reportStart() {
	if c.attempt.hedge {
		c.report(EventHedge, 0)
	} else if c.attempts > 1 {
		c.report(EventRetry, 0)
	}
}

// reportGuards reports a change in the guards once, whichever call sees it first.
func (c *Loop) reportGuards() {
	if c.s.reporting && c.guards.StateChanged() {
		c.emit(EventBreaker, 0)
	}
	if c.s.reporting && c.guards.SheddingChanged() {
		c.emit(EventShedding, 0)
	}
}

func (c *Loop) emit(kind EventKind, wait time.Duration) {
	e := c.event(kind, wait)
	for _, observe := range c.s.observers {
		observe(c.ctx, e)
	}
	if c.s.log != nil {
		c.s.log(c.ctx, c.s.logger, e, c.args.Logged, c.stop)
	}
}

func (c *Loop) event(kind EventKind, wait time.Duration) (e Event) {
	e.Kind, e.Method, e.Partition, e.Args = kind, c.s.Name, c.guards.Partition, c.args.LoggedText
	e.Attempt, e.Elapsed, e.Wait = c.attempts, c.clock.elapsed, wait
	e.Err, e.Class = unmark(c.outcome.err), c.outcome.class
	e.Breaker, e.Budget = BreakerState(c.guards.ReportedState()), (*Budget)(c.guards.Budget())
	e.Limit, e.Pace = c.guards.Shedding()
	if kind == EventAttempt {
		e.Attempt = c.attempt.number
	} else if kind == EventStop && c.stop != nil {
		e.Reason = c.stop.Reason
	}
	return e
}
