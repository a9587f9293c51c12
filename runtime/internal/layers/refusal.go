package layers

import (
	"context"
	"sync/atomic"
)

type refusalKey struct{}

// WithRefusal returns the context for one HTTP request. The transport sets refused if the
// request was sent once, and the server turned it away.
func WithRefusal(ctx context.Context, refused *atomic.Bool) context.Context {
	return context.WithValue(ctx, refusalKey{}, refused)
}

// Refused reports whether the request with this context was turned away, and no
// other request of its attempt may have written.
func Refused(ctx context.Context) bool {
	refused, ok := ctx.Value(refusalKey{}).(*atomic.Bool)
	return ok && refused.Load() && !MayHaveWritten(ctx)
}
