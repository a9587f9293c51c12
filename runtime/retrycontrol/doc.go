// Package retrycontrol changes the settings of wrappers while a program runs, and
// shows their state. It is for incidents: turn retries down without a deploy, and see
// which breaker is open.
//
//	control := retrycontrol.New()
//	payments := NewRetryingPayments(client, control.Option()) // any number of wrappers
//	mux.Handle("/debug/retry", control.Handler())
//
//	err := control.Set("max-attempts 1") // the kill switch
//	err = control.Set("")                // back to the source's policy
//
// A [Control] is a [flag.Value] and an [encoding.TextUnmarshaler], so the text can come
// from a flag, an environment variable or a file.
//
// # Settings
//
// The text is directives, one a line or between semicolons, with or without
// "//retry:". A comment runs from // or # to the end of the line. Letter case, line endings
// and a byte order mark make no difference.
//
//	timeout 2s methods=Payments.*   # they are slow today
//	breaker open methods=Mail.Send
//	max-attempts 2; backoff cap=1s
//
// It takes max-attempts, max-elapsed, wait-out, backoff, timeout, deadline, hedge,
// breaker, budget, bulkhead and rate-limit, and also "breaker open", which refuses every
// attempt until the line is removed. What is safe to repeat is decided in source
// alone, so no text can make an unmarked method retry.
//
// A glob in methods= matches Method, Interface.Method or package.Interface.Method,
// and its * stops at a dot, so Pay* is not all of Payments. A whole package is billing.*.*,
// or billing.* in lower case. The rules are those of directives on an interface:
//
//   - The last line whose methods= matches wins, and then the line with none.
//   - A backoff with no kind adjusts the one that the method would otherwise get.
//   - A breaker, budget, bulkhead or rate limit is one for each wrapper value, shared by
//     the methods that its line covers.
//   - A line passes over a method that it cannot fit, such as a timeout where there is
//     no context, or a hedge where the source has none. [Snapshot] lists the lines that have no effect.
//
// Live settings beat directives and options. [retry.WithOptions] beats them, but cannot
// raise a live max-attempts. A limiter from [retry.WithLimiter] stays, besides any rate-limit.
//
// # Calls that are running
//
// An attempt in flight is left alone. A call that is waiting to retry goes on under the
// new settings, and stops within two seconds if max-attempts has no attempt left for it.
// A guard whose settings and methods= did not change keeps its state. Any other starts
// afresh, so a new bulkhead does not count the attempts that hold a slot of the old.
package retrycontrol
