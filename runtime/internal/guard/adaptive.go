package guard

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

// An Adaptive is the default guard. The zero value counts nothing until an attempt fails or is slow.
//
//  1. One restriction is in force at a time. An attempt that it does not admit waits in a [line].
//  2. Outage: after a long run of failures only probes go, until one is answered.
//  3. Limit: if slow answers turn into a long run of timeouts, the attempts in flight are limited,
//     to as many as keep the dependency's queue short.
//  4. Pace: if about half are throttled, attempts are spaced out, to 1.5 times the accepted rate.
//  5. A limit or a pace ends when nothing waits for it, or when it costs answers. Then the next is put off.
//  6. Retries are withheld while answers slow down, attempts time out, or the line overflows.
//  7. A caller with clearly more time than those who ran out of it is not restricted.
type Adaptive struct {
	Slot
	word     atomic.Uint64 // the State, and whether it is watching
	shedding atomic.Bool   // there is a limit or a pace

	mu   sync.Mutex
	read time.Time     // when the clock was last read
	now  time.Duration // the same on a clock that never stands still or goes back, and on which 0 is long ago
	signs
	restriction
	line line
}

// A restriction is what holds attempts back. The zero value holds none.
type restriction struct {
	down     bool
	limit    float64       // attempts in flight
	pace     float64       // attempts a second
	patience time.Duration // callers with clearly more are exempt
	next     time.Duration // when a probe or the pace allows an attempt

	inFlight int
	round    round
	before   float64       // answers a second without the limit or the pace
	hits     float64       // and during the jam
	credit   float64       // answers that it may still cost
	doubt    time.Duration // how long to go without after it has cost more
	retryAt  time.Duration // and when that is over
}

const (
	firstProbeGap = 100 * time.Millisecond
	lastProbeGap  = time.Second
)

func (g *Adaptive) lock() {
	g.mu.Lock()
	g.now += max(advance(&g.read), 1)
	if g.now-g.line.used > max(5*time.Second, 2*g.timeout) {
		g.limit, g.pace = 0, 0
	}
}

// unlock admits the waiting attempts that may go, and publishes what has changed.
func (g *Adaptive) unlock() {
	defer g.mu.Unlock()
	g.dispatch()
	word := uint64(Closed)
	if g.down {
		word = uint64(Open)
	}
	g.shedding.Store(g.limit > 0 || g.pace > 0)
	if g.shedding.Load() || g.troubled(g.now) {
		word |= watching
	}
	g.word.Store(word)
}

// Acquire implements [Guard].
func (g *Adaptive) Acquire(ctx context.Context, r Request) (Permit, error) {
	if idle(g.word.Load()) || r.Retry && !r.Patient && g.State() == Closed && !g.shedding.Load() {
		return Permit{}, nil
	}
	g.lock()
	defer g.unlock()
	if !r.Retry {
		g.first, g.retries = g.now, 0
	}
	if r.Patient && g.failures.count >= leastFailures && !g.down {
		g.startOutage()
	}
	switch {
	case r.Limit-r.Limit/8 > g.patience:
		return Permit{}, nil
	case g.line.Len() == 0 && g.admits():
		return g.admit(), nil
	}
	return g.wait(ctx, r)
}

// admits reports whether the restriction has room for an attempt.
func (g *Adaptive) admits() bool {
	switch {
	case g.down: // unless the failures have stopped coming, as they do when there are no calls
		return g.now >= g.next || g.now-g.failed > 2*(g.took+g.probeGap())
	case g.limit > 0: // attempts that never end must not hold it for ever
		return float64(g.inFlight) < g.limit || g.now-g.round.began > 16*g.timeout
	}
	return g.pace == 0 || g.now >= g.next
}

func (g *Adaptive) admit() (p Permit) {
	switch {
	case g.down:
		g.next = g.now + g.probeGap()
	case g.pace > 0:
		g.next = max(g.next, g.now-timerSlack) + time.Duration(float64(time.Second)/g.pace)
	case g.limit > 0:
		g.inFlight++
		p.ticket = uint64(g.now)
		p.counted = true
	}
	return p
}

// probeGap is a twentieth of the outage so far, so that little is lost between its end and the next probe.
func (g *Adaptive) probeGap() time.Duration {
	gap := min(max((g.now-g.failures.began)/20, firstProbeGap), lastProbeGap)
	return gap / time.Duration(max(g.failures.usual/3, 1))
}

func (g *Adaptive) startOutage() {
	g.down, g.limit, g.pace = true, 0, 0
	g.patience = g.failures.patience
	g.next = g.now + firstProbeGap
}

// Release implements [Guard].
func (g *Adaptive) Release(p Permit, r Result) {
	if r.Outcome != Failed && !p.counted && r.Latency <= r.Limit/2 && idle(g.word.Load()) {
		return
	}
	g.lock()
	defer g.unlock()
	if p.counted {
		g.inFlight--
	}
	if r.Outcome == Ignored {
		return
	}
	queued := g.timedOut == g.failed && r.Latency > max(g.timeout/2, 2*g.best) && g.now >= g.retryAt
	g.observe(r, g.now)
	switch {
	case r.Outcome == Healthy && g.down && queued: // the outage was a queue, which the line would fill again
		g.startLimit()
	case r.Outcome == Healthy && g.down:
		g.down = false
		g.round = round{began: g.now}
	case g.down:
		g.patience = g.failures.patience
	case g.limit == 0 && g.jammed() && g.now >= g.retryAt:
		g.startLimit()
	case g.outage(g.now) && (g.limit == 0 || !r.TimedOut):
		g.startOutage()
	case g.limit == 0 || time.Duration(p.ticket) >= g.round.began: // or it shows an earlier limit
		g.count(r)
	}
}

// State implements [Breaker].
func (g *Adaptive) State() State { return stateOf(g.word.Load()) }

// Open implements [Opener].
func (g *Adaptive) Open(d time.Duration) {
	g.lock()
	defer g.unlock()
	g.startOutage()
	g.next = g.now + min(d, lastProbeGap)
	g.patience, g.failed = forever, g.next
}

// Fresh returns an unused guard.
func (g *Adaptive) Fresh() Guard { return new(Adaptive) }

func (g *Adaptive) describe(s *Status) {
	g.lock()
	defer g.unlock()
	s.Waiting += g.line.Len()
	s.Limit, s.Pace, s.InFlight = int(math.Ceil(g.limit)), math.Ceil(g.pace), g.inFlight
	if g.down {
		s.OpenFor = max(g.next-g.now, 0)
	}
}
