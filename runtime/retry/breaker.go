package retry

import (
	"cmp"
	"context"
	"time"

	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// A Breaker refuses attempts while a dependency is down, in place of the default
// guard. [CircuitBreaker] is one; [WithBreaker] takes any other. It must be safe for
// concurrent use.
type Breaker interface {
	// Allow reports whether an attempt may start. If so, done is called exactly
	// once, when the attempt is over.
	Allow() (done func(Outcome), ok bool)
	// State is asked after a failure, so that no call sleeps only to be refused.
	State() BreakerState
}

// An Outcome is what an attempt showed of its dependency's health.
type Outcome uint8

// The outcomes of an attempt.
const (
	OutcomeHealthy Outcome = iota // success, or a permanent error: an answer
	OutcomeFailed                 // a transient error, or time ran out
	OutcomeIgnored                // cancelled, refused locally, or panicked
)

// BreakerState is the state of a [Breaker].
type BreakerState uint8

// The states of a breaker.
const (
	BreakerClosed   BreakerState = iota // attempts pass
	BreakerOpen                         // attempts are refused
	BreakerHalfOpen                     // a few probes pass
)

// String returns "closed", "open" or "half-open".
func (s BreakerState) String() string { return name(s, "closed", "open", "half-open") }

// BreakerConfig configures a [CircuitBreaker]. Zero fields take the defaults.
type BreakerConfig struct {
	Rate   float64       // share of attempts that must fail, up to 1; default 0.8
	Min    int           // attempts needed to judge; default 20
	Window time.Duration // how long the rate must hold; default 2s

	// Failures, if set, opens the breaker after that many failures in a row,
	// in place of Rate, Min and Window.
	Failures int

	Cooldown time.Duration // how long it stays open; default 1s
	Probes   int           // attempts that must pass to close it; default 1
}

// A CircuitBreaker is the [Breaker] of a breaker directive. Make one with
// [NewBreaker]. It is safe for concurrent use.
//
// While closed it counts nothing until an attempt fails. That starts an episode,
// which ends as soon as the share of failures in it drops below Rate, or when it has
// Min attempts and one passes a whole Window after the last failure. An episode that
// reaches Min attempts and lasts for Window opens the breaker. A short blip therefore
// never does, however many calls it fails. Idleness longer than Window hardly counts
// towards that time.
//
// After Cooldown, Probes attempts are let through. If they pass it closes; if one
// fails it opens again. Should they hang, another goes every Cooldown.
type CircuitBreaker struct{ guard *guard.Circuit }

// NewBreaker returns a closed breaker. It panics on a bad value.
func NewBreaker(c BreakerConfig) *CircuitBreaker {
	require(c.Rate >= 0 && c.Rate <= 1, "a breaker's Rate must lie between 0 and 1")
	negative := min(c.Min, c.Failures, c.Probes) < 0 || min(c.Window, c.Cooldown) < 0
	require(!negative, "a breaker's settings must not be negative")
	if c.Failures > 0 {
		require(c.Rate == 0 && c.Min == 0 && c.Window == 0, "a breaker takes Failures, or Rate, Min and Window")
		c.Rate, c.Min = 1, c.Failures
	} else {
		c.Rate = cmp.Or(c.Rate, setting.BreakerRate)
		c.Min = cmp.Or(c.Min, setting.BreakerMin)
		c.Window = cmp.Or(c.Window, setting.BreakerWindow)
	}
	c.Cooldown = cmp.Or(c.Cooldown, setting.BreakerCooldown)
	c.Probes = cmp.Or(c.Probes, setting.BreakerProbes)
	return &CircuitBreaker{&guard.Circuit{Config: guard.CircuitConfig(c)}}
}

// Config returns what b was made with, and the defaults.
func (b *CircuitBreaker) Config() BreakerConfig { return BreakerConfig(b.guard.Config) }

// State implements [Breaker].
func (b *CircuitBreaker) State() BreakerState { return BreakerState(b.guard.State()) }

// Allow implements [Breaker].
func (b *CircuitBreaker) Allow() (done func(Outcome), ok bool) {
	permit, refused := b.guard.Acquire(context.Background(), guard.Request{})
	if refused != nil {
		return nil, false
	}
	return func(o Outcome) { b.guard.Release(permit, guard.Result{Outcome: guard.Outcome(o)}) }, true
}

// A userBreaker is the guard for a Breaker of the user's own.
type userBreaker struct {
	breaker Breaker
	guard.Slot
}

// guardOf returns the guard for b, which may be nil.
func guardOf(b Breaker) guard.Guard {
	switch b := b.(type) {
	case nil:
		return nil
	case *CircuitBreaker:
		return b.guard
	}
	return &userBreaker{breaker: b}
}

func (g *userBreaker) State() guard.State { return guard.State(g.breaker.State()) }

func (g *userBreaker) Acquire(context.Context, guard.Request) (guard.Permit, error) {
	done, ok := g.breaker.Allow()
	if !ok {
		return guard.Permit{}, ErrBreakerOpen
	}
	return guard.Permit{Value: done}, nil
}

func (*userBreaker) Release(p guard.Permit, r guard.Result) {
	if done := p.Value.(func(Outcome)); done != nil {
		done(Outcome(r.Outcome))
	}
}
