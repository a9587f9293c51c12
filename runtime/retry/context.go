package retry

import (
	"context"
	"errors"
	"slices"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/callctx"
	"github.com/retrygen/retrygen/runtime/internal/keys"
)

// Attempt returns the number of the attempt that ctx belongs to, counted from 1.
// Outside a call it is 1.
func Attempt(ctx context.Context) int {
	if a := callctx.From(ctx); a != nil {
		return a.Number
	}
	return 1
}

// IdempotencyKey returns the key to send with the attempt that ctx belongs to, or
// "" if it has none. Every attempt of a call has the same key.
//
// A call made inside a keyed attempt gets a key derived from that attempt's key,
// the names of both methods, and how many calls of the inner one the attempt has
// made. So a repeated attempt must call each method in the same order: see [Operands].
func IdempotencyKey(ctx context.Context) string {
	if a := callctx.From(ctx); a != nil && a.Keys != nil {
		return a.Keys.Key()
	}
	return ""
}

// WithIdempotencyKey returns a context in which a method marked key=auto uses
// key, in place of a random one. It names one operation: calling that method
// again with the context repeats the operation, and other methods get keys
// derived from it. An empty key changes nothing.
func WithIdempotencyKey(ctx context.Context, key string) context.Context {
	if key == "" {
		return ctx
	}
	a := callctx.Derive(ctx)
	a.Keys = keys.Supplied(key)
	return a
}

// WithOptions returns a context whose wrapped calls take opts over their own
// settings. Calls nested inside those do not. It is for attempts, backoff and time
// limits, and panics on an option about guards, which outlast a call. An option
// passes over the methods that it does not fit.
func WithOptions(ctx context.Context, opts ...Option) context.Context {
	require(!slices.ContainsFunc(opts, Option.isLasting), "WithOptions cannot change guards; pass that option to the constructor")
	a := callctx.Derive(ctx)
	outer, _ := a.Options.([]Option)
	a.Options = slices.Concat(outer, opts)
	return a
}

// forCall returns s as the options in ctx change it.
func (s *settings) forCall(ctx context.Context) *settings {
	a := callctx.From(ctx)
	if a == nil || a.Options == nil {
		return s
	}
	own := *s
	_ = own.apply(a.Options.([]Option))
	own.derive()
	return &own
}

var errKeyTaken = errors.New("an earlier attempt gave its idempotency key to a call with other arguments; " +
	"make inner calls in a fixed order, or give each a key with retry.WithIdempotencyKey")

// Operands says what tells a call from others of its method: the strings and integers in values.
// A call whose derived key has gone to other operands before stops with [ErrUnsafe].
func Operands(values ...any) Arg {
	return Arg(arg.New(arg.IfKeyed, func(l arg.List) arg.List {
		l.Operands = keys.Hash(values)
		return l
	}))
}
