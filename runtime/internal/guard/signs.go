package guard

import (
	"cmp"
	"time"
)

// signs are what the default guard has seen of its dependency.
type signs struct {
	failures run // since the last answer
	timeouts run // since the last slow answer, or since quick ones became common
	quick    int // answers during that run, as from a cache
	hinted   int // failures in a row that were throttles with a hint
	answers  int // in a row
	retries  int // that have asked since the last first attempt

	first, failed, answered, timedOut time.Duration // when an attempt last was or did

	took     time.Duration // the latest failure
	hintEnds time.Duration
	timeout  time.Duration // the longest in the latest run of timeouts
	onset    time.Duration // the latency when that run began
	averages
}

// averages are moving ones. A minute of silence clears them.
type averages struct {
	since   time.Duration
	latency time.Duration // of answers
	best    time.Duration // the least that latency has been
	floor   time.Duration // follows the quickest of the last few answers
	usual   time.Duration // follows latency down at once, and up in minutes

	samples float64
	busy    float64 // a timeout counts as 1, and other attempts as less, by the share of their time limit that they used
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
	if !result.Expired {
		r.patience = forever
	}
}

func (r *run) end() {
	r.usual = max(r.usual*31/32, float64(r.count))
	r.count = 0
}

func (r *run) long(least int) bool { return r.count >= max(least, int(5*r.usual)) }

// observe takes in an answer or a failure.
func (s *signs) observe(r Result, now time.Duration) {
	if now-max(s.failed, s.answered) > memory {
		s.averages, s.failures.count = averages{since: now}, 0
	}
	s.samples++
	used := max(share(r.TimedOut), 0.65*r.Latency.Seconds()/max(r.Limit, r.Latency, 1).Seconds())
	s.busy += (used - s.busy) / min(s.samples+6, 32)
	if r.Outcome == Healthy {
		s.observeAnswer(r.Latency, now)
		return
	}
	s.failures.add(r, now)
	s.failed, s.took, s.hintEnds, s.answers = now, r.Latency, now+r.Hint, 0
	s.hinted++
	if !r.Throttled || r.Hint == 0 {
		s.hinted = 0
	}
	if r.TimedOut {
		if s.timeouts.count == 0 {
			s.onset, s.timeout, s.quick = s.latency, 0, 0
		}
		s.timeouts.add(r, now)
		s.timedOut, s.timeout = now, max(s.timeout, r.Latency)
	}
}

func (s *signs) observeAnswer(latency, now time.Duration) {
	s.quick++
	if latency > s.timeout/2 || s.quick > 4+s.timeouts.count/2 || s.answers >= 16 {
		s.timeouts.end()
	}
	if latency > 0 {
		s.latency = (7*cmp.Or(s.latency, latency) + latency) / 8
		s.best = min(cmp.Or(s.best, forever), s.latency)
		s.floor = min(s.floor+(latency-s.floor)/4, latency)
		s.usual = min(cmp.Or(s.usual, s.latency)+time.Duration(float64(s.latency)*(now-s.answered).Minutes()/10), s.latency)
		if now-s.since < 3*s.latency { // a pool's queue is there from its first calls
			s.usual = s.latency
		}
	}
	s.failures.end()
	s.answered, s.hinted = now, 0
	s.answers++
}

func share(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

// outage reports whether nothing gets an answer.
func (s *signs) outage(now time.Duration) bool {
	return s.hinted >= leastFailures || s.failures.long(leastFailures) && now-s.failures.began >= 2*time.Second
}

// jammed reports whether the dependency's queue has grown past the timeout.
func (s *signs) jammed() bool {
	return min(s.onset, s.timedOut-s.timeouts.began) > s.timeout/2 && s.timeouts.long(10)
}

// troubled reports whether the guard has to watch every attempt.
func (s *signs) troubled(now time.Duration) bool {
	return s.answers < 16 || s.failures.usual > 4 || now-s.timedOut < memory
}

// withholds reports whether a retry or a hedge is likely to take the place of a first attempt.
// limit is its time limit.
func (g *Adaptive) withholds(limit time.Duration) bool {
	g.lock()
	defer g.mu.Unlock()
	g.retries++
	switch {
	case g.retries > 4 && g.now-g.first > g.took*7/8: // there are no first attempts to yield to
		return false
	case g.busy > 0.43 && g.now-g.timedOut < memory,
		g.timedOut > g.answered && g.failures.count > max(g.retries, 3): // more than one call's
		return true
	case g.down: // it waits in line
		return false
	}
	return g.floor > 2*g.usual+limit/1024 || g.line.overflowing(g.now)
}
