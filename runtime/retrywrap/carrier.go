package retrywrap

import (
	"context"

	"github.com/retrygen/retrygen/runtime/internal/callctx"
)

// A carrier is an argument that carries the call's context.
type carrier interface{ Context() context.Context }

// A deriver is a carrier that can be had with another context.
type deriver[T any] interface {
	carrier
	WithContext(context.Context) T
}

// ContextOf returns the context that v carries, or else [context.Background].
func ContextOf[T carrier](v T) context.Context {
	if ctx := carried(v); ctx != nil {
		return ctx
	}
	return context.Background()
}

// WithContext returns v with the context of an attempt. If that adds nothing to the one
// it has, or v is nil, it returns v itself.
func WithContext[T deriver[T]](ctx context.Context, v T) T {
	ctx = callctx.ForCallee(ctx)
	if isNil(v) || same(ContextOf(v), ctx) {
		return v
	}
	return v.WithContext(ctx)
}

// RestoreContext gives v back the context that it had before the call, in case its
// WithContext changes it and makes no copy.
func RestoreContext[T deriver[T]](ctx context.Context, v T) { WithContext(ctx, v) }

// carried returns nil if v cannot say, as when it is or embeds a nil pointer. The
// wrapped method may well accept such an argument.
func carried[T carrier](v T) context.Context {
	defer func() { _ = recover() }()
	return v.Context()
}

// same is false for contexts of a type that cannot be compared.
func same(a, b context.Context) bool {
	defer func() { _ = recover() }()
	return a == b
}
