// Package retryotel reports what retrygen's wrappers do to OpenTelemetry. Pass
// [WithTelemetry] to a wrapper's constructor.
//
// # Metrics
//
// Every metric has the attribute retry.method, such as "billing.Payments.Charge".
//
//	retry.call.duration        histogram  calls, with their attempts and waits, in seconds
//	retry.attempts             counter    attempts that ended before their call did
//	retry.repeats              counter    attempts started after the first
//	retry.wait.duration        histogram  waits chosen before retries, in seconds
//	retry.give_ups             counter    calls that the wrapper stopped or refused
//	retry.breaker.transitions  counter    changes of state, under the method that saw each first
//	retry.breaker.state        gauge      0 closed or no breaker, 1 open, 2 half-open
//	retry.budget.tokens        gauge      retries left; absent with "budget off"
//	retry.shedding.limit       gauge      attempts that the default guard lets be in flight
//	retry.shedding.pace        gauge      attempts that it lets start each second
//
// The last two are 0 for any number, and absent until it first sheds. Prometheus writes _ for a
// dot, and adds _total to counters and _seconds to histograms. The other attributes are:
//
//   - on retry.call.duration, retry.outcome: success, error (returned as it is) or gave-up; and on
//     a failure error.type: the reason, or else the class;
//   - on retry.attempts, retry.class: success, not-applied, transient, permanent or unknown;
//   - on retry.repeats, retry.kind: retry or hedge;
//   - on retry.give_ups, retry.reason: exhausted, deadline, budget, breaker-open, overloaded,
//     rate-limited, bulkhead-full, unsafe or canceled;
//   - on retry.breaker.transitions, retry.breaker.state: closed, open or half-open.
//
// Each attribute takes one of a few fixed values. No error's text, argument, key or
// partition is in a metric, so the number of series follows the number of methods.
//
// The gauges hold what the method's latest call saw, in whichever partition, and stand
// still while it is not called. To alert on an open breaker or on shedding, use the rate
// of retry.give_ups with the reason "breaker-open" or "overloaded".
//
// # Span events
//
// The package starts no span. It adds events to the span in the caller's context, each with
// retry.method and retry.attempt, and with retry.partition and retry.args if the call has them.
// A call that succeeds at once adds none.
//
//	retry.attempt   an attempt fails, or a later one succeeds  retry.class
//	retry.wait      a wait begins                              retry.wait.duration, retry.budget.tokens
//	retry.hedge     a hedge starts
//	retry.give_up   the wrapper stops or refuses the call      retry.reason
//	retry.breaker   the breaker changes state                  retry.breaker.state
//	retry.shedding  shedding begins, changes or ends           retry.shedding.limit, retry.shedding.pace
package retryotel
