// Package rediscache retries go-redis commands: all of them as they are, in
// [Commands], or a few behind an interface of your own, in [Cache].
package rediscache

import (
	"context"

	"github.com/redis/go-redis/v9"
)

//go:generate go tool retrygen

// A Cache holds strings and counters.
//
//retry:idempotent
//retry:max-attempts 5
type Cache interface {
	Get(ctx context.Context, key string) (string, error)
	Set(ctx context.Context, key, value string) error

	// Incr would count twice if it were sent twice.
	//
	//retry:once
	Incr(ctx context.Context, key string) (int64, error)
}

// NewClient returns a client that leaves retries to the wrapper, and obeys the
// deadline of a context.
func NewClient(addr string) *redis.Client {
	return redis.NewClient(&redis.Options{
		Addr:                  addr,
		MaxRetries:            -1,
		DialerRetries:         1,
		ContextTimeoutEnabled: true,
	})
}

// A Store is a [Cache] that makes one attempt.
type Store struct{ Client redis.Cmdable }

// Get returns the value of key, or [redis.Nil].
func (s Store) Get(ctx context.Context, key string) (string, error) {
	return s.Client.Get(ctx, key).Result()
}

// Set stores value with no expiry.
func (s Store) Set(ctx context.Context, key, value string) error {
	return s.Client.Set(ctx, key, value, 0).Err()
}

// Incr adds one to a counter and returns it.
func (s Store) Incr(ctx context.Context, key string) (int64, error) {
	return s.Client.Incr(ctx, key).Result()
}
