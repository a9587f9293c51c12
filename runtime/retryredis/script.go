package retryredis

import (
	_ "embed" // for the scripts
	"time"

	"github.com/redis/go-redis/v9"
)

// A script is a Lua program that answers with a fixed number of integers. It finds the
// server's time in the variable now. All its times are in microseconds, and those in
// arguments and replies are spans, so that no two clocks need agree.
type script struct {
	lua     *redis.Script
	replies int
}

var (
	//go:embed lua/rate.lua
	rateSource string
	//go:embed lua/budget.lua
	budgetSource string
	//go:embed lua/breaker.lua
	breakerSource string

	rateScript    = newScript(rateSource, 5)
	budgetScript  = newScript(budgetSource, 2)
	breakerScript = newScript(breakerSource, 2)
)

func newScript(source string, replies int) script {
	const clock = "local time = redis.call('TIME') local now = time[1] * 1e6 + time[2] "
	return script{redis.NewScript(clock + source), replies}
}

// forever is longer than any wait, and short enough to add to a time, here and in Lua.
const forever = 50 * 365 * 24 * time.Hour

// scale returns f times d, within forever.
func scale(f float64, d time.Duration) time.Duration {
	return time.Duration(max(min(f*float64(d), float64(forever)), -float64(forever)))
}

func toMicros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func fromMicros(n int64) time.Duration { return scale(float64(n), time.Microsecond) }
