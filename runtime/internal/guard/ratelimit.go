package guard

import (
	"container/list"
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// A RateLimit is a [Guard] that spaces attempts out.
//
// A turn comes each interval, and up to burst of them are saved through a lull. An
// attempt that finds none joins a queue, unless its place there would come too late for
// it. Only the first in the queue watches the clock, and a turn is spent only when an
// attempt goes, so one that gives up leaves no gap. A pause moves the next turn to its
// end, which holds back the queue too and leaves no turns saved.
type RateLimit struct {
	Interval time.Duration // between turns
	Burst    int
	Wait     time.Duration // the longest
	Slot
	Elsewhere atomic.Int32 // attempts that wait in a decorator's queue

	mu     sync.Mutex
	read   time.Time     // when the clock was last read
	next   time.Duration // from then to the next turn; negative while turns are saved
	paused time.Duration // from then to the end of the pause
	taken  uint64        // counts turns and pauses
	queue  list.List     // of *waiter
}

type waiter struct {
	wake  chan struct{} // it has become the first, or has no hope left
	limit period        // how long it may wait
	late  bool          // a pause has put its turn past that
}

const (
	// maxPause bounds a pause, whoever asks for it.
	maxPause = 24 * time.Hour
	// timerSlack is how late a timer may fire and still cost the queue no turns.
	timerSlack = 10 * time.Millisecond
)

// NewRateLimit returns a limit of one attempt each interval.
func NewRateLimit(interval time.Duration, burst int, wait time.Duration) *RateLimit {
	return &RateLimit{Interval: min(interval, century), Burst: burst, Wait: wait}
}

// Fresh returns an unused guard with the settings of l.
func (l *RateLimit) Fresh() Guard { return NewRateLimit(l.Interval, l.Burst, l.Wait) }

// advance brings l up to the present.
func (l *RateLimit) advance() {
	now, saved := time.Now(), times(l.Burst-1, l.Interval)
	if l.queue.Len() > 0 {
		saved = max(saved, timerSlack)
	}
	passed := elapsed(l.read, now)
	l.read = now
	l.next = max(l.next-passed, -saved)
	l.paused = max(l.paused-passed, 0)
}

// fits reports whether the turn of an attempt with so many before it comes within patience.
func (l *RateLimit) fits(before int, patience time.Duration) bool {
	return l.next+times(before, l.Interval) <= patience
}

// Acquire implements [Guard].
func (l *RateLimit) Acquire(ctx context.Context, r Request) (Permit, error) {
	l.mu.Lock()
	l.advance()
	if l.next <= 0 && l.queue.Len() == 0 {
		defer l.mu.Unlock()
		return l.take(false), nil
	}
	patience := min(l.Wait, r.Patience-1) // a turn at the deadline is of no use
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, deadline.Sub(l.read)-1)
	}
	if patience <= 0 || !l.fits(l.queue.Len(), patience) {
		l.mu.Unlock()
		return Permit{}, ErrRateLimited
	}
	place := l.queue.PushBack(&waiter{wake: make(chan struct{}, 1), limit: period{l.read, patience}})
	l.mu.Unlock()
	return l.await(ctx, r, place)
}

// await holds an attempt in the queue until it has its turn or is refused.
func (l *RateLimit) await(ctx context.Context, r Request, place *list.Element) (Permit, error) {
	w := place.Value.(*waiter)
	defer l.leaveQueue(place)
	for {
		l.mu.Lock()
		l.advance()
		wait, late := century, w.late
		if l.queue.Front() == place {
			wait = l.next
		}
		if wait <= 0 && !late && ctx.Err() == nil {
			defer l.mu.Unlock()
			return l.take(true), nil
		}
		l.mu.Unlock()
		if late {
			return Permit{Waited: true}, ErrRateLimited
		}
		if refusal := r.Await(ctx, wait, w.wake, ErrRateLimited); refusal != nil {
			return Permit{Waited: true}, refusal
		}
	}
}

func (l *RateLimit) take(waited bool) Permit {
	l.next += l.Interval
	l.taken++
	return Permit{Waited: waited, ticket: l.taken}
}

func (l *RateLimit) leaveQueue(place *list.Element) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.queue.Remove(place)
	if first := l.queue.Front(); first != nil {
		first.Value.(*waiter).signal()
	}
}

func (w *waiter) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// Release implements [Guard]. A hint pauses l. A turn that went unused is given back if it
// was the latest, but not to a queue, which would all run into the same refusal.
func (l *RateLimit) Release(p Permit, r Result) {
	if r.Pause > 0 {
		l.Pause(r.Pause)
	} else if r.Unsent {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.advance()
		if p.ticket == l.taken && l.next > 0 && l.queue.Len() == 0 {
			l.next -= l.Interval
		}
	}
}

// Pause lets nothing through for d. Waiting attempts whose turn then comes too late
// are refused at once.
func (l *RateLimit) Pause(d time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.advance()
	if d <= l.paused {
		return
	}
	l.paused = min(d, maxPause)
	l.next = max(l.next, l.paused)
	l.taken++
	before := 0
	for place := l.queue.Front(); place != nil; place = place.Next() {
		w := place.Value.(*waiter)
		w.late = w.late || !l.fits(before, w.limit.left())
		if w.late {
			w.signal()
		} else {
			before++
		}
	}
}

// Paused returns what is left of the pause.
func (l *RateLimit) Paused() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.advance()
	return l.paused
}

func (l *RateLimit) describe(s *Status) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.advance()
	s.Paused, s.Waiting = l.paused, s.Waiting+l.queue.Len()+int(l.Elsewhere.Load())
}
