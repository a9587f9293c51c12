package guard

import (
	"cmp"
	"container/list"
	"context"
	"sync"
	"time"
)

// A line is the lock of a guard, and the attempts that wait for the guard to admit them.
// It has no channel or timer while it is empty.
type line struct {
	mu sync.Mutex
	clock
	places list.List     // of *place
	gaveUp time.Duration // when an attempt last left with no permit
	timer  *time.Timer
}

type place struct {
	until    time.Duration
	left     chan struct{} // closed when the guard has answered
	ticket   time.Duration // for its permit
	admitted bool
}

// A dispatcher is a guard with a line. dispatch admits the attempts that may go, and needs the lock.
type dispatcher interface{ dispatch() }

// wait holds an attempt in g's line for up to d. The caller holds the lock, which is free meanwhile.
func (l *line) wait(ctx context.Context, g dispatcher, r Request, d time.Duration, refusal error) (Permit, error) {
	if d <= 0 {
		return Permit{}, refusal
	}
	self := &place{until: l.now + min(d, century), left: make(chan struct{})}
	e := l.places.PushBack(self)
	g.dispatch()
	l.mu.Unlock()
	err := r.Await(ctx, d, self.left, refusal)
	l.lock(0)
	g.dispatch() // its turn may have come just now
	if self.admitted {
		return Permit{Waited: true, ticket: self.ticket}, nil
	}
	l.places.Remove(e)
	l.gaveUp = l.now
	g.dispatch()
	return Permit{Waited: true}, cmp.Or(err, refusal)
}

// answer takes an attempt out of the line, and admits or refuses it.
func (l *line) answer(e *list.Element, admitted bool, ticket time.Duration) {
	p := l.places.Remove(e).(*place)
	p.admitted, p.ticket = admitted, ticket
	close(p.left)
}

// wakeAt has g dispatch at the given time in place of any earlier one, if attempts are waiting.
func (l *line) wakeAt(at time.Duration, g dispatcher) {
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
	if l.places.Len() > 0 && at > l.now {
		l.timer = time.AfterFunc(at-l.now, func() {
			l.lock(0)
			defer l.mu.Unlock()
			g.dispatch()
		})
	}
}

func (l *line) lock(reading time.Duration) {
	l.mu.Lock()
	l.advance(reading)
}
