package peers

import (
	"context"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

// A Config departs from the settings used in the storms, which are its zero value.
type Config struct {
	Timeout time.Duration // for each attempt
	Wait    time.Duration // a fixed wait in place of the library's backoff
	Breaker Breaker

	Unmarked bool // the calls are writes that are not safe to repeat

	// Partition, if set, gives the partition of a call of Get. Only retrygen has partitions.
	Partition func(id int) bool
}

func (c Config) attempts() int {
	if c.Unmarked {
		return 1
	}
	return 3
}

// A Breaker says how the breaker is set, in the libraries that have one.
type Breaker int

// The settings of a breaker.
const (
	Usual    Breaker = iota
	Tolerant         // it counts as usual, but stays closed while every other attempt fails
	Latching         // the first failure opens it for an hour
)

// A Library wraps a Service.
type Library struct {
	Name       string
	HasBreaker bool
	Wrap       func(Service, Config) Service
}

// The libraries.
var (
	Retrygen   = Library{"retrygen", true, newRetrygen}
	Resiliency = Library{"go-resiliency", true, bounded(newResiliency)}
	Failsafe   = Library{"failsafe-go", true, bounded(newFailsafe)}
	Cenkalti   = Library{"cenkalti", false, bounded(newCenkalti)}
	Gobreaker  = Library{"cenkalti + gobreaker", true, bounded(newGobreaker)}
	Avast      = Library{"avast", false, bounded(newAvast)}
	Sethvargo  = Library{"sethvargo", false, bounded(newSethvargo)}
	AWS        = Library{"AWS", false, bounded(newAWS)}

	// All has retrygen first.
	All = []Library{Retrygen, Resiliency, Failsafe, Cenkalti, Gobreaker, Avast, Sethvargo, AWS}

	Bare        = Library{"No wrapper", false, bounded(func(next Service, _ Config) Service { return next })}
	Loop        = Library{"Plain loop", false, bounded(newLoop)}
	Limiter     = Library{"failsafe-go limiter", false, bounded(newLimiter)}
	Throttler   = Library{"failsafe-go throttler", false, bounded(newThrottler)}
	AWSAdaptive = Library{"AWS adaptive", false, bounded(newAWSAdaptive)}

	// Adaptive are retrygen, no wrapper, a plain loop, and the peers that adapt to overload.
	Adaptive = []Library{Retrygen, Bare, Loop, Limiter, Throttler, AWSAdaptive}
)

// Names returns the names of All.
func Names() (names []string) {
	for _, l := range All {
		names = append(names, l.Name)
	}
	return names
}

func newRetrygen(next Service, c Config) Service {
	opts := []retry.Option{retry.WithTimeout(c.Timeout)}
	if c.Wait > 0 {
		opts = append(opts, retry.WithBackoff(retry.Fixed{Wait: c.Wait, Jitter: retry.NoJitter}))
	}
	if c.Breaker == Latching { // the default is tolerant already
		opts = append(opts, retry.WithBreaker(retry.NewBreaker(retry.BreakerConfig{Failures: 1, Cooldown: time.Hour})))
	}
	if c.Unmarked {
		return NewRetryingWrites(next, opts...)
	}
	if c.Partition != nil {
		rules := []retry.Rule{{Class: retry.ClassTransient, Match: retry.Is(ErrUnavailable)}}
		return &partitioned{next, retry.New(retry.Policy{Name: "Get", Safety: retry.Idempotent, Rules: rules}, opts...), c.Partition}
	}
	return NewRetryingService(next, opts...)
}

// partitioned wraps Get alone, as a partition directive would.
type partitioned struct {
	Service
	get       *retry.Method
	partition func(id int) bool
}

func (p *partitioned) Get(ctx context.Context, id int) (User, error) {
	get := func(ctx context.Context) (User, error) { return p.Service.Get(ctx, id) }
	return retry.Call(ctx, p.get, get, retrywrap.Partition(p.partition(id)))
}

// bounded gives a peer its timeout through context.WithTimeout.
func bounded(wrap func(Service, Config) Service) func(Service, Config) Service {
	return func(next Service, c Config) Service {
		if c.Timeout > 0 {
			next = &timeout{next, c.Timeout}
		}
		return wrap(next, c)
	}
}

type timeout struct {
	next  Service
	limit time.Duration
}

func (t *timeout) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, t.limit)
	defer cancel()
	return t.next.Ping(ctx)
}

func (t *timeout) Get(ctx context.Context, id int) (User, error) {
	ctx, cancel := context.WithTimeout(ctx, t.limit)
	defer cancel()
	return t.next.Get(ctx, id)
}

func (t *timeout) List(ctx context.Context, from int) ([]User, int, bool, error) {
	ctx, cancel := context.WithTimeout(ctx, t.limit)
	defer cancel()
	return t.next.List(ctx, from)
}
