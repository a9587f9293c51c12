package peers

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
)

// awsService is the AWS SDK's standard retryer. The SDK drives it from a
// middleware that also traces and keeps metrics; awsCall leaves that out.
type awsService struct {
	next    Service
	retryer *retry.Standard
}

func newAWS(next Service, c Config) Service {
	return &awsService{next, retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = c.attempts()
		o.Retryables = []retry.IsErrorRetryable{
			retry.IsErrorRetryableFunc(func(err error) aws.Ternary { return aws.BoolTernary(transient(err)) }),
		}
		if c.Wait > 0 {
			o.Backoff = retry.BackoffDelayerFunc(func(int, error) (time.Duration, error) { return c.Wait, nil })
		}
	})}
}

func awsCall[T any](ctx context.Context, r *retry.Standard, fn func() (T, error)) (T, error) {
	release := r.GetInitialToken() //nolint:staticcheck // what GetAttemptToken returns, less a context lookup that needs the middleware
	for attempt := 1; ; attempt++ {
		v, err := fn()
		_ = release(err) // only adds tokens
		if err == nil || !r.IsErrorRetryable(err) || attempt == r.MaxAttempts() {
			return v, err
		}
		var refused error
		if release, refused = r.GetRetryToken(ctx, err); refused != nil {
			return v, errors.Join(err, refused)
		}
		wait, err := r.RetryDelay(attempt, err)
		if err != nil {
			return v, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return v, ctx.Err()
		}
	}
}

func (a *awsService) Ping(ctx context.Context) error {
	_, err := awsCall(ctx, a.retryer, func() (struct{}, error) { return struct{}{}, a.next.Ping(ctx) })
	return err
}

func (a *awsService) Get(ctx context.Context, id int) (User, error) {
	return awsCall(ctx, a.retryer, func() (User, error) { return a.next.Get(ctx, id) })
}

func (a *awsService) List(ctx context.Context, from int) ([]User, int, bool, error) {
	p, err := awsCall(ctx, a.retryer, func() (page, error) { return list(ctx, a.next, from) })
	return p.users, p.next, p.more, err
}
