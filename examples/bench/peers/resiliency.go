package peers

import (
	"context"
	"math"
	"time"

	"github.com/eapache/go-resiliency/breaker"
	"github.com/eapache/go-resiliency/retrier"
)

// resiliency is go-resiliency's retrier around its breaker. Neither has defaults.
type resiliency struct {
	next    Service
	retrier *retrier.Retrier
	breaker *breaker.Breaker
}

func newResiliency(next Service, c Config) Service {
	waits := retrier.ExponentialBackoff(c.attempts()-1, 100*time.Millisecond)
	if c.Wait > 0 {
		waits = retrier.ConstantBackoff(c.attempts()-1, c.Wait)
	}
	r := &resiliency{next: next, retrier: retrier.New(waits, classifier{})}
	r.retrier.SetJitter(0.5)
	switch c.Breaker {
	case Usual:
		r.breaker = breaker.New(20, 1, 5*time.Second)
	case Tolerant:
		r.breaker = breaker.New(math.MaxInt, 1, 5*time.Second)
	case Latching:
		r.breaker = breaker.New(1, 1, time.Hour)
	}
	return r
}

// classifier retries all but a refusal, since only transient errors reach it.
type classifier struct{}

func (classifier) Classify(err error) retrier.Action {
	switch err {
	case nil:
		return retrier.Succeed
	case breaker.ErrBreakerOpen: //nolint:errorlint // the breaker returns it bare
		return retrier.Fail
	}
	return retrier.Retry
}

// sift sets a permanent error aside, because the breaker counts every error.
func sift(err error, permanent *error) error {
	if err == nil || transient(err) {
		return err
	}
	*permanent = err
	return nil
}

func either(failure, permanent error) error {
	if failure != nil {
		return failure
	}
	return permanent
}

func (r *resiliency) Ping(ctx context.Context) (err error) {
	failure := r.retrier.RunFn(ctx, func(ctx context.Context, _ int) error {
		return r.breaker.Run(func() error { return sift(r.next.Ping(ctx), &err) })
	})
	return either(failure, err)
}

func (r *resiliency) Get(ctx context.Context, id int) (u User, err error) {
	failure := r.retrier.RunFn(ctx, func(ctx context.Context, _ int) error {
		return r.breaker.Run(func() (e error) {
			u, e = r.next.Get(ctx, id)
			return sift(e, &err)
		})
	})
	return u, either(failure, err)
}

func (r *resiliency) List(ctx context.Context, from int) (users []User, next int, more bool, err error) {
	failure := r.retrier.RunFn(ctx, func(ctx context.Context, _ int) error {
		return r.breaker.Run(func() (e error) {
			users, next, more, e = r.next.List(ctx, from)
			return sift(e, &err)
		})
	})
	return users, next, more, either(failure, err)
}
