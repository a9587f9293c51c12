package retryarg

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/retry"
)

// ErrAttemptOver is for a callback to return when its attempt has been replaced.
var ErrAttemptOver = errors.New("retry: use of an argument whose attempt is over")

var errCalled = errors.New("it is a callback that has been called")

// A Callback watches a function that attempts are given. Once that has been called, the call
// stops with [retry.ErrUnsafe]. An error that it has returned comes back as it is.
type Callback struct {
	// Replayable says that the function may be called again, so only its errors matter.
	Replayable bool

	first  Calls
	latest *Calls // nil while that is first
}

// Arg returns the argument for the call. set says that the function is not nil.
func (c *Callback) Arg(name string, set bool) retry.Arg {
	if !set {
		return retry.Arg{}
	}
	return later(func(l arg.List) arg.List { return l.Replay(name, &watcher{Callback: c, name: name}) })
}

// Calls returns the record for the attempt that is starting.
func (c *Callback) Calls() *Calls {
	if c.latest == nil {
		return &c.first
	}
	return c.latest
}

// Calls are those that one attempt makes to a callback, from any goroutine.
type Calls struct {
	state       atomic.Int32
	first, last atomic.Pointer[error]
}

const (
	unused = iota
	used
	replaced
)

// Begin reports whether the function may be called. It may not once a retry has taken over.
func (c *Calls) Begin() bool {
	if c.state.Load() == unused {
		c.state.CompareAndSwap(unused, used)
	}
	return c.state.Load() == used
}

// Note passes on what the function has returned as its error.
func (c *Calls) Note(err error) error {
	if err != nil {
		c.fail(err)
	}
	return err
}

func (c *Calls) fail(err error) {
	c.first.CompareAndSwap(nil, &err)
	c.last.Store(&err)
}

type watcher struct {
	arg.Check
	*Callback
	name string
}

func (w *watcher) Shared() bool { return w.Replayable }

func (w *watcher) Caused(err error) bool {
	c := w.Calls()
	last := c.last.Load()
	return last != nil && (errors.Is(err, *last) || errors.Is(err, *c.first.Load()))
}

func (w *watcher) Rewind(context.Context) error {
	state := &w.Calls().state
	state.CompareAndSwap(unused, replaced)
	if state.Load() == used && !w.Replayable {
		return vouch(w.name, errCalled)
	}
	state.Store(replaced)
	w.latest = new(Calls)
	return nil
}
