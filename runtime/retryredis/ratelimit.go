package retryredis

import (
	"container/list"
	"context"
	"sync"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// A rateLimit is a rate limit whose turns are booked in Redis.
//
// Attempts queue in the process, which books only for the first few of them. So processes
// take turns, and one that dies leaves no long gap. Without Redis the queue moves at the
// process's share of the rate.
//
// Every event goes through update, which holds mu. Methods that take the time now need mu.
type rateLimit struct {
	peer
	local    *guard.RateLimit // keeps the pause and shows the queue, but admits nothing
	interval time.Duration    // between turns
	member   string           // this limit's name among the fleet's

	mu    sync.Mutex
	queue list.List // of *waiter
	timer *time.Timer
	next  time.Time // the next turn that is held, or else the earliest that there can be
	booking
}

type waiter struct {
	latest   time.Time // the last turn that is of use to it
	answered chan struct{}
	refusal  error
}

// Acquire implements [guard.Guard].
func (l *rateLimit) Acquire(ctx context.Context, r guard.Request) (guard.Permit, error) {
	remaining := forever
	if r.Patience > 0 { // a hedge waits for no turn, but has time to ask for one
		remaining = r.Patience
	}
	if deadline, ok := ctx.Deadline(); ok {
		remaining = min(remaining, time.Until(deadline))
	}
	w := &waiter{answered: make(chan struct{})}
	var place *list.Element
	l.update(func(now time.Time) {
		w.latest = now.Add(min(l.local.Wait, r.Patience, remaining-1))
		before := l.queue.Len()
		if before == 0 || allowance(remaining) < l.allowance {
			l.allowance = allowance(remaining)
		}
		place = l.queue.PushBack(w)
		if l.tooLate(place, before, now) {
			l.answer(place, guard.ErrRateLimited)
		}
	})

	l.local.Elsewhere.Add(1)
	defer l.local.Elsewhere.Add(-1)
	err := r.Await(ctx, forever, w.answered, guard.ErrRateLimited)
	if err == nil {
		err = w.refusal
	} else {
		l.update(func(time.Time) { l.queue.Remove(place) })
	}
	return guard.Permit{Waited: true}, err
}

// Release implements [guard.Guard]. A hint pauses the fleet before the call goes on, since
// the process may be about to exit.
func (l *rateLimit) Release(_ guard.Permit, r guard.Result) {
	if r.Pause > 0 {
		l.local.Pause(r.Pause)
		l.update(l.review)
		announce(r.Remaining, l.local.Paused(), func(left time.Duration) bool { return l.ask(0, 0, left) })
	}
}

// update brings l up to the present, makes a change, and moves the queue on.
func (l *rateLimit) update(change func(now time.Time)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if l.held <= 0 || now.After(l.expires) {
		l.held = min(l.held, 0)
		l.next = later(l.next, now.Add(-l.saved(l.queue.Len() > 0)))
	}
	change(now)
	if l.timer != nil {
		l.timer.Stop()
	}
	wake := l.dispatch(now)
	if l.queue.Len() > 0 {
		l.timer = time.AfterFunc(time.Until(wake), func() { l.update(func(time.Time) {}) })
	}
}

// dispatch answers the attempts at the front of the queue, and returns when to try the rest.
func (l *rateLimit) dispatch(now time.Time) time.Time {
	for l.queue.Len() > 0 {
		first, shared := l.queue.Front(), !l.alone(now)
		switch {
		case l.tooLate(first, 0, now):
			l.answer(first, guard.ErrRateLimited)
		case shared && l.held <= 0:
			return l.book(now, l.demand(now), first.Value.(*waiter).latest.Sub(now))
		case l.next.After(now):
			return l.next
		case shared && now.Sub(l.heard) > shelfLife: // the fleet may have paused since
			return l.book(now, 0, 0)
		default:
			l.take(now)
			l.answer(first, nil)
		}
	}
	return now
}

// review follows news that may put turns off: it applies the pause, and refuses the
// attempts that have no hope left.
func (l *rateLimit) review(now time.Time) {
	if pause := l.local.Paused(); pause > 0 {
		l.next = later(l.next, now.Add(pause))
	}
	before := 0
	for place := l.queue.Front(); place != nil; {
		behind := place.Next()
		if l.tooLate(place, before, now) {
			l.answer(place, guard.ErrRateLimited)
		} else {
			before++
		}
		place = behind
	}
}

// tooLate reports whether an attempt with so many before it cannot have a turn in time,
// even if no other process takes any.
func (l *rateLimit) tooLate(place *list.Element, before int, now time.Time) bool {
	turn := l.next.Add(scale(before, l.spacing(now)))
	return turn.After(later(place.Value.(*waiter).latest, now))
}

func (l *rateLimit) answer(place *list.Element, refusal error) {
	w := l.queue.Remove(place).(*waiter)
	w.refusal = refusal
	close(w.answered)
}

// spacing returns the time between this process's turns.
func (l *rateLimit) spacing(now time.Time) time.Duration {
	if l.alone(now) {
		return scale(1/l.usage.share(), l.interval)
	}
	return l.interval
}

// saved returns how far back unused turns may be had. That is the burst, but a busy queue
// may also catch up on what it lost to a late timer or to a round trip.
func (l *rateLimit) saved(busy bool) time.Duration {
	burst := scale(l.local.Burst-1, l.interval)
	if busy {
		return max(burst, bookingSpan)
	}
	return burst
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
