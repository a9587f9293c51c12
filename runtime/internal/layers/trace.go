package layers

import (
	"context"
	"sync/atomic"
)

// A Trace records what a transport did with one HTTP request. It travels in the
// request's context, where the code that judges the response finds it.
type Trace struct {
	Repeated bool         // an earlier hop or try may have reached a server
	Sought   atomic.Bool  // the transport looked for a connection, so it reports to httptrace
	Conns    atomic.Int32 // connections that the request was given
	Refused  atomic.Bool  // it was sent once, and the server turned it away
}

type traceKey struct{}

// WithTrace returns a context that carries t.
func WithTrace(ctx context.Context, t *Trace) context.Context {
	return context.WithValue(ctx, traceKey{}, t)
}

// Refused reports whether the request with this context was turned away, and no
// other request of its attempt may have written.
func Refused(ctx context.Context) bool {
	t, ok := ctx.Value(traceKey{}).(*Trace)
	return ok && t.Refused.Load() && !MayHaveWritten(ctx)
}

// SentOnce reports whether the request is known to have been sent exactly once, so
// that its response is the whole story.
func (t *Trace) SentOnce() bool { return !t.Repeated && t.Conns.Load() == 1 }

// NeverSent reports whether the request is known not to have left the process.
func (t *Trace) NeverSent() bool {
	return !t.Repeated && t.Sought.Load() && t.Conns.Load() == 0
}
