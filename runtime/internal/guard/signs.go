package guard

import (
	"cmp"
	"time"
)

// signs are what the default guard has seen of its dependency.
type signs struct {
	failures run // since the last answer
	timeouts run // since the last slow reply, or since quick ones became common
	quick    int // replies during that run, as from a cache
	hinted   int // failures in a row that were throttles with a hint
	answers  int // in a row

	failed, answered time.Duration // when an attempt last was
	strained         time.Duration // when one last timed out or was throttled
	took             time.Duration // the latest failure
	hintEnds         time.Duration
	timeout          time.Duration // the longest in the latest run of timeouts
	onset            time.Duration // the latency when that run began
	averages
}

// averages are moving ones. A minute of silence clears them.
type averages struct {
	since   time.Duration
	latency time.Duration // of answers
	best    time.Duration // the least that latency has been
	floor   time.Duration // follows the quickest of the last few answers
	usual   time.Duration // follows latency down at once, and up in minutes

	span    float64               // how many attempts busy reaches back
	busy    float64               // a timeout counts as 1, and other attempts as less, by the share of their time limit that they used
	vain    float64               // retries after a throttle that have failed in a row
	failing [TimedOut + 1]float64 // the share of attempts that fail, by the failure before them
}

const (
	leastFailures = 20
	memory        = time.Minute
)

// A run is a series of failures. It is long if there are too many to be bad luck, going by the
// runs before it. So a steady share of answers, however small, keeps runs from being long.
type run struct {
	count    int
	usual    float64 // the longest of late; each answer wears it down
	began    time.Duration
	patience time.Duration // the most time that its latest callers have run out of
}

func (r *run) add(result Result, now time.Duration) {
	if r.count == 0 {
		r.began, r.patience = now, 0
	}
	r.count++
	r.patience = max(r.patience-r.patience/4, result.Limit)
	if result.Failure != None && !result.Expired {
		r.patience = forever
	}
}

func (r *run) end() {
	r.usual = max(r.usual*31/32, float64(r.count))
	r.count = 0
}

func (r *run) long(least int) bool { return r.count >= max(least, int(5*r.usual)) }

// observe takes in an answer or a failure.
func (g *Adaptive) observe(r Result) {
	if g.now-max(g.failed, g.answered) > memory {
		g.averages, g.failures.count = averages{since: g.now}, 0
	}
	throttled, timedOut := r.Failure == Throttled, r.Failure == TimedOut
	used := 0.65 * float64(r.Latency) / float64(max(r.Limit, r.Latency, 1))
	g.span = min(max(g.span+1, 7), 32)
	g.busy += (max(share(timedOut), used) - g.busy) / g.span
	failing := &g.failing[r.After]
	*failing += (share(r.Failure != None) - *failing) / 24
	if r.After != None {
		*failing = min(*failing, futile+0.01) // so that it falls below futile soon
	}
	if r.After == Throttled {
		g.vain = (g.vain + 1) * share(r.Failure != None)
	}

	g.hinted++
	if !throttled || r.Hint == 0 {
		g.hinted = 0
	}
	if throttled || timedOut {
		g.strained = g.now
	}
	g.observeQueue(r)
	if r.Failure == None {
		g.observeAnswer(r.Latency)
		return
	}
	g.failures.add(r, g.now)
	g.failed, g.took, g.hintEnds, g.answers = g.now, r.Latency, g.now+r.Hint, 0
}

// observeQueue keeps the run of timeouts. Once even the quickest answers only just make it, those
// count too. Any other reply ends the run, but for a few quick ones.
func (g *Adaptive) observeQueue(r Result) {
	if r.Failure != TimedOut && min(g.floor, r.Latency) <= r.Limit-r.Limit/8 {
		g.quick++
		if r.Latency > g.timeout/2 || g.quick > 4+g.timeouts.count/2 || g.answers >= 16 {
			g.timeouts.end()
		}
		return
	}
	if g.timeouts.count == 0 {
		g.onset, g.timeout, g.quick = g.latency, 0, 0
	}
	g.timeouts.add(r, g.now)
	g.timeout = max(g.timeout, r.Latency)
}

func (g *Adaptive) observeAnswer(latency time.Duration) {
	if latency > 0 && (g.timeouts.count < 10 || latency > g.timeout/16) { // the others come from a cache
		g.latency = (7*cmp.Or(g.latency, latency) + latency) / 8
		g.floor = min(g.floor+(latency-g.floor)/4, latency)
		drift := time.Duration(float64(g.latency) * (g.now - g.answered).Minutes() / 10)
		g.usual = min(g.usual+drift, g.latency)
		if g.best == 0 || g.now-g.since < 3*g.latency { // a pool's queue is there from its first calls
			g.usual = g.latency
		}
		g.best = min(cmp.Or(g.best, forever), g.latency)
	}
	g.failures.end()
	g.answered = g.now
	g.answers++
}

func share(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

// outage reports whether nothing gets an answer.
func (g *Adaptive) outage() bool {
	return g.hinted >= leastFailures || g.failures.long(leastFailures) && g.now-g.failures.began >= 2*time.Second
}

// jammed reports whether the dependency's queue has grown past the timeout: answers
// slowed down, and then nearly all attempts timed out for a while.
func (g *Adaptive) jammed() bool {
	slowed := g.onset > max(g.timeout/2, g.best*5/4)
	return slowed && g.timeouts.long(10) && g.now-g.timeouts.began > max(g.timeout/2, time.Second/4)
}

// futile is the share of retries that fail, above which they are not worth a strained dependency's time.
const futile = 0.75

// withhold says why a retry or a hedge is likely to take the place of a first attempt, or returns nil.
func (g *Adaptive) withhold(r Request) error {
	g.lock(r.Now)
	defer g.mu.Unlock()
	retries, lull := g.retries.Add(1), (g.read - time.Duration(g.first.Load())).Abs() // a clock may have jumped either way
	strained := g.now-g.strained < memory
	noise := max(min(r.Limit/16, 10*time.Millisecond), r.Limit/1024) // as from a busy processor
	switch {
	case strained && g.failing[None] > 0.3 && g.failing[r.After] > futile:
		g.failing[r.After] *= 0.9999 // one goes now and then, to see whether that still holds
		if r.After == Throttled && g.vain >= 30 && g.failing[None] < 0.95 {
			return ErrSingledOut
		}
	case retries > 4 && lull > max(g.took, g.timeout)*7/8: // there are no first attempts to yield to
		return nil
	case strained && g.busy > 0.43:
	case g.down || g.floor <= 2*g.usual+noise && !g.overflowing(): // in an outage it waits in line
		return nil
	}
	return ErrOverloaded
}
