// Package retryredis shares the guards of retrygen's wrappers between processes,
// through Redis. Pass [Share] to a wrapper's constructor.
//
// Processes that use one name share each method's or partition's
//
//   - rate limit, and the pause that a server's wait hint puts on it;
//   - retry budget;
//   - open breaker, which a process learns of when one of its own attempts fails.
//
// A call that succeeds at once and has no rate limit makes no round trip.
//
// # When Redis fails
//
// When Redis is slow or down, no call gets its error or waits more than 50 ms for it,
// whatever the client's own timeouts are. The process goes on with its local guards,
// keeps to the share of each rate limit that it last had, logs one warning, and rejoins
// when Redis answers again. It then logs "redis is back; sharing guards again". After an empty
// restart of Redis, pauses and open breakers hold only in the processes that knew of them.
//
// # Keys
//
// The format is stable, so processes of different releases can share. A change to it would come
// with a new version in the key.
//
//	retrygen:v1:{NAME}:KIND:METHODS[:PARTITION]
//
// NAME and method names are escaped as in a URL's query. The braces put all the keys of one name
// in one slot of a cluster. PARTITION is 24 hex digits of a SHA-256 of the value, so values of any
// length or content are safe and none is stored. METHODS is, for a guard of:
//
//	billing.Payments.Invoice       one method; for a closure, its Policy.Name
//	billing.Payments.*             several methods, so that adding another changes no key
//	billing.Payments.Invoice+      several methods, if the wrapper has more than one such guard of
//	                               the kind; this is the first by name
//	billing.Payments.Invoice@live  live settings, likewise; unless it replaces a guard of the same
//	                               methods, whose key it keeps
//
// A guard that is passed to several wrappers is named after the first to be made.
//
// Times are microseconds on Redis's clock, so the processes' clocks need not agree. KIND is:
//
//   - rate, a hash: last, the latest turn booked; paused, the end of the pause; total, a count of
//     turns. It expires 10 s or 20 turns, whichever is longer, after the burst is whole again.
//   - members, a sorted set: a random name for each process's rate limit, by when it last asked.
//     It expires 10 s or 20 turns after that.
//   - budget, a hash: tokens; at, when they were counted; full, when it last was. It expires 1 s
//     after it is full again.
//   - breaker, a hash: since, when it opened; ends, the end of the cooldown; cooldown, its length.
//     It expires 5 s after the cooldown. Failed probes renew it, and a process that closes deletes it.
//
// Probes of Redis write retrygen:v1:{NAME}:probe, which lasts a second.
package retryredis
