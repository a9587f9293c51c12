package guard

import "time"

// signs are what the default guard has seen of its dependency.
type signs struct {
	failures run  // since the last answer
	timeouts run  // since the last slow answer
	queued   bool // answers were slow when that run began
	hinted   int  // failures in a row that were throttles with a hint
	answers  int  // in a row

	failed, answered, timedOut time.Duration // when an attempt last did
	took                       time.Duration // the latest failure
	hintEnds                   time.Duration
	timeout                    time.Duration // the longest in the latest run of timeouts

	// Moving averages of the latency of answers, and of the shares of attempts that time out
	// and that are throttled. best is the least latency, and drifts up to it.
	latency, best                time.Duration
	timeoutShare, throttledShare float64

	retries int // that have asked since the last first attempt
}

const (
	leastFailures = 20
	leastTimeouts = 10
	outageAfter   = 2 * time.Second
	memory        = time.Minute
)

// A run is a series of failures. It is long if there are too many to be bad luck, going by the
// runs before it. So a steady share of answers, however small, keeps runs from being long.
type run struct {
	count    int
	usual    float64 // the longest of late; each answer wears it down
	began    time.Duration
	patience time.Duration // the most time that a caller in it had run out of
}

func (r *run) add(result Result, now time.Duration) {
	if r.count == 0 {
		r.began, r.patience = now, 0
	}
	r.count++
	if result.Expired {
		r.patience = max(r.patience, result.Limit)
	} else {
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
		s.timeoutShare, s.throttledShare, s.latency = 0, 0, 0
	}
	s.timeoutShare += (share(r.TimedOut) - s.timeoutShare) / 8
	s.throttledShare += (share(r.Throttled) - s.throttledShare) / 32
	if r.Outcome == Healthy {
		s.observeAnswer(r, now)
		return
	}
	s.failures.add(r, now)
	s.failed, s.took, s.hintEnds = now, r.Latency, now+r.Hint
	s.answers = 0
	s.hinted++
	if !r.Throttled || r.Hint == 0 {
		s.hinted = 0
	}
	if r.TimedOut {
		if s.timeouts.count == 0 {
			s.queued, s.timeout = s.latency > r.Latency/2, 0
		}
		s.timeouts.add(r, now)
		s.timedOut, s.timeout = now, max(s.timeout, r.Latency)
	}
}

func (s *signs) observeAnswer(r Result, now time.Duration) {
	if r.Latency > min(r.Limit, s.timeoutOr(r.Limit))/2 {
		s.timeouts.end()
	}
	if r.Latency > 0 {
		if s.latency == 0 || s.failures.long(leastFailures) {
			s.latency = r.Latency
		}
		s.latency += (r.Latency - s.latency) / 8
		drift := min(float64(now-s.answered)/float64(10*memory), 1)
		s.best = min(s.best+time.Duration(drift*float64(s.latency-s.best)), s.latency)
	}
	s.failures.end()
	s.answered, s.hinted = now, 0
	s.answers++
}

func (s *signs) timeoutOr(d time.Duration) time.Duration {
	if s.timeout == 0 {
		return d
	}
	return s.timeout
}

func share(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

// outage reports whether nothing gets an answer.
func (s *signs) outage(now time.Duration) bool {
	return s.hinted >= leastFailures || s.failures.long(leastFailures) && now-s.failures.began >= outageAfter
}

// jammed reports whether the dependency's queue has grown past the timeout.
func (s *signs) jammed() bool { return s.queued && s.timeouts.long(leastTimeouts) }

// troubled reports whether the guard has to watch every attempt.
func (s *signs) troubled(now time.Duration) bool {
	return s.answers < 16 || s.failures.usual > leastFailures/5 || s.timedOut > 0 && now-s.timedOut < memory
}

// withholds reports whether a retry or a hedge is likely to take the place of a first attempt.
// throttled says that it follows a throttle, and limit is its time limit.
func (g *Adaptive) withholds(throttled bool, limit time.Duration) bool {
	g.lock()
	defer g.mu.Unlock()
	g.retries++
	switch {
	case g.down, g.retries > 2: // it waits in line, or there are no first attempts to yield to
		return false
	case g.line.overflowing(g.now), g.timeoutShare > 0.3, g.throttledShare > 0.05 && !throttled:
		return true
	}
	return g.latency > 3*g.best && g.latency-g.best > limit/32
}
