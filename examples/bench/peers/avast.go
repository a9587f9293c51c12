package peers

import (
	"context"

	"github.com/avast/retry-go/v5"
)

// avast is avast/retry-go with its default backoff. Its context belongs to the
// Retrier, so one that is built once does not watch the caller's.
type avast struct {
	next    Service
	retrier *retry.Retrier
}

func newAvast(next Service, c Config) Service {
	opts := []retry.Option{retry.Attempts(uint(c.attempts())), retry.RetryIf(transient), retry.LastErrorOnly(true)}
	if c.Wait > 0 {
		opts = append(opts, retry.Delay(c.Wait), retry.DelayType(retry.FixedDelay))
	}
	if c.Breaker == Usual { // its optional throttle helps in a storm, and would only add to its cost
		opts = append(opts, retry.WithFixedTokenBucketThrottle(retry.FixedTokenBucketThrottleConfig{}))
	}
	return &avast{next, retry.New(opts...)}
}

func (a *avast) Ping(ctx context.Context) error {
	return a.retrier.Do(func() error { return a.next.Ping(ctx) })
}

func (a *avast) Get(ctx context.Context, id int) (u User, err error) {
	err = a.retrier.Do(func() (err error) {
		u, err = a.next.Get(ctx, id)
		return err
	})
	return u, err
}

func (a *avast) List(ctx context.Context, from int) (users []User, next int, more bool, err error) {
	err = a.retrier.Do(func() (err error) {
		users, next, more, err = a.next.List(ctx, from)
		return err
	})
	return users, next, more, err
}
