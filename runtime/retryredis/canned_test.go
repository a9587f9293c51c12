package retryredis_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
)

// A canned Redis answers every script after a delay, as if a fleet of four had turns and
// tokens to spare and no open breaker.
type canned struct {
	redis.UniversalClient
	delay  atomic.Int64
	closed atomic.Bool
}

func (c *canned) EvalSha(ctx context.Context, _ string, keys []string, args ...any) *redis.Cmd {
	time.Sleep(time.Duration(c.delay.Load()))
	cmd := redis.NewCmd(ctx)
	switch {
	case len(keys) == 2:
		cmd.SetVal([]any{int64(1), int64(0), int64(0), int64(1), int64(4)})
	case len(args) == 4:
		cmd.SetVal([]any{int64(1), int64(100_000)})
	default:
		cmd.SetVal([]any{int64(0), int64(0)})
	}
	return cmd
}

func (c *canned) Set(context.Context, string, any, time.Duration) *redis.StatusCmd {
	if time.Sleep(time.Duration(c.delay.Load())); c.closed.Load() {
		return redis.NewStatusResult("", redis.ErrClosed)
	}
	return redis.NewStatusResult("OK", nil)
}

// withCanned runs f on a virtual clock, where a real client cannot: it reuses timers.
func withCanned(t *testing.T, delay time.Duration, f func(*testing.T, *canned)) {
	synctest.Test(t, func(t *testing.T) {
		rdb := new(canned)
		defer time.Sleep(time.Hour)
		defer rdb.closed.Store(true)
		defer rdb.delay.Store(0)
		rdb.delay.Store(int64(delay))
		f(t, rdb)
	})
}

// A paused Redis has no turn before an hour has passed.
type paused struct {
	*canned
	until time.Time
	asked atomic.Int64
}

func (p *paused) EvalSha(_ context.Context, _ string, _ []string, args ...any) *redis.Cmd {
	p.asked.Add(1)
	wait, granted := max(time.Until(p.until), 0).Microseconds(), int64(0)
	if wanted, patience := args[3].(int), args[4].(float64); wanted > 0 && float64(wait) <= patience {
		granted = 1
	}
	return redis.NewCmdResult([]any{granted, wait, wait, int64(1), int64(1)}, nil)
}

// A counting Redis has 200 turns a second, and is slow to give its first answer.
type counting struct {
	*canned
	next   time.Time
	booked atomic.Int64
}

func (c *counting) EvalSha(_ context.Context, _ string, _ []string, args ...any) *redis.Cmd {
	if c.next.IsZero() {
		time.Sleep(200 * time.Millisecond)
	}
	granted, wait := int64(min(args[3].(int), 6)), max(time.Until(c.next), 0)
	c.next = time.Now().Add(wait + time.Duration(granted)*5*time.Millisecond)
	return redis.NewCmdResult([]any{granted, wait.Microseconds(), int64(0), c.booked.Add(granted), int64(1)}, nil)
}

// A spent Redis has no tokens.
type spent struct{ *canned }

func (s spent) EvalSha(context.Context, string, []string, ...any) *redis.Cmd {
	time.Sleep(time.Duration(s.delay.Load()))
	return redis.NewCmdResult([]any{int64(0), int64(0)}, nil)
}

// A booking Redis keeps a rate limit as the script does. Half of its delay passes each way.
type booking struct {
	*canned
	mu    sync.Mutex
	next  time.Time
	total int64
	asked atomic.Int64
}

func (b *booking) EvalSha(_ context.Context, _ string, _ []string, args ...any) *redis.Cmd {
	b.asked.Add(1)
	time.Sleep(time.Duration(b.delay.Load()) / 2)
	defer time.Sleep(time.Duration(b.delay.Load()) / 2)
	b.mu.Lock()
	defer b.mu.Unlock()
	arg := func(i int) time.Duration { return time.Duration(args[i].(float64) * 1000) }
	interval, saved, patience, span := arg(1), arg(2), arg(4), arg(5)
	if end := time.Now().Add(arg(6)); arg(6) > 0 && end.After(b.next) {
		b.next = end
	}
	wait, granted := max(time.Until(b.next), -saved), int64(0)
	if wanted := int64(args[3].(int)); wanted > 0 && wait <= patience {
		granted = min(wanted, 1+int64((span-min(wait, 0))/interval))
		b.next = time.Now().Add(wait + time.Duration(granted)*interval)
	}
	b.total += granted
	return redis.NewCmdResult([]any{granted, wait.Microseconds(), int64(0), b.total, int64(1)}, nil)
}
