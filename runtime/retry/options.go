package retry

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// WithMaxAttempts sets the number of attempts, the first included, or [Unlimited].
// Unmarked methods still make one.
func WithMaxAttempts(n int) Option {
	require(n > 0 || n == Unlimited, "WithMaxAttempts needs at least 1")
	return set(func(s *settings) { s.MaxAttempts = n })
}

// WithBackoff sets how long to wait before each retry.
func WithBackoff(b Backoff) Option {
	checkBackoff(b)
	return set(func(s *settings) { s.Backoff = b })
}

// WithMaxHint sets the longest wait that a server may ask for. A longer hint
// ends the call with [ErrDeadline].
func WithMaxHint(d time.Duration) Option {
	require(d > 0, "WithMaxHint needs a positive duration")
	return set(func(s *settings) { s.MaxHint = d })
}

// WithMaxElapsed has no retry start later than d after the call began. The attempt
// in flight is left alone. Zero removes the limit.
func WithMaxElapsed(d time.Duration) Option {
	require(d >= 0, "WithMaxElapsed needs a duration that is not negative")
	return set(func(s *settings) { s.MaxElapsed = d })
}

// WithWaitOut has a call wait for up to d for a dependency that is down or throttling, and
// still give up soon on a record that is bad. A failed attempt then counts against the attempts
// and the budget only if the dependency is answering other calls, or has answered this one
// with an HTTP 500. An unmarked method is held before it is sent, and is never sent again.
// Zero undoes it.
func WithWaitOut(d time.Duration) Option {
	require(d >= 0, "WithWaitOut needs a duration that is not negative")
	return set(func(s *settings) { s.WaitOut = d })
}

// WithTimeout bounds each attempt of the methods that take a context. Zero
// removes the bound.
func WithTimeout(d time.Duration) Option {
	require(d >= 0, "WithTimeout needs a duration that is not negative")
	return setIfFits("timeout", d, func(s *settings) { s.Timeout = d })
}

// WithDeadline bounds each call, with its attempts and waits. Zero removes the bound.
func WithDeadline(d time.Duration) Option {
	require(d >= 0, "WithDeadline needs a duration that is not negative")
	return set(func(s *settings) { s.Deadline = d })
}

// WithHedge changes the delay of the methods that have a hedge directive. Zero
// stops them hedging.
func WithHedge(d time.Duration) Option {
	require(d >= 0, "WithHedge needs a duration that is not negative")
	return setIfFits("hedge", d, func(s *settings) { s.Hedge = d })
}

// WithClassifier has classify judge errors before the built-in classes do. It
// returns [ClassUnknown] to leave an error to them.
func WithClassifier(classify func(error) Class) Option {
	require(classify != nil, "WithClassifier needs a function")
	return set(func(s *settings) { s.classifier = classify })
}

// WithDecider has decide asked whenever a retry would follow, with the error, the
// attempt, the elapsed time and the proposed Wait. It may return another wait, though
// the server's hint remains the least; block, as to refresh a token; or end the call
// with [ErrExhausted]. It must be safe for concurrent use.
func WithDecider(decide func(ctx context.Context, e Event) (wait time.Duration, again bool)) Option {
	require(decide != nil, "WithDecider needs a function")
	return set(func(s *settings) { s.decider = decide })
}

// WithErrorMap has convert turn each give-up into the caller's own kind of error. If
// it returns nil, the [Error] is returned as it is. A wrapper above can see the give-up
// only in an error that wraps it, so this is for the outermost layer.
func WithErrorMap(convert func(*Error) error) Option {
	require(convert != nil, "WithErrorMap needs a function")
	return set(func(s *settings) { s.errorMap = convert })
}

// WithObserver adds a function that is told of every [Event]. It runs on the goroutine
// of the caller, or of whoever ends a stream, with no lock held. So it may call the
// wrapper, and it must be safe for concurrent use.
func WithObserver(observe func(context.Context, Event)) Option {
	require(observe != nil, "WithObserver needs a function")
	return set(func(s *settings) { s.observers = append(slices.Clip(s.observers), observe) })
}

// WithLogger logs each failure with what happens next, and the breaker's
// changes. A call that succeeds at once logs nothing and costs no more for it.
//
// The attributes are method, partition, attempt, error, class, wait, reason,
// fallback, state, limit and pace. The messages are constant:
//
//   - Warn: "call failed; giving up", "call refused", "circuit breaker opened",
//     "dependency overloaded; shedding attempts".
//   - Info: "attempt failed; retrying after a wait", "call recovered", "call failed;
//     not retried because the error is not recognised", "circuit breaker half-open",
//     "circuit breaker closed", "shedding ended".
//   - Debug: "call failed; not retried because the error is permanent", "call cancelled",
//     "attempt is slow; starting another", and "call refused" by an open breaker.
func WithLogger(l *slog.Logger) Option {
	require(l != nil, "WithLogger needs a logger")
	return set(func(s *settings) { s.logger, s.log = l, logEvent })
}

// WithBreaker replaces the default guard or the breaker, or removes it if b is nil.
// Give the same one to several wrappers to share it.
func WithBreaker(b Breaker) Option {
	if isNilPointer(b) {
		b = nil
	}
	g := guardOf(b)
	return setLasting(func(s *settings) { s.Breaker, s.NoBreaker, s.breaker = b, b == nil, g })
}

// WithBudget replaces the retry budget, or removes it if b is nil. Give the same
// one to several wrappers to share it.
func WithBudget(b *Budget) Option {
	return setLasting(func(s *settings) { s.Budget, s.NoBudget = b, b == nil })
}

// WithBulkhead replaces the bulkhead, or removes it if b is nil. Give the same
// one to several wrappers to share it.
func WithBulkhead(b *Bulkhead) Option { return setLasting(func(s *settings) { s.Bulkhead = b }) }

// WithRateLimit replaces the rate limit, or removes it if l is nil. Give the same
// one to several wrappers to share it.
func WithRateLimit(l *RateLimit) Option { return setLasting(func(s *settings) { s.RateLimit = l }) }

// WithLimiter has every attempt wait for l, which may be a Limiter of
// golang.org/x/time/rate, or removes the limiter if l is nil. The wait counts against
// the deadline, not the timeout. If Wait fails, as x/time's does at once when it would
// pass the deadline, the call ends with [ErrRateLimited].
//
// It applies besides a rate limit. All partitions share it, and a server's hint does
// not pause it.
func WithLimiter(l interface{ Wait(context.Context) error }) Option {
	var limiter guard.Guard
	if !isNilPointer(l) {
		limiter = &guard.Limiter{Wait: l.Wait}
	}
	return setLasting(func(s *settings) { s.limiter = limiter })
}
