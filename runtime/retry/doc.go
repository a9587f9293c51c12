// Package retry is the runtime of the wrappers that retrygen generates. It retries
// only what is safe to repeat, and guards every call so that an outage does not
// become a storm.
//
// # With a generated wrapper
//
// Pass options to its constructor, such as [WithLogger], [WithTimeout] or
// [ForMethod], or to one call with [WithOptions]. A permanent error comes back as it
// is. Any other failure is an [*Error], and [MaybeApplied] says whether the call may
// have taken effect. Inside an attempt, [Attempt] and [IdempotencyKey] read its context.
//
// # With a closure
//
// Make a [Method] from a [Policy] with [New], keep it, and pass it to [Call] or [Do].
// Package retrywrap has what a closure with readers or open results needs.
//
// # What is retried
//
// Every error gets a [Class], and every method has a [Safety]:
//
//	the error is                 unmarked  atomic  idempotent
//	permanent or not recognised  return    return  return
//	transient                    stop      stop    retry
//	not applied                  stop      retry   retry
//
// "Stop" gives an Error whose reason is [ErrUnsafe]. No [Option] makes an unmarked
// method retry.
//
// The errors of common network, HTTP, RPC, database and cloud clients have their
// classes built in: see [ClassOf]. For others, use a marker ([Permanent], [Transient],
// [NotApplied], [After]), a [Rule] or [WithClassifier].
//
// # Guards
//
// With no configuration, each method has a guard that holds attempts back in an outage
// and under overload, and a [Budget] that keeps retries to a share of
// successes. A [RateLimit], a [Breaker] and a [Bulkhead] can be added. Once a wrapper
// has retried or refused a call, wrappers above it do not retry that error.
//
// # Testing
//
// The package keeps no goroutine or timer between calls, and reads time through
// package time, so testing/synctest runs every wait and cooldown at once.
package retry
