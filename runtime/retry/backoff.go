package retry

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"

	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/runtime/internal/classify"
)

// A Backoff says how long to wait before a retry. One value serves all calls at
// once, so it keeps no state: what it may need is passed in.
type Backoff interface {
	// Delay returns the wait before the given retry, counted from 1. previous
	// is what it returned for the retry before in the same call, or 0. A negative
	// wait ends the call with [ErrExhausted].
	Delay(retry int, previous time.Duration) time.Duration
}

// Jitter spreads a wait downwards, after the cap is applied. The zero value is
// the default of the backoff that holds it.
type Jitter uint8

// For a ceiling d, a wait is drawn from:
const (
	FullJitter  Jitter = iota + 1 // 0 to d
	EqualJitter                   // d/2 to d
	NoJitter                      // d itself
)

func (j Jitter) apply(d time.Duration) time.Duration {
	switch j {
	case FullJitter:
		return between(0, d)
	case EqualJitter:
		return between(d/2, d)
	default:
		return d
	}
}

func between(lo, hi time.Duration) time.Duration {
	if hi <= lo {
		return hi
	}
	return lo + rand.N(hi-lo)
}

// Exponential waits up to Base before the first retry, and Multiplier times as
// long before each further one. It is the default backoff.
type Exponential struct {
	Base       time.Duration // default 100ms
	Cap        time.Duration // default 5s
	Multiplier float64       // at least 1; default 2
	Jitter     Jitter        // default FullJitter
}

// Delay implements [Backoff].
func (b Exponential) Delay(retry int, _ time.Duration) time.Duration {
	base, limit := setting.BackoffBounds(b.Base, b.Cap)
	growth := math.Pow(cmp.Or(b.Multiplier, setting.BackoffMultiplier), float64(retry-1))
	return cmp.Or(b.Jitter, FullJitter).apply(min(classify.Scale(growth, base), limit))
}

// Linear waits up to n times Base before the nth retry.
type Linear struct {
	Base   time.Duration // default 100ms
	Cap    time.Duration // default 5s
	Jitter Jitter        // default FullJitter
}

// Delay implements [Backoff].
func (b Linear) Delay(retry int, _ time.Duration) time.Duration {
	base, limit := setting.BackoffBounds(b.Base, b.Cap)
	return cmp.Or(b.Jitter, FullJitter).apply(min(classify.Scale(float64(retry), base), limit))
}

// Fixed waits up to Wait before every retry. The zero value does not wait.
type Fixed struct {
	Wait   time.Duration
	Jitter Jitter // default EqualJitter
}

// Delay implements [Backoff].
func (b Fixed) Delay(int, time.Duration) time.Duration {
	return cmp.Or(b.Jitter, EqualJitter).apply(b.Wait)
}

// Decorrelated draws each wait from between Base and three times the last one.
// A draw past Cap is drawn again from the top fifth below it.
type Decorrelated struct {
	Base   time.Duration // default 100ms
	Cap    time.Duration // default 5s
	Jitter Jitter        // default NoJitter, since the draw is random already
}

// Delay implements [Backoff].
func (b Decorrelated) Delay(_ int, previous time.Duration) time.Duration {
	base, limit := setting.BackoffBounds(b.Base, b.Cap)
	d := between(base, classify.Scale(3, max(previous, base)))
	if d > limit { // spread, or every client past the cap would wait in step
		d = between(max(base, limit-limit/5), limit)
	}
	return b.Jitter.apply(d)
}

func checkBackoff(b Backoff) {
	check := func(base, limit time.Duration, j Jitter) {
		require(base >= 0 && limit >= 0, "a backoff's durations must not be negative")
		require(limit == 0 || base <= limit, "a backoff's Base must not exceed its Cap")
		require(j <= NoJitter, "unknown Jitter")
	}
	switch b := b.(type) {
	case nil:
		panic("retry: nil Backoff")
	case Exponential:
		check(b.Base, b.Cap, b.Jitter)
		require(b.Multiplier == 0 || b.Multiplier >= 1, "a backoff's Multiplier must be at least 1")
	case Linear:
		check(b.Base, b.Cap, b.Jitter)
	case Decorrelated:
		check(b.Base, b.Cap, b.Jitter)
	case Fixed:
		check(b.Wait, 0, b.Jitter)
	}
}
