package guard

import (
	"context"
	"math"
	"time"
)

const (
	forever = time.Duration(math.MaxInt64)
	day     = 24 * time.Hour
	century = 36500 * day // as good as forever, and two can be added
)

// origin lies further back than any jump that a clock believes.
var origin = time.Now().Add(-2 * longestStep)

const longestStep = 365 * day

// Now returns the time since a fixed moment. Unlike time.Now, it reads only the monotonic clock.
func Now() time.Duration { return time.Since(origin) }

// A clock is a guard's time. It never goes back, and 0 on it is long ago.
//
// A guard may be made on one clock and used on another, as when tests share a wrapper and
// some of them run under testing/synctest. Such a jump counts as a day.
type clock struct{ read, now time.Duration }

// advance brings c up to the present, and returns by how much. The caller's recent reading
// of Now will do, unless that is 0 or older than c's own.
func (c *clock) advance(reading time.Duration) time.Duration {
	if reading == 0 || reading < c.read {
		reading = Now()
	}
	passed := reading - c.read
	c.read = reading
	if passed < 0 || passed > longestStep {
		passed = day
	}
	c.now += passed
	return passed
}

// times returns n times d, or a century if that is less.
func times(n int, d time.Duration) time.Duration {
	return time.Duration(min(float64(n)*float64(d), float64(century)))
}

// Sleep waits for d, and reports whether a signal on wake or the end of ctx cut that short.
func Sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) (woken bool) {
	if d <= 0 {
		return false
	}
	select {
	case <-time.After(d):
		return false
	case <-wake:
	case <-ctx.Done():
	}
	return true
}
