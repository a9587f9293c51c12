package guard

import (
	"cmp"
	"math/rand/v2"
	"time"
)

// signs are what the default guard has seen of its dependency. A minute of silence clears them.
type signs struct {
	since time.Duration // when the first attempt ended
	heard time.Duration // and the latest

	failures run           // since the last answer
	longest  float64       // of the recent runs of failures; each answer wears it down
	hinted   float64       // failures in a row that were throttles with a hint
	took     time.Duration // a moving average of how long failures take
	hintEnds time.Duration // of the latest failure
	general  bool          // more time would not have saved the latest failure

	timeouts run           // since the last reply that may have been through a queue
	quick    float64       // other replies during that run, as from a cache
	timeout  time.Duration // follows the longest of the last few timeouts
	strain   time.Duration // when an attempt last timed out or was throttled

	latency time.Duration // a moving average, of answers
	best    time.Duration // the least that latency has been
	usual   time.Duration // follows latency down at once, and up in minutes
	floor   time.Duration // follows the quickest of the last few answers

	// busy is a moving average in which a timeout counts as 1, and another attempt as less, by the
	// share of its time limit that it used. span is how many attempts it reaches back.
	busy    float64
	span    float64
	failing float64               // a moving average of the share of first attempts that fail
	vain    [TimedOut + 1]float64 // attempts that have failed in a row, by the failure before them
}

const (
	leastFailures = 20
	memory        = time.Minute
)

// A run is a series of failures.
type run struct {
	count float64
	began time.Duration
}

func (r *run) add(now time.Duration) {
	if r.count == 0 {
		r.began = now
	}
	r.count++
}

// observe takes in an answer or a failure.
func (g *Adaptive) observe(r Result) {
	if g.now-g.heard > memory {
		g.signs = signs{since: g.now}
	}
	g.usual += time.Duration(float64(g.latency) * (g.now - g.heard).Minutes() / 10)
	g.heard = g.now

	used := 0.65 * float64(r.Latency) / float64(max(r.Limit, r.Latency, 1))
	g.span = min(max(g.span+1, 7), 32)
	g.busy += (max(share(r.Failure == TimedOut), used) - g.busy) / g.span
	failed := share(r.Failure != None)
	if r.After == None {
		g.failing += (failed - g.failing) / 24
	}
	g.vain[r.After] = (g.vain[r.After] + 1) * failed

	g.hinted = (g.hinted + 1) * share(r.Failure == Throttled && r.Hint > 0)
	if r.Failure > Errored {
		g.strain = g.now
	}
	g.observeQueue(r)
	if r.Failure == None {
		g.longest = max(g.longest*31/32, g.failures.count)
		g.failures.count = 0
		g.observeLatency(r.Latency)
		return
	}
	g.general = !r.Expired
	g.failures.add(g.now)
	g.took += (r.Latency - g.took) / 8
	g.hintEnds = g.now + r.Hint
}

// observeQueue keeps the run of timeouts. Any other reply ends the run, but for a few quick ones.
func (g *Adaptive) observeQueue(r Result) {
	if r.Failure != TimedOut {
		g.quick++
		if r.Latency > g.timeout/8 || g.quick > 4+g.timeouts.count/2 {
			g.timeouts.count = 0
		}
		return
	}
	if g.timeouts.count == 0 {
		g.quick = 0
	}
	g.timeouts.add(g.now)
	g.timeout = max(g.timeout*3/4, r.Latency)
}

func (g *Adaptive) observeLatency(latency time.Duration) {
	if latency == 0 || g.timeouts.count > 0 { // it was not timed, or may have come from a cache
		return
	}
	g.latency = (7*cmp.Or(g.latency, latency) + latency) / 8
	g.floor = min((3*g.floor+latency)/4, latency)
	if g.best == 0 || g.latency < g.usual || g.now-g.since < 2*g.latency { // a pool's queue is there from its first calls
		g.usual = g.latency
	}
	g.best = min(cmp.Or(g.best, forever), g.latency)
}

func share(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

// outage reports whether there are too many failures to be bad luck, going by the runs before.
// So a steady share of answers, however small, is no outage.
func (g *Adaptive) outage() bool {
	long := g.failures.count >= max(leastFailures, 5*g.longest)
	return g.hinted >= leastFailures || long && g.now-g.failures.began >= 2*time.Second
}

// strained reports whether an attempt has timed out or been throttled of late.
func (g *Adaptive) strained() bool { return g.now-g.strain < memory }

// jammed reports whether the dependency's queue has grown past the timeout: answers
// slowed down, and then nearly all attempts timed out for a while.
func (g *Adaptive) jammed() bool {
	slowed := g.latency > max(g.timeout/2, g.best*5/4)
	return slowed && g.timeouts.count >= 10 && g.now-g.timeouts.began > max(g.timeout, time.Second/4)
}

// withhold says why a retry or a hedge is likely to take the place of a first attempt, or returns nil.
func (g *Adaptive) withhold(r Request) error {
	g.lock(r.Now)
	defer g.mu.Unlock()
	g.retries++
	switch {
	case g.strained() && g.failing > 0.3 && g.vain[r.After] > 24 && rand.N(64) > 0: // a few go, in case that has changed
		if r.After == Throttled && g.failures.count < leastFailures { // other calls pass
			return ErrSingledOut
		}
	case g.retries > 4 && g.now-g.first > g.took*7/8: // there are no first attempts to yield to
		return nil
	case g.strained() && g.busy > 0.43:
	case g.down || g.floor <= max(2*g.usual, 20*time.Millisecond, r.Limit/1024):
		// In an outage it waits in line. Answers that are still this quick may show only a busy processor.
		return nil
	}
	return ErrOverloaded
}
