package guard

import (
	"context"
	"sync/atomic"
	"time"
)

// A RateLimit is a [Guard] that spaces attempts out.
//
// A turn comes each interval, and up to burst of them are saved through a lull. An attempt
// that finds none joins the line, unless its place there would come too late for it. A turn
// is spent only when an attempt goes, so one that gives up leaves no gap. A pause moves the
// next turn to its end, which holds back the line too and leaves no turns saved.
type RateLimit struct {
	Interval time.Duration // between turns
	Burst    int
	Wait     time.Duration // the longest
	Slot
	Elsewhere atomic.Int32 // attempts that wait in a decorator's queue

	line
	next   time.Duration // the next turn, which is past while turns are saved
	paused time.Duration // the end of the pause
}

// timerSlack is how late a timer may fire and still cost the line no turns.
const timerSlack = 10 * time.Millisecond

// NewRateLimit returns a limit of one attempt each interval.
func NewRateLimit(interval time.Duration, burst int, wait time.Duration) *RateLimit {
	return &RateLimit{Interval: min(interval, century), Burst: burst, Wait: wait, next: -century, paused: -century}
}

// Fresh returns an unused guard with the settings of l.
func (l *RateLimit) Fresh() Guard { return NewRateLimit(l.Interval, l.Burst, l.Wait) }

// turn returns the turn of an attempt with so many before it.
func (l *RateLimit) turn(before int) time.Duration { return l.next + times(before, l.Interval) }

// Acquire implements [Guard].
func (l *RateLimit) Acquire(ctx context.Context, r Request) (Permit, error) {
	l.lock(0)
	defer l.mu.Unlock()
	if l.next <= l.now && l.places.Len() == 0 {
		return Permit{ticket: l.take(0)}, nil
	}
	patience := min(l.Wait, r.Patience-1) // a turn at the deadline is of no use
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline)-1)
	}
	if l.turn(l.places.Len())-l.now > patience {
		return Permit{}, ErrRateLimited
	}
	return l.wait(ctx, l, r, patience, ErrRateLimited)
}

// take spends the next turn, which may be late by slack and still count. It returns the turn after.
func (l *RateLimit) take(slack time.Duration) time.Duration {
	saved := max(times(l.Burst-1, l.Interval), slack)
	l.next = max(l.next, l.now-saved) + l.Interval
	return l.next
}

func (l *RateLimit) dispatch() {
	for l.places.Len() > 0 && l.next <= l.now {
		l.answer(l.places.Front(), true, l.take(timerSlack))
	}
	l.wakeAt(l.next, l)
}

// Release implements [Guard]. A hint pauses l. A turn that went unused is given back if it
// was the latest, but not to a line, which would all run into the same refusal.
func (l *RateLimit) Release(p Permit, r Result) {
	if r.Pause > 0 {
		l.Pause(r.Pause)
	} else if r.Unsent {
		l.lock(0)
		defer l.mu.Unlock()
		if p.ticket == l.next && l.places.Len() == 0 {
			l.next = max(l.next-l.Interval, l.paused)
		}
	}
}

// Pause lets nothing through for d, or for a day if that is less. Waiting attempts whose turn
// then comes too late are refused at once.
func (l *RateLimit) Pause(d time.Duration) {
	l.lock(0)
	defer l.mu.Unlock()
	l.paused = max(l.paused, l.now+min(d, day))
	l.next = max(l.next, l.paused)
	for e, before := l.places.Front(), 0; e != nil; {
		next := e.Next()
		if l.turn(before) > e.Value.(*place).until {
			l.answer(e, false, 0)
		} else {
			before++
		}
		e = next
	}
}

// Paused returns what is left of the pause.
func (l *RateLimit) Paused() time.Duration {
	l.lock(0)
	defer l.mu.Unlock()
	return max(l.paused-l.now, 0)
}

func (l *RateLimit) describe(s *Status) {
	s.Paused = l.Paused()
	l.lock(0)
	defer l.mu.Unlock()
	s.Waiting += l.places.Len() + int(l.Elsewhere.Load())
}
