package layers

import (
	"context"
	"sync/atomic"
)

type refusalKey struct{}

// WithRefusal returns the context for one HTTP request, and a flag for its transport to set if the
// request was sent once and turned away. The code that judges the response finds it there.
func WithRefusal(ctx context.Context) (context.Context, *atomic.Bool) {
	refused := new(atomic.Bool)
	return context.WithValue(ctx, refusalKey{}, refused), refused
}

// Refused reports whether the request with this context was turned away, and no
// other request of its attempt may have written.
func Refused(ctx context.Context) bool {
	refused, ok := ctx.Value(refusalKey{}).(*atomic.Bool)
	return ok && refused.Load() && !MayHaveWritten(ctx)
}
