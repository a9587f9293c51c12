package retryredis

import (
	"container/list"
	"slices"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// timerSlack is how late a timer may fire and still cost the queue no turns.
const timerSlack = 10 * time.Millisecond

// The methods of this file need mu.

// dispatch lets go the attempts whose turn has come, and sees to the turns of the others.
func (l *rateLimit) dispatch() {
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
	now := time.Now()
	l.dropStale(now)
	for l.queue.Len() > 0 {
		l.book(now)
		if len(l.turns) == 0 && !l.alone(now) {
			if l.asking {
				l.wakeAt(l.asked.Add(l.allowance)) // unless the answer comes first
			} else {
				l.wakeAt(l.askAt)
			}
			return
		}
		first, turn := l.queue.Front(), l.expect(0, now)
		switch {
		case !turn.After(now):
			l.take(now)
			l.answer(first, nil)
		case turn.After(first.Value.(*waiter).latest):
			l.answer(first, guard.ErrRateLimited)
		case turn.Sub(now) > bookingSpan:
			l.wakeAt(turn.Add(-bookingSpan)) // in time to ask whether the fleet has paused
			return
		default:
			l.wakeAt(turn)
			return
		}
	}
}

func (l *rateLimit) wakeAt(t time.Time) {
	l.timer = time.AfterFunc(time.Until(t), func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.dispatch()
	})
}

// review is dispatch after news that may put turns off: it first refuses the attempts
// that have no hope left.
func (l *rateLimit) review() {
	now, before := time.Now(), 0
	l.dropStale(now)
	for place := l.queue.Front(); place != nil; {
		next := place.Next()
		if l.expect(before, now).After(later(place.Value.(*waiter).latest, now)) {
			l.answer(place, guard.ErrRateLimited)
		} else {
			before++
		}
		place = next
	}
	l.dispatch()
}

func (l *rateLimit) answer(place *list.Element, refusal error) {
	w := l.queue.Remove(place).(*waiter)
	w.refusal = refusal
	close(w.answered)
}

// expect returns when an attempt with so many before it can expect its turn.
func (l *rateLimit) expect(before int, now time.Time) time.Time {
	if before < len(l.turns) {
		return later(l.turns[before], l.paused)
	}
	unbooked := float64(before - len(l.turns))
	if l.alone(now) {
		return l.ownTurn(now, timerSlack).Add(scale(unbooked, l.ownInterval()))
	}
	first := later(later(l.free, l.paused), now.Add(-l.saved()))
	turn, start := first.Add(scale(unbooked, l.interval)), later(first, now)
	if !turn.After(start) {
		return turn
	}
	return start.Add(scale(1/l.usage.available(), turn.Sub(start))) // other processes' turns come between
}

// take spends the next turn.
func (l *rateLimit) take(now time.Time) {
	l.used++
	if l.last = l.ownTurn(now, timerSlack); l.last.After(now) {
		l.last = now
	}
	if len(l.turns) > 0 {
		l.turns = l.turns[1:]
	} else if l.asking || l.heard.IsZero() {
		l.borrowed = min(l.borrowed+1, int(time.Second/l.interval)+1)
	}
}

// giveBack offers a turn that went unused to the next attempt.
func (l *rateLimit) giveBack() {
	if now := time.Now(); len(l.turns) == 0 || l.turns[0].After(now) {
		l.turns = slices.Insert(l.turns, 0, now)
	}
}

// saved returns how far back the fleet's unused turns may be had.
func (l *rateLimit) saved() time.Duration { return scale(float64(l.local.Burst-1), l.interval) }

// ownInterval returns the time between turns at this process's share of the rate.
func (l *rateLimit) ownInterval() time.Duration { return scale(1/l.usage.share(), l.interval) }

// ownTurn returns the next turn at that pace, with that share of the burst.
func (l *rateLimit) ownTurn(now time.Time, slack time.Duration) time.Time {
	interval := l.ownInterval()
	saved := max(scale(float64(l.local.Burst), l.interval)-interval, slack)
	return later(later(l.last.Add(interval), l.paused), now.Add(-saved))
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
