package peers

import (
	"context"
	"time"

	"github.com/failsafe-go/failsafe-go"
	"github.com/failsafe-go/failsafe-go/adaptivelimiter"
	"github.com/failsafe-go/failsafe-go/adaptivethrottler"
	"github.com/failsafe-go/failsafe-go/budget"
	"github.com/failsafe-go/failsafe-go/circuitbreaker"
	"github.com/failsafe-go/failsafe-go/retrypolicy"
)

// failsafeService is failsafe-go's retry policy, with its default budget, around
// its breaker. Policies are typed by their result, so each method has its own.
type failsafeService struct {
	next Service
	ping failsafe.Executor[struct{}]
	get  failsafe.Executor[User]
	list failsafe.Executor[page]
}

func newFailsafe(next Service, c Config) Service {
	return &failsafeService{next, executor[struct{}](c), executor[User](c), executor[page](c)}
}

// newLimiter and newThrottler put an adaptive guard, at its defaults, in place of the
// breaker. The methods share it.
func newLimiter(next Service, c Config) Service {
	return withGuard(next, c, adaptivelimiter.NewWithDefaults[any]())
}

func newThrottler(next Service, c Config) Service {
	return withGuard(next, c, adaptivethrottler.NewWithDefaults[any]())
}

func withGuard(next Service, c Config, guard failsafe.ResultAgnosticPolicy[any]) Service {
	return &failsafeService{
		next,
		failsafe.With(retries[struct{}](c)).ComposeAny(guard),
		failsafe.With(retries[User](c)).ComposeAny(guard),
		failsafe.With(retries[page](c)).ComposeAny(guard),
	}
}

func failed[T any](_ T, err error) bool { return err != nil && transient(err) }

func retries[T any](c Config) failsafe.Policy[T] {
	retries := retrypolicy.NewBuilder[T]().HandleIf(failed).WithMaxAttempts(c.attempts()).WithBudget(budget.New())
	if c.Wait > 0 {
		return retries.WithDelay(c.Wait).Build()
	}
	return retries.WithBackoff(100*time.Millisecond, 5*time.Second).WithJitterFactor(0.5).Build()
}

func executor[T any](c Config) failsafe.Executor[T] {
	breaker := circuitbreaker.NewBuilder[T]().HandleIf(failed).WithDelay(5 * time.Second)
	switch c.Breaker {
	case Usual:
		breaker.WithFailureRateThreshold(0.5, 20, 10*time.Second)
	case Tolerant:
		breaker.WithFailureRateThreshold(0.8, 20, 10*time.Second)
	case Latching:
		breaker.WithFailureThreshold(1).WithDelay(time.Hour)
	}
	return failsafe.With(retries[T](c), breaker.Build())
}

func (f *failsafeService) Ping(ctx context.Context) error {
	return f.ping.WithContext(ctx).Run(func() error { return f.next.Ping(ctx) })
}

func (f *failsafeService) Get(ctx context.Context, id int) (User, error) {
	return f.get.WithContext(ctx).Get(func() (User, error) { return f.next.Get(ctx, id) })
}

func (f *failsafeService) List(ctx context.Context, from int) ([]User, int, bool, error) {
	p, err := f.list.WithContext(ctx).Get(func() (page, error) { return list(ctx, f.next, from) })
	return p.users, p.next, p.more, err
}
