package retryredis

import (
	"sync"
	"sync/atomic"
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

	created  time.Time
	answered atomic.Int64 // when an attempt last got an answer, in nanoseconds from created; 0 if none has

	mu        sync.Mutex
	reading   bool
	contacted time.Time // when the fleet was last asked or told
}

// Release implements [guard.Guard].
func (b *breaker) Release(p guard.Permit, r guard.Result) {
	if r.Outcome == guard.Failed {
		b.recordFailure(p, r)
		return
	}
	before := b.State()
	b.Opener.Release(p, r)
	if r.Outcome != guard.Healthy {
		return
	}
	b.answered.Store(max(int64(time.Since(b.created)), 1))
	if before != guard.Closed && b.State() == guard.Closed {
		go b.report("close") // a success does not wait, and the key expires anyway
	}
}

func (b *breaker) recordFailure(p guard.Permit, r guard.Result) {
	b.mu.Lock() // so that following the fleet is not taken for news
	before := b.State()
	b.Opener.Release(p, r)
	after, quiet := b.State(), time.Since(b.contacted)
	_, adaptive := b.Opener.(*guard.Adaptive) // which stays open while it probes
	var contact func()
	switch {
	case after == guard.Closed && b.link.up() && !b.reading && (quiet >= readEvery || !b.answeredSince(b.contacted)):
		b.reading, contact = true, b.learn
	case after == guard.Open && before == guard.Closed:
		contact = func() { b.report("open") }
	case after == guard.Open && (before == guard.HalfOpen || adaptive && quiet >= renewEvery):
		contact = func() { b.report("reopen") }
	default:
		b.mu.Unlock()
		return
	}
	b.contacted = time.Now()
	b.mu.Unlock()
	await(r.Remaining, contact)
}

func (b *breaker) answeredSince(t time.Time) bool {
	at := b.answered.Load()
	return at != 0 && !b.created.Add(time.Duration(at)).Before(t)
}

// learn opens the local breaker if the fleet's is open.
func (b *breaker) learn() {
	asked := time.Now()
	b.ask("read", 0, func(reply []int64) {
		openFor, age := fromMicros(reply[0]), fromMicros(reply[1])
		b.mu.Lock()
		defer b.mu.Unlock()
		if openFor > 0 && b.State() == guard.Closed && !b.answeredSince(asked.Add(-age)) {
			b.Open(openFor)
		}
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.reading = false
}

// report tells the fleet of a change: now, or when the link is up again if it still holds then.
func (b *breaker) report(action string) {
	holds := guard.Open
	if action == "close" {
		holds = guard.Closed
	}
	// A default guard is still open when its next probe is due, and 0 would read as closed.
	cooldown := min(max(guard.OpenFor(b.Opener), readEvery), forever)
	if b.State() == holds && !b.ask(action, cooldown, nil) {
		b.link.owe(&b.peer, func() { b.report(action) })
	}
}

func (b *breaker) ask(action string, cooldown time.Duration, answer func([]int64)) bool {
	return b.link.up() &&
		b.run(breakerScript, []string{b.key("breaker")}, answer, action, cooldown.Microseconds(), probeGrace.Microseconds())
}
