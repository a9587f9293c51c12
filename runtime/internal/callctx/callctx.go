// Package callctx carries what an attempt knows in its context. There is one key
// for all of it, so a call searches its caller's context once.
package callctx

import (
	"context"

	"github.com/retrygen/retrygen/runtime/internal/hold"
	"github.com/retrygen/retrygen/runtime/internal/keys"
)

// An Attempt is the context of one attempt. A first attempt with nothing to carry
// and nothing to hide gets none.
type Attempt struct {
	context.Context
	Number    int
	Keys      *keys.Scope // nil if there are none
	Scope     *hold.Scope // nil unless its results outlive the call
	Options   any         // nil, or the []retry.Option of retry.WithOptions
	scopeOnly bool        // it is from Scoped
}

// New returns the context of an attempt of a call that has the given keys, which may be nil.
func New(ctx context.Context, number int, k *keys.Keys, scope *hold.Scope) *Attempt {
	if k == nil {
		return &Attempt{Context: ctx, Number: number, Scope: scope}
	}
	both := &struct { // one allocation
		attempt Attempt
		keys    keys.Scope
	}{keys: keys.Scope{Keys: k}}
	both.attempt = Attempt{Context: ctx, Number: number, Keys: &both.keys, Scope: scope}
	return &both.attempt
}

type key struct{}

// Value implements [context.Context].
func (a *Attempt) Value(k any) any {
	if _, ok := k.(key); ok {
		return a
	}
	return a.Context.Value(k)
}

// AfterFunc spares contexts derived from a a goroutine each.
func (a *Attempt) AfterFunc(f func()) (stop func() bool) { return context.AfterFunc(a.Context, f) }

// From returns the innermost Attempt in ctx, or nil.
func From(ctx context.Context) *Attempt {
	a, _ := ctx.Value(key{}).(*Attempt)
	return a
}

// Derive returns a child of ctx that carries what ctx does, for the caller to change.
func Derive(ctx context.Context) *Attempt {
	a := Attempt{Number: 1}
	if outer := From(ctx); outer != nil {
		a = *outer
	}
	a.Context, a.scopeOnly = ctx, false
	return &a
}

// Scope returns the scope of the attempt that ctx belongs to, or nil.
func Scope(ctx context.Context) *hold.Scope {
	if a := From(ctx); a != nil {
		return a.Scope
	}
	return nil
}

// Scoped returns the context of a first attempt that has a scope, and no keys.
func Scoped(ctx context.Context) *Attempt {
	both := new(struct { // one allocation
		attempt Attempt
		scope   hold.Scope
	})
	both.attempt = Attempt{Context: ctx, Number: 1, Scope: &both.scope, scopeOnly: true}
	return &both.attempt
}

// ForCallee returns the context that the wrapped method needs of ctx. A scope is nothing to it.
func ForCallee(ctx context.Context) context.Context {
	if a, ok := ctx.(*Attempt); ok && a.scopeOnly {
		return a.Context
	}
	return ctx
}
