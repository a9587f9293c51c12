package retry

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

const forever = time.Duration(math.MaxInt64)

// A clock is a call's time. Reading it is most of the cost of a quick call, so a
// step uses the last reading unless time has passed.
type clock struct {
	start   time.Duration // the first reading of guard.Now; 0 before that
	elapsed time.Duration // from then to the latest
	exempt  time.Duration // the part of that which a stream's limits do not count
}

func (c *clock) read() {
	now := guard.Now()
	if c.start == 0 {
		c.start = now
	}
	c.elapsed = now - c.start
}

// latest returns the latest reading, or 0 if there is none.
func (c *clock) latest() time.Duration { return c.start + c.elapsed }

// until returns what is left of a limit, which is 0 for none.
func (c *clock) until(limit time.Duration) time.Duration {
	if limit == 0 {
		return forever
	}
	return limit - (c.elapsed - c.exempt)
}

func (c *Loop) untilDeadline() time.Duration   { return c.clock.until(c.s.Deadline) }
func (c *Loop) untilMaxElapsed() time.Duration { return c.clock.until(c.s.MaxElapsed) }

// remaining returns the time until the policy's deadline or the caller's, whichever is nearer.
func (c *Loop) remaining() time.Duration {
	if deadline, ok := c.ctx.Deadline(); ok {
		return min(c.untilDeadline(), time.Until(deadline))
	}
	return c.untilDeadline()
}

// interruption returns the stop of a call whose context is done or whose deadline has passed, or nil.
func (c *Loop) interruption() *Error {
	err := c.ctx.Err()
	if err == nil && c.untilDeadline() > 0 {
		return nil
	}
	if err == nil {
		detail := "the deadline of " + c.s.Deadline.String() + " has passed"
		return &Error{Reason: ErrDeadline, Interrupted: true, detail: detail, causes: []error{context.DeadlineExceeded}}
	}
	e := &Error{Reason: err, Interrupted: true, causes: []error{err}}
	if errors.Is(err, context.DeadlineExceeded) {
		e.Reason, e.detail = ErrDeadline, err.Error()
	}
	if cause := context.Cause(c.ctx); cause != err { //nolint:errorlint // Cause returns err itself if there is no other
		e.causes, e.detail = append(e.causes, cause), cause.Error()
	}
	return e
}
