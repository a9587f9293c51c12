// Package guard holds what stands between a call and its dependency. Every guard is safe
// for concurrent use, changes state only when it is called, and starts no goroutine.
package guard

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// The reasons for which a guard refuses. Package retry exports them.
var (
	ErrBreakerOpen        = errors.New("circuit breaker open")
	ErrBulkheadFull       = errors.New("bulkhead full")
	ErrRateLimited        = errors.New("rate limit reached")
	ErrBudget             = errors.New("retry budget spent")
	ErrOverloaded   error = overloaded{}
)

// ErrOutdated tells an attempt that was waiting to start again at the first guard.
var ErrOutdated = errors.New("the guards have changed")

// ErrSingledOut withholds a retry for good. Other calls pass and retries never do, so the
// throttle is about the call, and waiting would only hold up its caller.
var ErrSingledOut = errors.New("no retry gets past the throttle")

type overloaded struct{}

func (overloaded) Error() string        { return "dependency overloaded" }
func (overloaded) Is(target error) bool { return target == ErrBreakerOpen }

// A Guard admits attempts or refuses them.
type Guard interface {
	// Acquire admits an attempt, perhaps after a wait, or returns why not.
	Acquire(ctx context.Context, r Request) (Permit, error)
	// Release says how an attempt went. It is called once for each permit.
	Release(Permit, Result)
}

// A Breaker is a guard that refuses attempts while a dependency is down.
type Breaker interface {
	Guard
	State() State
	Shared() *Slot
}

// An Opener is a breaker of this package, which a fleet may open.
type Opener interface {
	Breaker
	// Open opens it for d, or for its cooldown if that is less. Probes then go as usual.
	Open(d time.Duration)
	describer
}

// A Slot is the state that others keep about a guard, so that both are collected together.
type Slot struct {
	Value    any                    // a decorator's, which does the locking
	reported atomic.Uint32          // the State of a breaker, as last reported
	notice   atomic.Pointer[notice] // likewise its shedding; nil for none
}

// Shared returns s, for the guards that embed it.
func (s *Slot) Shared() *Slot { return s }

// A Request is what a guard knows of an attempt besides its context.
type Request struct {
	Now      time.Duration // a recent reading, or 0
	Patience time.Duration // how long the policy lets it wait; 0 for a hedge
	Limit    time.Duration // how long the attempt may take, by the policy or the caller
	After    Failure       // of the attempt before, or None for a first attempt

	// These say how long it waits in the default guard's line.
	Queue    time.Duration // the longest
	Attempts int           // that the call has left
	Backoffs time.Duration // what it would wait between those
	MaxHint  time.Duration
	Patient  bool // it waits out an outage, and twenty failures in a row are one

	set    *Set
	closed bool // the breaker was, when it admitted the attempt
}

// A Permit is a guard's record of one admission.
type Permit struct {
	Waited bool          // Acquire took time, whether or not it refused
	Value  any           // for a guard of another package
	word   uint64        // of a Circuit, when it gave the permit
	ticket time.Duration // a time on the clock of another guard, or 0
}

// A Result is how an attempt went.
type Result struct {
	Outcome Outcome
	Unsent  bool          // it never started, so it is Ignored
	Latency time.Duration // 0 if it was not timed
	Now     time.Duration // these three are as in a Request
	Limit   time.Duration
	After   Failure

	// These say more about a failure.
	Failure   Failure
	Expired   bool          // by Limit, and not by a timeout of the client's own
	Hint      time.Duration // the server asked for this wait
	Pause     time.Duration // how much of that may hold back other calls
	Remaining time.Duration // until the call's deadline, or its context's
}

// A Failure is a way for an attempt to fail.
type Failure uint8

// The failures.
const (
	None Failure = iota
	Errored
	Throttled
	TimedOut
)

// Unsent is the result of an attempt that was admitted and then did not start.
var Unsent = Result{Outcome: Ignored, Unsent: true}

// An Outcome is what an attempt showed of its dependency's health.
type Outcome uint8

// The outcomes have the values of package retry's.
const (
	Healthy Outcome = iota
	Failed
	Ignored
)

// State is the state of a [Breaker].
type State uint8

// The states have the values of package retry's.
const (
	Closed State = iota
	Open
	HalfOpen
)
