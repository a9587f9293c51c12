package guard

import (
	"context"
	"math"
	"sync/atomic"
	"time"
)

// An Adaptive is the default guard. The zero value counts nothing until an attempt fails or is slow.
//
//  1. One restriction is in force at a time. An attempt that it does not admit waits in a [line].
//  2. Outage: after a long run of failures only probes go, until one is answered.
//  3. Limit: if answers slow down until nearly all attempts time out, the attempts in flight are limited,
//     to as many as keep the dependency's queue short.
//  4. Pace: if about half are throttled, attempts are spaced out, to 1.5 times the accepted rate.
//  5. A limit or a pace ends when nothing waits for it, or when it costs answers. Then the next is put off.
//  6. Retries are withheld while answers slow down, while attempts time out, and while retries keep
//     failing at a dependency that throttles or times out.
//  7. A caller with clearly more time than those who ran out of it is not restricted.
type Adaptive struct {
	Slot
	word atomic.Uint64
	line
	signs

	// The restriction.
	down     bool
	limit    float64       // attempts in flight
	pace     float64       // attempts a second
	next     time.Duration // when a probe or the pace allows an attempt
	used     time.Duration // when an attempt last had to wait
	inFlight int

	// Whether it helps.
	round   round
	peak    float64       // answers a second in the best of the last few rounds
	due     float64       // answers a second that it must keep up
	hits    float64       // and that came even during the jam
	credit  float64       // answers that it may still cost
	doubt   time.Duration // how long to go without after it has cost more
	retryAt time.Duration // and when that is over

	first   time.Duration // when a first attempt last came
	retries int           // that have asked since
}

const (
	firstProbeGap = 100 * time.Millisecond
	lastProbeGap  = time.Second
	longestLine   = 1000
)

func (g *Adaptive) unlock() {
	g.dispatch()
	g.mu.Unlock()
}

// dispatch admits the waiting attempts that may go, and publishes what has changed. The line is first
// come, first served until attempts give up in it. Not all can be served then, so the newest goes first.
func (g *Adaptive) dispatch() {
	if g.places.Len() > longestLine {
		g.answer(g.places.Front(), false, 0)
	}
	for g.places.Len() > 0 && g.admits() {
		e := g.places.Front()
		if g.now-g.gaveUp < time.Second {
			e = g.places.Back()
		}
		g.answer(e, true, g.admit())
		g.used = g.now
	}
	g.wakeAt(g.next, g)

	var word uint64
	switch {
	case g.down:
		word = uint64(Open)
	case g.limit+g.pace > 0:
		word = shedding
	case g.failures.count > 0, g.longest > 0.6, g.strained(): // some 16 answers after a lone failure
		word = watching
	}
	g.word.Store(word)
}

func (g *Adaptive) lock(reading time.Duration) {
	g.line.lock(reading)
	g.now++ // so that no two events have one time
	if g.now-g.used > max(5*time.Second, 2*g.timeout) {
		g.limit, g.pace = 0, 0
	}
}

// Acquire implements [Guard].
func (g *Adaptive) Acquire(ctx context.Context, r Request) (Permit, error) {
	if idle(g.word.Load()) {
		return Permit{}, nil
	}
	g.lock(r.Now)
	defer g.unlock()
	if r.After == None {
		g.first, g.retries = g.now, 0
	}
	if r.Patient && g.failures.count >= leastFailures && !g.down {
		g.startOutage(firstProbeGap)
	}
	if !g.general && r.Limit/8*7 > g.timeout {
		return Permit{}, nil
	}
	if g.places.Len() == 0 && g.admits() {
		return Permit{ticket: g.admit()}, nil
	}

	// In an outage it waits as long as a failed attempt and the backoffs would have taken.
	// Otherwise the line moves, and it is as long as all its attempts could have.
	wait, refusal := g.took, ErrBreakerOpen
	if !g.down {
		wait, refusal = times(r.Attempts, min(max(g.timeout, time.Second), r.Limit)), ErrOverloaded
	}
	if hint := g.hintEnds - g.now; hint <= r.MaxHint {
		wait += max(hint*6/5, 0)
	}
	g.used = g.now
	p, err := g.wait(ctx, g, r, min(wait+r.Backoffs, r.Queue), refusal)
	if p.Waited && err == refusal { //nolint:errorlint // returned bare
		// Its deadline may have cut the wait short. A worker that was refused sooner than
		// attempts fail would lose jobs faster than with no guard.
		rest := min(g.took, r.Limit/32*31)
		g.mu.Unlock()
		Sleep(ctx, rest-r.Queue, nil)
		g.lock(0)
	}
	return p, err
}

// admits reports whether the restriction has room for an attempt.
func (g *Adaptive) admits() bool {
	switch {
	case g.down: // unless the failures have stopped coming, as they do when there are no calls
		return g.now >= g.next || g.now-g.heard > 2*(g.took+g.probeGap())
	case g.limit > 0: // attempts that never end must not hold it for ever
		return float64(g.inFlight) < g.limit || g.now-g.round.began > 16*g.timeout
	}
	return g.pace == 0 || g.now >= g.next
}

// admit gives an attempt that counts towards the limit the time as its ticket.
func (g *Adaptive) admit() time.Duration {
	switch {
	case g.down:
		g.next = g.now + g.probeGap()
	case g.pace > 0:
		g.next = max(g.next, g.now-timerSlack) + time.Duration(1e9/g.pace)
	case g.limit > 0:
		g.inFlight++
		return g.now
	}
	return 0
}

// probeGap is a twentieth of the outage so far, so that little is lost between its end and the next probe.
func (g *Adaptive) probeGap() time.Duration {
	gap := min(max((g.now-g.failures.began)/20, firstProbeGap), lastProbeGap)
	return gap / time.Duration(max(g.longest/3, 1))
}

func (g *Adaptive) startOutage(gap time.Duration) {
	g.down, g.limit, g.pace = true, 0, 0
	g.next = g.now + gap
}

// Release implements [Guard].
func (g *Adaptive) Release(p Permit, r Result) {
	if r.Outcome != Failed && p.ticket == 0 && r.Latency <= r.Limit/2 && idle(g.word.Load()) {
		return
	}
	g.lock(r.Now)
	defer g.unlock()
	if p.ticket != 0 {
		g.inFlight--
	}
	if r.Outcome == Ignored {
		return
	}
	queued := g.down && g.timeouts.count > 0 && r.Latency > max(g.timeout/2, 2*g.best) // the line would fill that queue again
	g.observe(r)
	g.down = g.down && r.Outcome == Failed
	switch {
	case g.down: // the outage goes on
	case g.limit == 0 && g.now >= g.retryAt && (queued || g.jammed()):
		g.startLimit()
	case g.outage() && (g.limit == 0 || r.Failure != TimedOut):
		g.startOutage(firstProbeGap)
	case g.limit == 0 || p.ticket >= g.round.began: // or it shows an earlier limit
		g.count(r)
	}
}

// State implements [Breaker].
func (g *Adaptive) State() State { return stateOf(g.word.Load()) }

// Open implements [Opener].
func (g *Adaptive) Open(d time.Duration) {
	g.lock(0)
	defer g.unlock()
	g.startOutage(min(d, lastProbeGap))
	g.general, g.heard = true, g.next
}

// Fresh returns an unused guard.
func (g *Adaptive) Fresh() Guard { return new(Adaptive) }

func (g *Adaptive) describe(s *Status) {
	g.lock(0)
	defer g.unlock()
	s.Waiting += g.places.Len()
	s.Limit, s.Pace, s.InFlight = int(math.Ceil(g.limit)), math.Ceil(g.pace), g.inFlight
	if g.down {
		s.OpenFor = max(g.next-g.now, 0)
	}
}
