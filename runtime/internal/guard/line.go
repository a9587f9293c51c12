package guard

import (
	"cmp"
	"container/list"
	"context"
	"time"
)

// A line is the attempts that the default guard has not admitted. It is first come, first
// served until attempts give up in it. Not all can be served then, so the newest goes first.
type line struct {
	list.List               // of *place
	used      time.Duration // when an attempt last had to wait
	gaveUp    time.Duration // and when one last gave up
	timer     *time.Timer   // for the next probe or turn, while any attempt waits for one
}

type place struct {
	left   chan struct{} // closed when it is taken out of the line
	permit *Permit       // nil unless it is admitted
}

const longestLine = 1000

func (l *line) overflowing(now time.Duration) bool { return now-l.gaveUp < time.Second }

func (l *line) remove(e *list.Element) *place {
	p := l.Remove(e).(*place)
	close(p.left)
	return p
}

// wait holds an attempt in line. In an outage that is for as long as a failed attempt and the
// backoffs would have taken. Otherwise the line moves, and it is as long as all its attempts could have.
func (g *Adaptive) wait(ctx context.Context, r Request) (Permit, error) {
	refusal := ErrOverloaded
	if g.down {
		refusal = ErrBreakerOpen
	}
	between := r.Backoffs
	if hint := g.hintEnds - g.now; r.Attempts > 1 && hint <= r.MaxHint {
		between += max(hint+hint/5, 0)
	}
	each := g.took
	if !g.down {
		each = times(r.Attempts, min(max(g.took, g.timeout, time.Second), r.Limit))
	}
	wait := min(each+between, r.Queue)
	self := &place{left: make(chan struct{})}
	g.line.used = g.now
	if wait <= 0 {
		return Permit{}, refusal
	}
	e := g.line.PushBack(self)
	if g.line.Len() > longestLine {
		g.line.remove(g.line.Front())
		g.line.gaveUp = g.now
	}
	g.unlock()
	err := r.Await(ctx, wait, self.left, refusal)
	g.lock()
	select {
	case <-self.left:
	default:
		g.line.remove(e)
		g.line.gaveUp = g.now
	}
	if self.permit == nil {
		return Permit{Waited: true}, cmp.Or(err, refusal)
	}
	return *self.permit, nil
}

// dispatch admits the waiting attempts that the restriction has room for.
func (g *Adaptive) dispatch() {
	l := &g.line
	for l.Len() > 0 && g.admits() {
		e := l.Front()
		if l.overflowing(g.now) {
			e = l.Back()
		}
		permit := g.admit()
		permit.Waited = true
		l.remove(e).permit = &permit
		l.used = g.now
	}
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
	if l.Len() > 0 && g.limit == 0 {
		l.timer = time.AfterFunc(g.next-g.now, func() {
			g.lock()
			g.unlock()
		})
	}
}
