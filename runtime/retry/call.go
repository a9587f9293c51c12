package retry

import (
	"context"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/callctx"
	"github.com/retrygen/retrygen/runtime/internal/guard"
	"github.com/retrygen/retrygen/runtime/internal/hold"
	"github.com/retrygen/retrygen/runtime/internal/layers"
)

// An Arg tells a call about one of its arguments. Packages retryarg and retrywrap make
// them, each for one call. The zero value says nothing.
type Arg arg.Arg

// Call runs fn under m's policy and returns what its last attempt returned. fn
// must use the context that it is given. A panic in fn reaches the caller
// unchanged.
func Call[T any](ctx context.Context, m *Method, fn func(context.Context) (T, error), args ...Arg) (T, error) {
	s := m.settings.Load()
	ticket, admitted := s.guards.Admit()
	if !admitted || !s.isPlain(args) || ctx.Err() != nil || callctx.From(ctx) != nil {
		return run(ctx, s, fn, args, nil)
	}

	// The one shortcut: a first attempt that needs nothing set up but its context runs
	// at once. If it succeeds, the call has built no state and written no shared memory.
	if s.firstLimit > 0 {
		return callLimited(ctx, Shortcut{s, ticket, guard.Now()}, fn, args)
	}
	if s.Outlives {
		return callScoped(ctx, Shortcut{s: s, ticket: ticket}, fn, args)
	}
	v, err := fn(ctx)
	if err == nil && s.guards.Idle() {
		return v, nil
	}
	return run(ctx, s, fn, args, &firstAttempt[T]{Shortcut{s: s, ticket: ticket}, nil, v, err})
}

// Do is [Call] for a function that returns only an error.
func Do(ctx context.Context, m *Method, fn func(context.Context) error, args ...Arg) error {
	_, err := Call(ctx, m, func(ctx context.Context) (struct{}, error) { return struct{}{}, fn(ctx) }, args...)
	return err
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
	return run(ctx, first.s, fn, args, &firstAttempt[T]{first, nil, v, err})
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
		scoped.Scope.Take(nil)
		return v, nil
	}
	return run(ctx, first.s, fn, args, &firstAttempt[T]{first, scoped.Scope, v, err})
}

// A firstAttempt is the result of an attempt that ran before the call's state was built.
type firstAttempt[T any] struct {
	Shortcut
	scope *hold.Scope
	v     T
	err   error
}

// run is the loop. first is nil unless the shortcut has made an attempt.
func run[T any](
	ctx context.Context, s *settings, fn func(context.Context) (T, error), args []Arg, first *firstAttempt[T],
) (v T, err error) {
	var c Loop
	c.init(ctx, s, args)
	defer c.Close()
	if first != nil {
		c.adopt(first.Shortcut)
		c.attempt.scope, v = first.scope, first.v
		c.Done(first.err)
	}
	for c.Next() {
		v, err = fn(c.Context())
		c.Done(err)
	}
	return result(&c, v)
}

// result returns v and the call's error, but never a value that has been closed.
func result[T any](c *Loop, v T) (T, error) {
	err := c.Err()
	if c.attempt.discarded {
		var zero T
		return zero, err
	}
	return v, err
}
