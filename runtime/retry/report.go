package retry

import (
	"log/slog"
	"strconv"
	"strings"
	"time"
)

func (c *Loop) reportStart() {
	c.reportGuards()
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

func (c *Loop) event(kind EventKind) Event {
	shedding := c.guards.Shedding()
	return Event{
		Kind: kind, Method: c.s.Name, Partition: c.guards.Partition, Args: argsText(c.args.Logged),
		Attempt: c.attempts, Elapsed: c.clock.elapsed, Err: unmark(c.outcome.err), Class: c.outcome.class,
		Breaker: BreakerState(c.guards.ReportedState()), Budget: (*Budget)(c.guards.Budget()),
		Limit: shedding.Limit, Pace: shedding.Pace,
	}
}

func (c *Loop) emit(e Event) {
	for _, observe := range c.s.observers {
		observe(c.ctx, e)
	}
	if c.s.logger != nil {
		c.s.log(c.ctx, c.s.logger, e, c.args.Logged, c.stop)
	}
}

func argsText(args []slog.Attr) string {
	var words []string
	for _, a := range args {
		text := a.Value.String()
		quoted := strconv.Quote(text)
		if text == "" || len(quoted) != len(text)+2 || strings.ContainsAny(text, " =") {
			text = quoted
		}
		words = append(words, a.Key+"="+text)
	}
	return strings.Join(words, " ")
}
