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

func (l *line) overflowing(now time.Duration) bool { return l.gaveUp > 0 && now-l.gaveUp < time.Second }

func (l *line) remove(e *list.Element) *place {
	p := l.Remove(e).(*place)
	close(p.left)
	return p
}

// wait holds an attempt in line for as long as a failed attempt and the backoffs would have
// taken, and while answers keep coming, for as long as all its attempts could have.
func (g *Adaptive) wait(ctx context.Context, r Request) (Permit, error) {
	refusal := ErrOverloaded
	if g.down {
		refusal = ErrBreakerOpen
	}
	least := g.took + r.Backoffs
	if hint := g.hintEnds - g.now; r.Attempts > 1 && hint <= r.MaxHint {
		least += max(hint+hint/5, 0)
	}
	most := min(least+times(r.Attempts, max(g.took, g.timeout, time.Second)), r.Queue)
	began, self := g.now, &place{left: make(chan struct{})}
	g.line.used = g.now
	if most <= 0 {
		return Permit{}, refusal
	}
	e := g.line.PushBack(self)
	if g.line.Len() > longestLine {
		g.line.remove(g.line.Front())
		g.line.gaveUp = g.now
	}
	for step := max(least, time.Millisecond); ; step = max(step, firstProbeGap) {
		step = min(step, most-(g.now-began))
		g.unlock()
		err := r.Await(ctx, step, self.left, refusal)
		g.lock()
		select {
		case <-self.left:
			if self.permit != nil {
				return *self.permit, nil
			}
			return Permit{Waited: true}, refusal
		default:
		}
		if moving := !g.down && g.now-g.answered < max(step, g.timeout); err != nil || !moving || g.now-began >= most {
			g.line.remove(e)
			g.line.gaveUp = g.now
			return Permit{Waited: true}, cmp.Or(err, refusal)
		}
	}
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
	switch {
	case l.Len() == 0 && l.timer != nil:
		l.timer.Stop()
		l.timer = nil
	case l.Len() == 0 || g.limit > 0:
	case l.timer == nil:
		l.timer = time.AfterFunc(g.next-g.now, func() {
			g.lock()
			g.unlock()
		})
	default:
		l.timer.Reset(g.next - g.now)
	}
}
