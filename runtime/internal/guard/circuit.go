package guard

import (
	"context"
	"time"
)

// CircuitConfig is retry.BreakerConfig with its defaults filled in.
type CircuitConfig struct {
	Rate     float64
	Min      int
	Window   time.Duration
	Failures int
	Cooldown time.Duration
	Probes   int
}

// A Circuit is the [Breaker] that a breaker directive configures.
//
// While closed it counts nothing until an attempt fails. That starts an episode,
// which ends as soon as the share of failures in it drops below Rate, or when it has
// Min attempts and one passes a whole Window after the last failure. An episode that
// reaches Min attempts and lasts for Window opens the breaker. A short blip therefore
// never does, however many calls it fails.
type Circuit struct {
	latch
	Config   CircuitConfig
	failures streak // of this episode
	passed   int
}

// A streak is a series of failures, and how long it has gone on.
type streak struct {
	count  int
	lasted time.Duration
	last   time.Time
}

// add counts the failure at now of an attempt that was admitted at began, or before
// the streak if that is zero.
//
// Idleness of more than a window shows nothing about a dependency. Such a gap counts
// for the time that the attempt hung, or else for a share so small that it takes enough
// of them to fill a window. So a quiet client still sees an outage.
func (s *streak) add(began, now time.Time, window time.Duration, enough int) {
	gap := now.Sub(s.last)
	if gap < -window { // the clock has gone back
		*s = streak{}
	}
	if gap > window {
		gap = min(gap, max(now.Sub(began), window/time.Duration(max(enough-1, 1))+1))
	}
	if s.count++; s.count == 1 {
		s.last = now
	} else if gap > 0 {
		s.lasted, s.last = min(s.lasted+min(gap, century), century), now
	}
}

// NewCircuit returns a closed breaker.
func NewCircuit(c CircuitConfig) *Circuit { return &Circuit{Config: c} }

// Fresh returns an unused guard with the settings of b.
func (b *Circuit) Fresh() Guard { return NewCircuit(b.Config) }

// Cooldown implements [Opener].
func (b *Circuit) Cooldown() time.Duration { return b.Config.Cooldown }

func (b *Circuit) describe(s *Status) { s.OpenFor = b.OpenFor() }

// Acquire implements [Guard].
func (b *Circuit) Acquire(context.Context, Request) (Permit, error) {
	switch word := b.word.Load(); {
	case idle(word):
		return Permit{ticket: word}, nil
	case stateOf(word) == Closed:
		return Permit{ticket: word, at: time.Now()}, nil
	case b.OpenFor() > 0:
		return Permit{}, ErrBreakerOpen
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.admit(b.Config.Probes, b.Config.Cooldown) {
		return Permit{}, ErrBreakerOpen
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
	switch c := &b.Config; {
	case !b.current(p):
	case stateOf(p.ticket) == HalfOpen:
		if b.recordProbe(r.Outcome, c.Probes, c.Cooldown) {
			b.endEpisode()
		}
	case r.Outcome == Failed:
		b.watch(true)
		b.failures.add(p.at, r.Ended, c.Window, c.Min)
		if b.failures.count+b.passed >= c.Min && b.failures.lasted >= c.Window {
			b.open(c.Cooldown)
		}
	case r.Outcome == Healthy && b.failures.count > 0:
		b.recordAnswer()
	}
}

func (b *Circuit) recordAnswer() {
	b.passed++
	failed, all := b.failures.count, b.failures.count+b.passed
	// The margin keeps rounding from ending an episode that is exactly at Rate.
	diluted := float64(failed)+1e-9 < b.Config.Rate*float64(all)
	// Silence alone ends nothing, since attempts that hang fail in bursts, far apart.
	if diluted || all >= b.Config.Min && time.Since(b.failures.last).Abs() > b.Config.Window {
		b.endEpisode()
	}
}

func (b *Circuit) endEpisode() {
	b.failures, b.passed = streak{}, 0
	b.watch(false)
}
