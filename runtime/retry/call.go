package retry

import (
	"context"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/callctx"
	"github.com/retrygen/retrygen/runtime/internal/guard"
	"github.com/retrygen/retrygen/runtime/internal/keys"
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
	var k *keys.Keys
	attempt := ctx
	if s.Safety == KeyAuto {
		k = keys.For(s.Name, "", true, nil)
		attempt = callctx.New(ctx, 1, k, nil)
	}
	v, err := fn(attempt)
	if err == nil && s.guards.Idle() {
		return v, nil
	}
	return run(ctx, s, fn, args, &firstAttempt[T]{Shortcut: Shortcut{s: s, ticket: ticket}, keys: k, v: v, err: err})
}

// Do is [Call] for a function that returns only an error.
func Do(ctx context.Context, m *Method, fn func(context.Context) error, args ...Arg) error {
	_, err := Call(ctx, m, func(ctx context.Context) (struct{}, error) { return struct{}{}, fn(ctx) }, args...)
	return err
}

// run is the loop. first is nil unless the shortcut has made an attempt.
func run[T any](
	ctx context.Context, s *settings, fn func(context.Context) (T, error), args []Arg, first *firstAttempt[T],
) (v T, err error) {
	var c Loop
	if first != nil {
		c.keys = first.keys
	}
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
