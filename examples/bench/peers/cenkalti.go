package peers

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/sony/gobreaker/v2"
)

// cenkalti is cenkalti/backoff with its default exponential backoff.
type cenkalti struct {
	next Service
	opts []backoff.RetryOption
}

func newCenkalti(next Service, c Config) Service {
	opts := []backoff.RetryOption{backoff.WithMaxTries(uint(c.attempts()))}
	if c.Wait > 0 {
		opts = append(opts, backoff.WithBackOff(backoff.NewConstantBackOff(c.Wait)))
	}
	return &cenkalti{next, opts}
}

func markPermanent[T any](v T, err error) (T, error) {
	if err != nil && !transient(err) {
		return v, backoff.Permanent(err)
	}
	return v, err
}

func (c *cenkalti) Ping(ctx context.Context) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return markPermanent(struct{}{}, c.next.Ping(ctx)) }, c.opts...)
	return err
}

func (c *cenkalti) Get(ctx context.Context, id int) (User, error) {
	return backoff.Retry(ctx, func() (User, error) { return markPermanent(c.next.Get(ctx, id)) }, c.opts...)
}

func (c *cenkalti) List(ctx context.Context, from int) ([]User, int, bool, error) {
	p, err := backoff.Retry(ctx, func() (page, error) { return markPermanent(list(ctx, c.next, from)) }, c.opts...)
	return p.users, p.next, p.more, err
}

// sony is sony/gobreaker, by default with its own defaults.
type sony struct {
	next    Service
	breaker *gobreaker.CircuitBreaker[struct{}]
}

func newGobreaker(next Service, c Config) Service {
	settings := gobreaker.Settings{IsSuccessful: func(err error) bool { return err == nil || !transient(err) }}
	if c.Breaker == Latching {
		settings.ReadyToTrip, settings.Timeout = func(gobreaker.Counts) bool { return true }, time.Hour
	}
	return newCenkalti(&sony{next, gobreaker.NewCircuitBreaker[struct{}](settings)}, c)
}

func (s *sony) Ping(ctx context.Context) error {
	_, err := s.breaker.Execute(func() (struct{}, error) { return struct{}{}, s.next.Ping(ctx) })
	return err
}

func (s *sony) Get(ctx context.Context, id int) (u User, err error) {
	_, err = s.breaker.Execute(func() (_ struct{}, err error) {
		u, err = s.next.Get(ctx, id)
		return struct{}{}, err
	})
	return u, err
}

func (s *sony) List(ctx context.Context, from int) (users []User, next int, more bool, err error) {
	_, err = s.breaker.Execute(func() (_ struct{}, err error) {
		users, next, more, err = s.next.List(ctx, from)
		return struct{}{}, err
	})
	return users, next, more, err
}
