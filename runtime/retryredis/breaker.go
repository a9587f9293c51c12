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

	mu      sync.Mutex
	reading bool
	read    time.Time // when the fleet was last asked
}

func newBreaker(p peer, local guard.Opener) *breaker {
	return &breaker{Opener: local, peer: p, created: time.Now()}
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
		b.report("close") // a success does not wait, and the key expires anyway
	}
}

func (b *breaker) recordFailure(p guard.Permit, r guard.Result) {
	b.mu.Lock() // so that following the fleet is not taken for news
	before := b.State()
	b.Opener.Release(p, r)
	after := b.State()
	b.mu.Unlock()
	switch {
	case after == guard.Closed:
		b.learn(r.Remaining)
	case after == guard.Open && before == guard.Closed:
		await(b.report("open"), r.Remaining)
	case after == guard.Open && before == guard.HalfOpen:
		await(b.report("reopen"), r.Remaining)
	}
}

func (b *breaker) answeredSince(t time.Time) bool {
	at := b.answered.Load()
	return at != 0 && !b.created.Add(time.Duration(at)).Before(t)
}

// learn opens the local breaker if the fleet's is open.
func (b *breaker) learn(remaining time.Duration) {
	asked := time.Now()
	b.mu.Lock()
	ask := b.link.up() && !b.reading && (asked.Sub(b.read) >= readEvery || !b.answeredSince(b.read))
	if ask {
		b.reading, b.read = true, asked
	}
	b.mu.Unlock()
	if !ask {
		return
	}
	t := b.trip("read", 0)
	t.answer = func(reply []int64) {
		openFor, age := fromMicros(reply[0]), fromMicros(reply[1])
		b.mu.Lock()
		defer b.mu.Unlock()
		if openFor > 0 && b.State() == guard.Closed && !b.answeredSince(asked.Add(-age)) {
			b.Open(openFor)
		}
	}
	t.over = func(bool) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.reading = false
	}
	await(b.send(t), remaining)
}

// report tells the fleet of a change: now, or when the link is up again if it still holds then.
func (b *breaker) report(action string) <-chan struct{} {
	cooldown := min(guard.OpenFor(b.Opener), forever)
	if action == "close" && b.State() != guard.Closed || action != "close" && cooldown == 0 {
		return finished()
	}
	return b.tell(b.trip(action, cooldown), func() { <-b.report(action) })
}

func (b *breaker) trip(action string, cooldown time.Duration) trip {
	return trip{script: breakerScript, keys: []string{b.key("breaker")}, args: []any{action, cooldown.Microseconds(), probeGrace.Microseconds()}}
}
