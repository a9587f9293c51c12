package retryredis

import (
	"container/list"
	"context"
	"math"
	"sync"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// A rateLimit is a rate limit whose turns are booked in Redis.
//
// Attempts queue in the process, which books only for the first few of them. So
// processes take turns, and one that dies leaves no long gap. Without Redis the queue
// moves at the process's share of the rate. Whatever happens, dispatch then lets go the
// attempts that are due, and sets one timer for the rest.
type rateLimit struct {
	peer
	local    *guard.RateLimit // shows the pause and the queue, and admits nothing
	interval time.Duration    // between turns
	member   string           // this limit's name among the fleet's

	mu     sync.Mutex
	queue  list.List // of *waiter
	timer  *time.Timer
	paused time.Time // the end of the pause
	last   time.Time // the latest turn, by the pace of this process's share
	booking
}

type waiter struct {
	latest   time.Time // the last turn that is of use to it
	answered chan struct{}
	refusal  error // until it is granted
}

// Acquire implements [guard.Guard].
func (l *rateLimit) Acquire(ctx context.Context, r guard.Request) (guard.Permit, error) {
	now, remaining := time.Now(), forever
	if r.Patience > 0 { // a hedge waits for no turn, but has time to ask for one
		remaining = min(remaining, r.Patience)
	}
	if deadline, ok := ctx.Deadline(); ok {
		remaining = min(remaining, deadline.Sub(now))
	}
	latest := now.Add(min(l.local.Wait, r.Patience, remaining-1))
	w := &waiter{latest: latest, answered: make(chan struct{}), refusal: guard.ErrRateLimited}
	place := l.join(w, allowance(remaining))
	if place == nil {
		return guard.Permit{}, guard.ErrRateLimited
	}

	select {
	case <-w.answered:
		return guard.Permit{}, w.refusal
	default:
	}

	l.local.Elsewhere.Add(1)
	defer l.local.Elsewhere.Add(-1)
	err := r.Await(ctx, math.MaxInt64, w.answered, guard.ErrRateLimited)
	if err == nil {
		return guard.Permit{Waited: true}, w.refusal
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.queue.Remove(place); w.refusal == nil {
		l.giveBack()
	}
	l.dispatch()
	return guard.Permit{Waited: true}, err
}

// join puts w in the queue, unless its turn would come too late.
func (l *rateLimit) join(w *waiter, allowance time.Duration) *list.Element {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if l.queue.Len() == 0 {
		l.allowance, l.last = forever, l.ownTurn(now, 0).Add(-l.ownInterval())
	}
	if l.dropStale(now); l.expect(l.queue.Len(), now).After(later(w.latest, now)) {
		return nil
	}
	l.allowance = min(l.allowance, allowance)
	place := l.queue.PushBack(w)
	l.dispatch()
	return place
}

// Release implements [guard.Guard]. A hint pauses the fleet before the call goes on, since
// the process may be about to exit.
func (l *rateLimit) Release(_ guard.Permit, r guard.Result) {
	switch {
	case r.Pause > 0:
		l.local.Pause(r.Pause)
		l.mu.Lock()
		l.paused = later(l.paused, time.Now().Add(min(r.Pause, l.local.Paused())))
		l.review()
		l.mu.Unlock()
		await(r.Remaining, l.reportPause)
	case r.Unsent:
		l.mu.Lock()
		defer l.mu.Unlock()
		l.giveBack()
		l.dispatch()
	}
}
