package retry

import (
	"cmp"
	"context"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/callctx"
	"github.com/retrygen/retrygen/runtime/internal/guard"
	"github.com/retrygen/retrygen/runtime/internal/hold"
	"github.com/retrygen/retrygen/runtime/internal/keys"
	"github.com/retrygen/retrygen/runtime/internal/layers"
)

// A Shortcut is a first attempt that has begun with no [Loop]. While it goes well and the guards
// are counting nothing, the call needs none. [Call] takes the shortcut by itself.
type Shortcut struct {
	s      *settings
	ticket guard.Ticket
	began  time.Duration // by guard.Now, or 0 if the clock was not read
}

// Shortcut admits such an attempt for a stream, which runs with the caller's context, unless
// the call needs something set up or reported.
func (m *Method) Shortcut(ctx context.Context) (Shortcut, bool) {
	s := m.settings.Load()
	ticket, admitted := s.guards.Admit()
	if !admitted || !s.bare || ctx.Err() != nil || callctx.From(ctx) != nil {
		return Shortcut{}, false
	}
	return Shortcut{s, ticket, guard.Now()}, true
}

// Idle reports whether the guards need not hear of the attempt's progress or success.
func (s Shortcut) Idle() bool { return s.s.guards.Idle() }

// Loop returns a stream's loop as it would be after its first Next, and after Opened if opened is set.
func (s Shortcut) Loop(ctx context.Context, opened bool) *Loop {
	c := new(Loop)
	c.init(ctx, s.s, nil)
	c.adopt(s)
	c.args.Stream, c.stream.opened = true, opened
	scoped := callctx.Scoped(ctx)
	c.attempt.open, c.attempt.ctx, c.attempt.scope = opened, scoped, scoped.Scope
	return c
}

// isPlain reports whether the first attempt of a call with these arguments can take the shortcut.
func (s *settings) isPlain(args []Arg) bool {
	for i := range args {
		if arg.NeededFirst(arg.Arg(args[i])) {
			return false
		}
	}
	return s.plain && (s.Safety != Atomic || !layers.Tracking())
}

// callLimited is the shortcut under a time limit.
func callLimited[T any](ctx context.Context, first Shortcut, fn func(context.Context) (T, error), args []Arg) (T, error) {
	limit := first.s.firstLimit
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	v, err := fn(limited)
	if err == nil && first.Idle() && guard.Now()-first.began <= limit/2 { // a slow answer may mean a queue
		return v, nil
	}
	cancel()
	return run(ctx, first.s, fn, args, &firstAttempt[T]{Shortcut: first, v: v, err: err})
}

// callScoped is the shortcut for results that have to be closed unless the caller gets them.
func callScoped[T any](ctx context.Context, first Shortcut, fn func(context.Context) (T, error), args []Arg) (T, error) {
	scoped, returned := callctx.Scoped(ctx), false
	defer func() {
		if !returned {
			(&attempt{scope: scoped.Scope}).discard(ctx, forever)
		}
	}()
	v, err := fn(scoped)
	returned = true
	if err == nil && first.Idle() {
		return v, nil
	}
	return run(ctx, first.s, fn, args, &firstAttempt[T]{Shortcut: first, scope: scoped.Scope, v: v, err: err})
}

// A firstAttempt is the result of an attempt that ran before the call's state was built.
type firstAttempt[T any] struct {
	Shortcut
	scope *hold.Scope
	keys  *keys.Keys
	v     T
	err   error
}

// adopt takes over the first attempt, which began on the shortcut.
func (c *Loop) adopt(first Shortcut) {
	c.clock.start = first.began
	limit := cmp.Or(c.s.firstLimit, forever)
	if deadline, ok := c.ctx.Deadline(); ok && first.began != 0 {
		limit = min(limit, time.Until(deadline)+guard.Now()-first.began)
	} else if ok {
		limit = 0 // it is not known
	}
	c.startAttempt(false, limit).Adopt(c.guards, first.ticket)
	c.attempt.expires = c.s.firstLimit
	c.args.Start(c.ctx)
}
