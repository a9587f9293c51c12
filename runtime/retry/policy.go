package retry

import (
	"errors"
	"math"
	"time"
)

// Safety says when a method may be called again. No [Option] changes it.
type Safety uint8

const (
	// Unmarked methods are never repeated.
	Unmarked Safety = iota
	// Atomic methods are one remote operation or one whole transaction. They
	// are repeated after an error that certainly took no effect.
	Atomic
	// Idempotent methods are repeated after any transient error.
	Idempotent
	// KeyAuto methods are idempotent through a key that the call is given: see
	// [IdempotencyKey].
	KeyAuto
	// KeyParam methods are idempotent in calls that pass a retrywrap.Key which is set,
	// and unmarked in the others.
	KeyParam
)

// Unlimited as a number of attempts is for workers. The call waits out an open
// breaker, shedding, a budget and any hint. It ends on an answer, the safety
// rule, a layer below that forbids a retry, its context, Deadline or MaxElapsed.
const Unlimited = math.MinInt

// A Policy is one method's directives as data. Zero fields take the defaults.
type Policy struct {
	Name   string
	Safety Safety

	MaxAttempts int           // the first included, or Unlimited; default 3
	Backoff     Backoff       // default Exponential{}
	MaxHint     time.Duration // a longer server hint ends the call; default 30s
	MaxElapsed  time.Duration // no retry starts later than this; default none
	WaitOut     time.Duration // how long to wait for a dependency that is down: see [WithWaitOut]
	Timeout     time.Duration // for each attempt; default none
	Deadline    time.Duration // for the whole call; default none
	Hedge       time.Duration // the delay between attempts of [Hedge]

	Rules        []Rule // the first that matches classifies an error
	TransientAny bool   // errors that nothing recognises are transient

	// A nil Breaker or Budget stands for a default one, which is the method's own.
	Breaker   Breaker
	Budget    *Budget
	Bulkhead  *Bulkhead
	NoBreaker bool
	NoBudget  bool
	RateLimit *RateLimit

	// MaxPartitions is how many values of retrywrap.Partition keep their guards.
	// Past it the longest idle is forgotten. The default is 10,000.
	MaxPartitions int

	// LastError has a give-up return the last attempt's error, in place of an [Error].
	// An interrupted call returns the context's error, and one refused outright an Error.
	LastError bool

	// Outlives says that results stay in use after the call, and are passed to
	// retrywrap.Hold. Timeout and Deadline then bound only the opening.
	Outlives bool
	// KeepsContext says that a result is no stream, but may go on using its attempt's
	// context, as a page that fetches the next does. That context then lasts until
	// nothing refers to it.
	KeepsContext bool
	// Reads says that io.EOF is the end of the data. Otherwise it may be a lost connection, and is
	// retried like a transient error, but comes back bare and does not count against the guards.
	Reads bool

	// Uninterruptible says that an attempt cannot be given a context that
	// expires. The method takes no Timeout, and Deadline bounds only its retries.
	Uninterruptible bool
	// Fallback says that the caller has a second way to serve the call: see
	// [Method.ShouldFallBack].
	Fallback bool
	// AlwaysAttempt says that the caller has no way to return an error of the wrapper's
	// own, so nothing refuses the first attempt.
	AlwaysAttempt bool
}

// A Rule gives a class to the errors that it matches.
type Rule struct {
	Class Class
	Match func(error) bool
}

// Is returns a [Rule] matcher for errors that are or wrap target.
func Is(target error) func(error) bool {
	return func(err error) bool { return errors.Is(err, target) }
}

// As is a [Rule] matcher for errors that are or wrap an E.
func As[E error](err error) bool {
	return errors.As(err, new(E))
}
