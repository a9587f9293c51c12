package peers

import (
	"context"
	"time"

	"github.com/sethvargo/go-retry"
)

// sethvargo is sethvargo/go-retry. Its backoffs keep state, so each call needs its own.
type sethvargo struct {
	next    Service
	wait    time.Duration
	retries uint64
}

func newSethvargo(next Service, c Config) Service {
	return &sethvargo{next, c.Wait, uint64(c.attempts() - 1)}
}

func (s *sethvargo) backoff() retry.Backoff {
	if s.wait > 0 {
		return retry.WithMaxRetries(s.retries, retry.NewConstant(s.wait))
	}
	return retry.WithMaxRetries(s.retries, retry.WithFullJitter(retry.NewExponential(100*time.Millisecond)))
}

func markRetryable[T any](v T, err error) (T, error) {
	if err != nil && transient(err) {
		return v, retry.RetryableError(err)
	}
	return v, err
}

func (s *sethvargo) Ping(ctx context.Context) error {
	_, err := retry.DoValue(ctx, s.backoff(), func(ctx context.Context) (struct{}, error) { return markRetryable(struct{}{}, s.next.Ping(ctx)) })
	return err
}

func (s *sethvargo) Get(ctx context.Context, id int) (User, error) {
	return retry.DoValue(ctx, s.backoff(), func(ctx context.Context) (User, error) { return markRetryable(s.next.Get(ctx, id)) })
}

func (s *sethvargo) List(ctx context.Context, from int) ([]User, int, bool, error) {
	p, err := retry.DoValue(ctx, s.backoff(), func(ctx context.Context) (page, error) { return markRetryable(list(ctx, s.next, from)) })
	return p.users, p.next, p.more, err
}
