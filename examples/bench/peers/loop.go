package peers

import (
	"context"
	"math/rand/v2"
	"time"
)

// A loop is the retry that people write by hand, with retrygen's attempts and backoff.
type loop struct {
	Service  // storms do not use Ping
	attempts int
}

func newLoop(next Service, c Config) Service { return &loop{next, c.attempts()} }

func repeat[T any](ctx context.Context, attempts int, attempt func() (T, error)) (T, error) {
	for n := 1; ; n++ {
		v, err := attempt()
		if n == attempts || !transient(err) {
			return v, err
		}
		select {
		case <-time.After(rand.N(50 * time.Millisecond << n)):
		case <-ctx.Done():
			return v, err
		}
	}
}

func (l *loop) Get(ctx context.Context, id int) (User, error) {
	return repeat(ctx, l.attempts, func() (User, error) { return l.Service.Get(ctx, id) })
}

func (l *loop) List(ctx context.Context, from int) ([]User, int, bool, error) {
	p, err := repeat(ctx, l.attempts, func() (page, error) { return list(ctx, l.Service, from) })
	return p.users, p.next, p.more, err
}
