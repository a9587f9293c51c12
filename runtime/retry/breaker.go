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
type CircuitBreaker guard.Circuit

// NewBreaker returns a closed breaker. It panics on a bad value.
func NewBreaker(c BreakerConfig) *CircuitBreaker {
	require(c.Rate >= 0 && c.Rate <= 1, "a breaker's Rate must lie between 0 and 1")
	require(min(c.Min, c.Failures, c.Probes) >= 0 && min(c.Window, c.Cooldown) >= 0, "a breaker's settings must not be negative")
	if c.Failures > 0 {
		require(c.Rate == 0 && c.Min == 0 && c.Window == 0, "a breaker takes Failures, or Rate, Min and Window")
		c.Rate, c.Min = 1, c.Failures
	} else {
		c.Rate, c.Min, c.Window = cmp.Or(c.Rate, setting.BreakerRate), cmp.Or(c.Min, setting.BreakerMin), cmp.Or(c.Window, setting.BreakerWindow)
	}
	c.Cooldown, c.Probes = cmp.Or(c.Cooldown, setting.BreakerCooldown), cmp.Or(c.Probes, setting.BreakerProbes)
	return (*CircuitBreaker)(guard.NewCircuit(guard.CircuitConfig(c)))
}

// State implements [Breaker].
func (b *CircuitBreaker) State() BreakerState { return BreakerState((*guard.Circuit)(b).State()) }

// Allow implements [Breaker].
func (b *CircuitBreaker) Allow() (done func(Outcome), ok bool) {
	circuit := (*guard.Circuit)(b)
	permit, refusal := circuit.Enter(context.Background(), guard.Request{})
	if refusal != nil {
		return nil, false
	}
	return func(o Outcome) { circuit.Record(permit, guard.Result{Outcome: guard.Outcome(o), Ended: time.Now()}) }, true
}

// A breakerGate is a Breaker of the user's own.
type breakerGate struct{ breaker Breaker }

func (g breakerGate) State() guard.State { return guard.State(g.breaker.State()) }

func (g breakerGate) Enter(context.Context, guard.Request) (guard.Permit, error) {
	done, ok := g.breaker.Allow()
	if !ok {
		return guard.Permit{}, ErrBreakerOpen
	}
	return guard.Permit{Done: func(o guard.Outcome) {
		if done != nil {
			done(Outcome(o))
		}
	}}, nil
}

func (breakerGate) Leave(guard.Permit) {}

func (breakerGate) Record(p guard.Permit, r guard.Result) { p.Done(r.Outcome) }
