package guard

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// A breaker's word is its State, a flag, and in a Circuit a generation that moves with the
// state. A permit holds the word, so that a late result is not counted in a later state.
const (
	stateMask  = 3
	watching   = 4 // it wants to hear of every attempt
	generation = 8
)

func stateOf(word uint64) State { return State(word & stateMask) }

// idle reports whether a breaker with this word is closed, and counting nothing.
func idle(word uint64) bool { return word%generation == 0 }

// CircuitConfig is retry.BreakerConfig with its defaults filled in.
type CircuitConfig struct {
	Rate     float64
	Min      int
	Window   time.Duration
	Failures int
	Cooldown time.Duration
	Probes   int
}

// A Circuit is the circuit breaker that retry.CircuitBreaker describes.
type Circuit struct {
	Slot
	Config  CircuitConfig
	word    atomic.Uint64
	cooling atomic.Pointer[period]

	mu       sync.Mutex
	failures int           // of the episode
	passes   int           // likewise, or of the probes while it is half-open
	probes   int           // in flight or passed
	lasted   time.Duration // how long the episode has
	failed   time.Time     // its latest failure
}

// Fresh returns an unused guard with the settings of b.
func (b *Circuit) Fresh() Guard { return &Circuit{Config: b.Config} }

// State implements [Breaker].
func (b *Circuit) State() State {
	state := stateOf(b.word.Load())
	if state == Open && b.openFor() == 0 {
		return HalfOpen
	}
	return state
}

func (b *Circuit) openFor() time.Duration {
	if stateOf(b.word.Load()) != Open {
		return 0
	}
	return b.cooling.Load().left()
}

// Open implements [Opener].
func (b *Circuit) Open(d time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	d = min(d, b.Config.Cooldown)
	if d > b.openFor() {
		b.move(Open, d)
	}
}

func (b *Circuit) describe(s *Status) { s.OpenFor = b.openFor() }

func (b *Circuit) move(to State, cooldown time.Duration) {
	b.failures, b.passes, b.probes, b.lasted = 0, 0, 0, 0
	b.cooling.Store(&period{time.Now(), cooldown})
	b.word.Store((b.word.Load()/generation+1)*generation | uint64(to))
}

// Acquire implements [Guard].
func (b *Circuit) Acquire(context.Context, Request) (Permit, error) {
	if word := b.word.Load(); stateOf(word) == Closed {
		return Permit{ticket: word}, nil
	}
	if b.openFor() > 0 {
		return Permit{}, ErrBreakerOpen
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	state := stateOf(b.word.Load())
	full := state == Open || b.probes >= b.Config.Probes
	switch {
	case state == Closed:
	case full && b.cooling.Load().left() > 0: // should the probes hang, another goes each cooldown
		return Permit{}, ErrBreakerOpen
	case state == Open:
		b.move(HalfOpen, b.Config.Cooldown)
		b.probes = 1
	default:
		b.cooling.Store(&period{time.Now(), b.Config.Cooldown})
		b.probes++
	}
	return Permit{ticket: b.word.Load()}, nil
}

// Release implements [Guard].
func (b *Circuit) Release(p Permit, r Result) {
	if r.Outcome != Failed && idle(b.word.Load()) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	probe := stateOf(p.ticket) == HalfOpen
	switch {
	case p.ticket/generation != b.word.Load()/generation:
	case probe && r.Outcome == Failed:
		b.move(Open, b.Config.Cooldown)
	case probe && r.Outcome == Healthy:
		b.passes++
		if b.passes >= b.Config.Probes {
			b.move(Closed, 0)
		}
	case probe:
		b.probes--
	case r.Outcome == Failed:
		b.countFailure(r.Latency)
	case r.Outcome == Healthy && b.failures > 0:
		b.countAnswer()
	}
}

// countFailure adds to the episode. Idleness of more than a window shows nothing about a
// dependency. Such a gap counts for the time that the attempt hung, or else for a share so
// small that it takes Min of them to fill a window. So a quiet client still sees an outage.
func (b *Circuit) countFailure(latency time.Duration) {
	c, now := &b.Config, time.Now()
	gap := elapsed(b.failed, now)
	if gap > c.Window {
		gap = min(gap, max(latency, c.Window/time.Duration(max(c.Min-1, 1))+1))
	}
	if b.failures > 0 {
		b.lasted = min(b.lasted+gap, century)
	}
	b.failures++
	b.failed = now
	b.word.Or(watching)
	if b.failures+b.passes >= c.Min && b.lasted >= c.Window {
		b.move(Open, c.Cooldown)
	}
}

func (b *Circuit) countAnswer() {
	b.passes++
	c, all := &b.Config, b.failures+b.passes
	// The margin keeps rounding from ending an episode that is exactly at Rate.
	diluted := float64(b.failures)+1e-9 < c.Rate*float64(all)
	// Silence alone ends nothing, since attempts that hang fail in bursts, far apart.
	if diluted || all >= c.Min && elapsed(b.failed, time.Now()) > c.Window {
		b.failures, b.passes, b.lasted = 0, 0, 0
		b.word.And(^uint64(watching))
	}
}
