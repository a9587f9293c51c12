package guard

import (
	"context"
	"math"
	"time"
)

// A guard may be made on one clock and used on another, as when tests share a
// wrapper and some of them run under testing/synctest. So it keeps no channel or timer
// between calls, and no state that would last until a clock that jumped back catches up.

const (
	forever = time.Duration(math.MaxInt64)
	century = 100 * 365 * 24 * time.Hour // as good as forever, and two can be added
)

// A period is a stretch of time. The zero value is over.
type period struct {
	from   time.Time
	length time.Duration
}

// left returns how much of p remains now. If the clock has gone back, that is nothing.
func (p *period) left() time.Duration {
	if p == nil || p.length <= 0 {
		return 0
	}
	if passed := time.Since(p.from); passed >= 0 && passed < p.length {
		return p.length - passed
	}
	return 0
}

// times returns n times d, or a century if that is less.
func times(n int, d time.Duration) time.Duration {
	if d > 0 && time.Duration(n) > century/d {
		return century
	}
	return time.Duration(n) * d
}

// elapsed returns the time from then to now. If the clock has gone back, that is a century.
func elapsed(then, now time.Time) time.Duration {
	if d := now.Sub(then); d >= 0 {
		return min(d, century)
	}
	return century
}

// Sleep waits for d, and reports whether a signal on wake or the end of ctx cut that short.
func Sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) (woken bool) {
	if d <= 0 {
		return false
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return false
	case <-wake:
	case <-ctx.Done():
	}
	return true
}

// advance moves *t to now, and returns by how much. It counts a clock that has jumped as an hour,
// which outlasts all that a guard remembers. Unlike time.Now, it mostly reads one clock.
func advance(t *time.Time) time.Duration {
	d := time.Since(*t)
	if d < 0 || d > time.Hour {
		*t = time.Now()
		return time.Hour
	}
	*t = t.Add(d)
	return d
}
