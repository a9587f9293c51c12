package retryredis

import (
	"sync"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

const (
	// readEvery is how often failures ask about the breaker while other attempts pass.
	readEvery = 100 * time.Millisecond
	// renewEvery is how often a default guard's failed probes tell the fleet that an outage goes on.
	renewEvery = time.Second
	// probeGrace is how long the fleet remembers an open breaker after its cooldown.
	probeGrace = 5 * time.Second
)

// A breaker is a local breaker that tells the fleet when it opens or closes, and asks
// the fleet when an attempt fails.
//
// It follows the fleet only if it has had no answer itself since the outage began. So a
// process that alone cannot reach the dependency does not shut out those that can.
// Each process probes for itself, and closes on its own evidence.
type breaker struct {
	guard.Opener // the local one
	peer

	mu        sync.Mutex // is held while the state changes, so that following the fleet is not taken for news
	answered  time.Time  // when an attempt last got an answer
	contacted time.Time  // when the fleet was last asked or told
	reading   bool
}

// Release implements [guard.Guard].
func (b *breaker) Release(p guard.Permit, r guard.Result) {
	switch action := b.record(p, r); action {
	case "close": // a success does not wait, and the key expires anyway
		go b.ask(action, 0)
	case "read":
		await(r.Remaining, func() {
			b.ask(action, 0)
			b.mu.Lock()
			defer b.mu.Unlock()
			b.reading = false
		})
	case "open", "reopen":
		// A default guard is still open when its next probe is due, and 0 would read as closed.
		cooldown := min(max(guard.OpenFor(b.Opener), readEvery), forever)
		announce(r.Remaining, cooldown, func(left time.Duration) bool { return b.State() != guard.Open || b.ask(action, left) })
	}
}

// record gives a result to the local breaker, and returns the script's action that should follow, if any.
func (b *breaker) record(p guard.Permit, r guard.Result) (action string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	before := b.State()
	b.Opener.Release(p, r)
	after, now := b.State(), time.Now()
	if r.Outcome == guard.Healthy {
		b.answered = now
	}
	quiet := now.Sub(b.contacted)
	_, adaptive := b.Opener.(*guard.Adaptive) // which stays open while it probes
	switch {
	case r.Outcome == guard.Healthy && after == guard.Closed && before != guard.Closed:
		action = "close"
	case r.Outcome != guard.Failed:
		return ""
	case after == guard.Closed && !b.reading && (quiet >= readEvery || b.answered.Before(b.contacted)):
		action, b.reading = "read", true
	case after == guard.Open && before == guard.Closed:
		action = "open"
	case after == guard.Open && (before == guard.HalfOpen || adaptive && quiet >= renewEvery):
		action = "reopen"
	default:
		return ""
	}
	b.contacted = now
	return action
}

// ask runs the script, and reports whether it was answered. It opens the local breaker if
// the answer is that the fleet's is open.
func (b *breaker) ask(action string, cooldown time.Duration) bool {
	asked := time.Now()
	return b.run(breakerScript, []string{b.key("breaker")}, func(reply []int64) {
		openFor, began := fromMicros(reply[0]), asked.Add(-fromMicros(reply[1]))
		b.mu.Lock()
		defer b.mu.Unlock()
		if openFor > 0 && b.State() == guard.Closed && b.answered.Before(began) {
			b.Open(openFor)
		}
	}, action, cooldown.Microseconds(), probeGrace.Microseconds())
}
