package retry

import (
	"strconv"
	"strings"
	"time"
)

func (c *Loop) reportStart() {
	switch {
	case !c.s.reporting:
	case c.attempt.hedge:
		c.emit(c.event(EventHedge))
	case c.attempts > 1:
		c.emit(c.event(EventRetry))
	}
}

func (c *Loop) reportAttempt() {
	if c.s.reporting {
		e := c.event(EventAttempt)
		e.Attempt = c.attempt.number
		c.emit(e)
		c.reportGuards()
	}
}

func (c *Loop) reportWait(wait time.Duration) {
	if c.s.reporting {
		e := c.event(EventWait)
		e.Wait = wait
		c.emit(e)
	}
}

// reportEnd reports the end of the call, once.
func (c *Loop) reportEnd() {
	if c.s.reporting && !c.finished {
		e := c.event(EventStop)
		if c.stop != nil {
			e.Reason = c.stop.Reason
		} else if c.outcome.err == nil {
			e.Kind = EventSuccess
		}
		c.emit(e)
	}
	c.finished = true
}

// reportGuards reports a change in the guards once, whichever call sees it first.
func (c *Loop) reportGuards() {
	if !c.s.reporting {
		return
	}
	if c.guards.StateChanged() {
		c.emit(c.event(EventBreaker))
	}
	if c.guards.SheddingChanged() {
		c.emit(c.event(EventShedding))
	}
}

func (c *Loop) event(kind EventKind) *Event {
	e := new(Event) // on the stack, since this is inlined
	c.describe(e, kind)
	return e
}

func (c *Loop) describe(e *Event, kind EventKind) {
	e.Kind, e.Method, e.Partition = kind, c.s.Name, c.guards.Partition
	e.Attempt, e.Elapsed, e.Err, e.Class = c.attempts, c.clock.elapsed, unmark(c.outcome.err), c.outcome.class
	e.Breaker, e.Budget = BreakerState(c.guards.ReportedState()), (*Budget)(c.guards.Budget())
	e.Limit, e.Pace = c.guards.Shedding()
	for _, a := range c.args.Logged {
		e.Args += " " + a.Key + "=" + quoteIfNeeded(a.Value.String())
	}
	e.Args = strings.TrimPrefix(e.Args, " ")
}

func (c *Loop) emit(e *Event) {
	for _, observe := range c.s.observers {
		observe(c.ctx, *e)
	}
	if c.s.logger != nil {
		c.s.log(c.ctx, c.s.logger, *e, c.args.Logged, c.stop)
	}
}

func quoteIfNeeded(text string) string {
	quoted := strconv.Quote(text)
	if text == "" || len(quoted) != len(text)+2 || strings.ContainsAny(text, " =") {
		return quoted
	}
	return text
}
