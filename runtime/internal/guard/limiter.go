package guard

import (
	"context"
	"time"
)

// A Limiter is a [Guard] around a rate limiter of the user's own.
type Limiter struct {
	Wait func(context.Context) error
}

// A LimiterError is [ErrRateLimited] with the limiter's own reason.
type LimiterError struct{ Cause error }

func (e *LimiterError) Error() string { return e.Cause.Error() }

// Acquire implements [Guard]. The limiter learns from its context how long it may wait.
func (l *Limiter) Acquire(ctx context.Context, r Request) (Permit, error) {
	if r.Patience < century {
		// Under a context that is over, even a free permit would be refused.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, max(r.Patience, time.Millisecond))
		defer cancel()
	}
	if err := l.Wait(ctx); err != nil {
		return Permit{Waited: true}, &LimiterError{err}
	}
	return Permit{Waited: true}, nil
}

// Release implements [Guard].
func (*Limiter) Release(Permit, Result) {}
