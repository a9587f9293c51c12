package guard

import (
	"cmp"
	"context"
	"math"
	"sync/atomic"
	"time"

	"github.com/retrygen/retrygen/internal/setting"
)

// An Adaptive is the default guard. It refuses attempts only while that is seen to help:
// in an [outage], while the dependency is [queueing], by [pacing] while it throttles, and
// by [rationing] retries that only add load. The zero value lets everything through.
//
// It knows nothing of a healthy method, whose calls only read the latch's word. A failure
// makes it watch every attempt, until all its parts have settled again.
type Adaptive struct {
	Slot
	outage   outage // whose latch has the lock
	*trouble        // nil until the first, since most methods and partitions have none

	shedding atomic.Pointer[Shedding] // nil if it is not
	notice   atomic.Bool              // nobody has been told of that yet
}

type trouble struct {
	queueing  queueing
	pacing    pacing
	rationing rationing

	read    time.Time // when the clock was last read
	now     tick
	noticed tick // when shedding was last news
}

// Shedding is how far the default guard holds attempts back. Both are 0 if it does not.
type Shedding struct {
	Limit int     // attempts that may be in flight
	Pace  float64 // attempts that may start each second
}

// noticeEvery is how often a change in the amount of shedding is news.
const noticeEvery = 10 * time.Second

// A tick is a time on a guard's own clock, which never stands still or goes back. The
// zero value is before all others.
type tick time.Duration

func (t tick) since(earlier tick) time.Duration { return time.Duration(t - earlier) }

// An admission is what the default guard noted of an attempt. It is zero for one that it
// was not watching.
type admission struct {
	tick     tick
	patience time.Duration // the time that it had, or forever
	after    Symptom       // none for a first attempt
	probe    bool
	limited  bool // it counts towards the limit on attempts in flight
	crowded  bool // and took one of the last places under it
}

// advance reads the clock, and returns how long it is since the last reading.
func (g *Adaptive) advance() time.Duration {
	if g.trouble == nil {
		g.trouble = new(trouble)
	}
	now := time.Now()
	passed := now.Sub(g.read)
	if passed < 0 || passed > time.Hour { // which is long enough for all that lapses
		passed = time.Hour
	}
	g.read, g.now = now, g.now+tick(max(passed, 1))
	if stateOf(g.outage.latch.word.Load()) != Closed && passed < staleAfter {
		g.queueing.refused = g.now // the queue may be draining, and the load is still there
	}
	g.queueing.lapse(g.now)
	g.pacing.advance(g.now, passed)
	return passed
}

// Acquire implements [Guard].
func (g *Adaptive) Acquire(ctx context.Context, r Request) (Permit, error) {
	latch := &g.outage.latch
	if idle(latch.word.Load()) {
		return Permit{}, nil
	}
	deadline, bounded := ctx.Deadline()
	latch.mu.Lock()
	defer g.unlock()
	silence := g.advance()
	a := admission{tick: g.now, patience: cmp.Or(r.Timeout, forever), after: r.After}
	if bounded {
		a.patience = min(a.patience, deadline.Sub(g.read))
	}

	g.rationing.arrive(a)
	if stateOf(latch.word.Load()) != Closed {
		if !g.outage.admit(&a, silence) {
			return Permit{}, ErrBreakerOpen
		}
	} else if !g.pacing.admit() || !g.queueing.admit(&a) {
		return Permit{}, ErrOverloaded
	}
	g.pacing.send()
	return Permit{ticket: latch.word.Load(), at: g.read, admission: a}, nil
}

// mayRetry reports whether there is room for a retry or a hedge, which yield to first attempts.
func (g *Adaptive) mayRetry(after Symptom) bool {
	g.outage.latch.mu.Lock()
	defer g.unlock()
	g.advance()
	return g.rationing.mayRetry(after, &g.queueing, g.now) && g.pacing.hasRoom() && g.queueing.hasRoom(g.now)
}

// Release implements [Guard].
func (g *Adaptive) Release(p Permit, r Result) {
	latch := &g.outage.latch
	if r.Outcome != Failed && !p.limited && idle(latch.word.Load()) {
		return
	}
	latch.mu.Lock()
	defer g.unlock()
	if p.limited {
		g.queueing.flying--
	}
	g.advance()
	var latency time.Duration
	if r.Began.After(p.at) { // it may have waited at the bulkhead
		latency = g.read.Sub(r.Began)
	} else if p.tick != 0 {
		latency = g.now.since(p.tick)
	}

	expired := r.CallerExpired || r.TimedOut && !outlasts(p.patience, latency) // with more time it might have passed
	switch {
	case r.Outcome == Healthy:
		if stateOf(latch.word.Load()) != Closed && g.pacing.settled() { // a quota that was spent will be again
			g.rationing.outageEnded()
		}
		g.rationing.answered(&g.queueing, latency, g.now)
		g.queueing.answered(p.admission, latency, g.now)
	case r.Symptom() == Timeout:
		g.queueing.timedOut(p.admission, expired, latency, g.now, stateOf(latch.word.Load()) != Closed)
	case r.Symptom() == Failure:
		g.queueing.failed(p.admission, latency, g.now)
	}
	if r.Outcome != Ignored {
		g.rationing.record(p.admission, r.Symptom(), g.now)
	}
	g.pacing.record(p.admission, r, g.now)
	g.outage.record(p, r, expired, g.now)
}

// unlock publishes what has changed under the lock.
func (g *Adaptive) unlock() {
	defer g.outage.latch.mu.Unlock()
	g.outage.latch.watch(!g.outage.settled() || !g.queueing.settled() || !g.pacing.settled() || !g.rationing.settled(g.now))
	was, now := g.Shedding(), Shedding{int(math.Ceil(g.queueing.limit)), math.Round(g.pacing.pace)}
	if now == was {
		return
	}
	g.shedding.Store(new(now))
	if was == (Shedding{}) || now == (Shedding{}) || g.now.since(g.noticed) >= noticeEvery {
		g.noticed = g.now
		g.notice.Store(true)
	}
}

// Shedding returns how far g held attempts back when it was last used.
func (g *Adaptive) Shedding() Shedding {
	if s := g.shedding.Load(); s != nil {
		return *s
	}
	return Shedding{}
}

// State implements [Breaker].
func (g *Adaptive) State() State { return g.outage.latch.State() }

// Open implements [Opener].
func (g *Adaptive) Open(d time.Duration) { g.outage.latch.Open(d) }

// OpenFor implements [Opener].
func (g *Adaptive) OpenFor() time.Duration { return g.outage.latch.OpenFor() }

// Cooldown implements [Opener].
func (g *Adaptive) Cooldown() time.Duration { return setting.BreakerCooldown }

// Fresh returns an unused guard with the settings of g.
func (g *Adaptive) Fresh() Guard { return new(Adaptive) }

func (g *Adaptive) describe(s *Status) {
	s.OpenFor = g.OpenFor()
	g.outage.latch.mu.Lock()
	defer g.outage.latch.mu.Unlock()
	if g.trouble == nil {
		return
	}
	since := time.Since(g.read).Abs() // what has lapsed is lifted only by the next call
	if since <= 2*paceRound {
		s.Pace = g.Shedding().Pace
	}
	if since <= g.queueing.grace() && g.queueing.limit > 0 {
		s.Limit, s.InFlight = g.Shedding().Limit, int(g.queueing.flying)
	}
}
