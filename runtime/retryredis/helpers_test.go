package retryredis_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryredis"
)

var errDown = retry.Transient(errors.New("down"))

// patience is how long tests wait for Redis, so that a busy machine does not pass for an outage.
const patience = 20 * time.Second

func share(rdb redis.UniversalClient) retry.Option {
	return retryredis.SharePatiently(rdb, "shop", patience)
}

// method returns an idempotent method that retries without a wait.
func method(p retry.Policy, opts ...retry.Option) *retry.Method {
	p.Safety, p.Backoff = retry.Idempotent, retry.Fixed{}
	return retry.NewMethods("shop.Store", map[string]retry.Policy{"Get": p}, opts...)["Get"]
}

// hourly returns a limit of so many attempts at once and then no more, which never waits.
func hourly(burst int) *retry.RateLimit {
	return retry.NewRateLimit(retry.RateLimitConfig{Count: 1, Per: time.Hour, Burst: burst, Wait: -1})
}

func perSecond(n float64) *retry.RateLimit {
	return retry.NewRateLimit(retry.RateLimitConfig{Count: n})
}

func opensAfter(failures int, cooldown time.Duration) retry.Breaker {
	return retry.NewBreaker(retry.BreakerConfig{Failures: failures, Cooldown: cooldown})
}

// call makes a call whose attempts return the given errors and then succeed.
func call(m *retry.Method, errs []error, args ...retry.Arg) (attempts int, err error) {
	err = retry.Do(context.Background(), m, func(context.Context) error {
		if attempts++; attempts <= len(errs) {
			return errs[attempts-1]
		}
		return nil
	}, args...)
	return attempts, err
}

func failing(n int) []error { return slices.Repeat([]error{errDown}, n) }

// expect is call, with the attempts that it must make and the reason that it must end for.
func expect(t *testing.T, m *retry.Method, errs []error, attempts int, reason error, args ...retry.Arg) {
	t.Helper()
	if got, err := call(m, errs, args...); got != attempts || !errors.Is(err, reason) {
		t.Fatalf("got %d attempts and %v, want %d and %v", got, err, attempts, reason)
	}
}

// admitted returns how many of n calls succeed.
func admitted(m *retry.Method, n int, args ...retry.Arg) (count int) {
	for range n {
		if _, err := call(m, nil, args...); err == nil {
			count++
		}
	}
	return count
}

// trips counts the scripts that a client is asked to run.
type trips struct{ atomic.Int64 }

func countTrips(rdb redis.UniversalClient) *trips {
	n := new(trips)
	rdb.AddHook(n)
	return n
}

func (*trips) DialHook(next redis.DialHook) redis.DialHook { return next }
func (*trips) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (n *trips) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if cmd.Name() == "evalsha" {
			n.Add(1)
		}
		return next(ctx, cmd)
	}
}

const (
	lostLine = "redis is unavailable"
	backLine = "redis is back"
)

// A journal collects lines of output.
type journal struct {
	mu   sync.Mutex
	text strings.Builder
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.String()
}

func (j *journal) count(s string) int { return strings.Count(j.String(), s) }

func (j *journal) option() retry.Option {
	return retry.WithLogger(slog.New(slog.NewTextHandler(j, nil)))
}

// silent is a logger for go-redis.
type silent struct{}

func (silent) Printf(context.Context, string, ...any) {}
