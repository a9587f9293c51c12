package retryredis

import (
	"cmp"
	"context"
	_ "embed" // for the scripts
	"fmt"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"
)

// A script is a Lua program that answers with a fixed number of integers. It finds the
// server's time in the variable now. All its times are in microseconds, and those in
// arguments and replies are spans, so that no two clocks need agree.
type script struct {
	*redis.Script
	replies int
}

const readClock = "local time = redis.call('TIME') local now = time[1] * 1e6 + time[2] "

var (
	//go:embed lua/rate.lua
	rateSource string
	//go:embed lua/budget.lua
	budgetSource string
	//go:embed lua/breaker.lua
	breakerSource string

	rateScript    = script{redis.NewScript(readClock + rateSource), 5}
	budgetScript  = script{redis.NewScript(readClock + budgetSource), 2}
	breakerScript = script{redis.NewScript(readClock + breakerSource), 2}
)

// run makes a round trip if the link is up, and reports whether it was answered in time. If not,
// the link goes down. receive gets the reply even if that comes late.
func (p *peer) run(s script, keys []string, receive func(reply []int64), args ...any) bool {
	l, logger, start := p.link, cmp.Or(p.logger, slog.Default()), time.Now()
	if l.down.Load() {
		return false
	}
	err := within(l.limit(), func(ctx context.Context) error {
		reply, err := s.Run(ctx, l.rdb, keys, args...).Int64Slice()
		if len(reply) != s.replies {
			return cmp.Or(err, fmt.Errorf("a script answered with %d numbers, not %d", len(reply), s.replies))
		}
		l.heard(logger, time.Since(start))
		receive(reply)
		return nil
	})
	if err != nil {
		l.lose(logger, err)
	}
	return err == nil
}

// forever is longer than any wait, and short enough to add to a time, here and in Lua.
const forever = 50 * 365 * 24 * time.Hour

// scale returns n times d, within forever.
func scale[N int | int64 | float64](n N, d time.Duration) time.Duration {
	return time.Duration(max(min(float64(n)*float64(d), float64(forever)), -float64(forever)))
}

func toMicros(d time.Duration) float64 { return float64(d) / 1000 }

func fromMicros(n int64) time.Duration { return scale(n, time.Microsecond) }
