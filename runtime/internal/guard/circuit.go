package guard

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// A breaker's word is its State, flags, and in a Circuit a generation that moves with the
// state. A permit holds the word, so that a late result is not counted in a later state.
const (
	stateMask  = 3
	watching   = 4 // it wants to hear of every attempt
	shedding   = 8 // the default guard has a limit or a pace
	generation = 16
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
	Config CircuitConfig
	word   atomic.Uint64

	mu sync.Mutex
	clock
	cooled time.Duration // when the next probe may go, unless it is closed
	episode
}

// An episode is what a breaker has counted since it last changed its state.
type episode struct {
	failures int
	passes   int           // while the breaker is half-open, of the probes
	probes   int           // in flight or passed
	lasted   time.Duration // from the first failure
	failed   time.Duration // the latest failure
}

// Fresh returns an unused guard with the settings of b.
func (b *Circuit) Fresh() Guard { return &Circuit{Config: b.Config} }

func (b *Circuit) lock() {
	b.mu.Lock()
	b.advance(0)
}

// State implements [Breaker].
func (b *Circuit) State() State {
	state := stateOf(b.word.Load())
	if state == Open && OpenFor(b) == 0 {
		return HalfOpen
	}
	return state
}

func (b *Circuit) describe(s *Status) {
	b.lock()
	defer b.mu.Unlock()
	if stateOf(b.word.Load()) == Open {
		s.OpenFor = max(b.cooled-b.now, 0)
	}
}

// Open implements [Opener].
func (b *Circuit) Open(d time.Duration) {
	if d > OpenFor(b) {
		b.lock()
		defer b.mu.Unlock()
		b.move(Open)
		b.cooled = b.now + min(d, b.cooled-b.now)
	}
}

func (b *Circuit) move(to State) {
	b.episode = episode{}
	b.cooled = b.now + min(b.Config.Cooldown, century)
	b.word.Store((b.word.Load()/generation+1)*generation | uint64(to))
}

// Acquire implements [Guard].
func (b *Circuit) Acquire(context.Context, Request) (Permit, error) {
	if word := b.word.Load(); stateOf(word) == Closed {
		return Permit{word: word}, nil
	}
	b.lock()
	defer b.mu.Unlock()
	state := stateOf(b.word.Load())
	full := state == Open || b.probes >= b.Config.Probes
	if full && b.now < b.cooled { // should the probes hang, another goes each cooldown
		return Permit{}, ErrBreakerOpen
	}
	if state == Open {
		b.move(HalfOpen)
	}
	if state != Closed {
		b.cooled = b.now + min(b.Config.Cooldown, century)
		b.probes++
	}
	return Permit{word: b.word.Load()}, nil
}

// Release implements [Guard].
func (b *Circuit) Release(p Permit, r Result) {
	if r.Outcome != Failed && idle(b.word.Load()) {
		return
	}
	b.lock()
	defer b.mu.Unlock()
	probe := stateOf(p.word) == HalfOpen
	switch {
	case p.word/generation != b.word.Load()/generation:
	case probe && r.Outcome == Failed:
		b.move(Open)
	case probe && r.Outcome == Healthy:
		b.passes++
		if b.passes >= b.Config.Probes {
			b.move(Closed)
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
	c, gap := &b.Config, b.now-b.failed
	if gap > c.Window {
		gap = min(gap, max(latency, c.Window/time.Duration(max(c.Min-1, 1))+1))
	}
	if b.failures > 0 {
		b.lasted += gap
	}
	b.failures++
	b.failed = b.now
	b.word.Or(watching)
	if b.failures+b.passes >= c.Min && b.lasted >= c.Window {
		b.move(Open)
	}
}

func (b *Circuit) countAnswer() {
	b.passes++
	c, all := &b.Config, b.failures+b.passes
	// The margin keeps rounding from ending an episode that is exactly at Rate.
	diluted := float64(b.failures)+1e-9 < c.Rate*float64(all)
	// Silence alone ends nothing, since attempts that hang fail in bursts, far apart.
	if diluted || all >= c.Min && b.now-b.failed > c.Window {
		b.episode = episode{}
		b.word.And(^uint64(watching))
	}
}
