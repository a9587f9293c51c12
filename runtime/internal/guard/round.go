package guard

import (
	"math"
	"time"
)

// A round is the attempts that have ended since the limit or the pace last changed.
type round struct {
	began                          time.Duration
	done, answers, slow, throttled float64
	latency                        time.Duration // of the answers, added up
}

// count adds an attempt to the round, and ends the round once it shows enough.
func (g *Adaptive) count(r Result) {
	if g.now-g.round.began > memory {
		g.round = round{began: g.now}
	}
	n := &g.round
	n.done++
	n.throttled += share(r.Throttled)
	if r.Outcome == Healthy {
		n.answers++
		n.latency += r.Latency
		n.slow += share(r.Latency > g.timeout/3)
	}
	span := g.now - n.began
	switch {
	case g.limit > 0 && (n.done >= max(g.limit, 6) || n.done >= g.limit && (n.slow == 0 || span > 2*g.timeout)):
		g.steerLimit(span.Seconds())
	case g.limit == 0 && span >= time.Second && n.done >= 40:
		g.steerPace(span.Seconds())
	default:
		return
	}
	g.round = round{began: g.now}
}

// startLimit allows a quarter of the attempts that the dependency has been working on.
func (g *Adaptive) startLimit() {
	g.before = max(g.before, g.round.answers/(g.now-g.round.began).Seconds())
	g.limit, g.pace = max(g.before*g.timeout.Seconds()/4, 1), 0
	g.patience = g.timeouts.patience
	g.credit = 4
	g.round, g.line.used = round{began: g.now}, g.now
}

func (g *Adaptive) steerLimit(seconds float64) {
	n := g.round
	switch {
	case n.answers == 0 || g.jammed():
		g.limit = max(g.limit/2, 1)
		g.line.used = g.now
	case n.slow >= 0.75*n.answers:
		// A queue keeps the dependency busy, so a lower limit costs no answers. If it does, the
		// latency is the dependency's own.
		g.limit = max(g.limit*0.8, 1)
		g.charge(g.before*seconds/4 - n.answers)
	case g.line.used >= n.began:
		mean := n.latency.Seconds() / n.answers
		g.limit *= min(max(g.timeout.Seconds()/3/mean, 1.05), 4)
	}
}

func (g *Adaptive) steerPace(seconds float64) {
	n := g.round
	sent, accepted := n.done/seconds, (n.done-n.throttled)/seconds
	switch {
	case g.pace > 0 && n.throttled == 0:
		g.pace *= 2
	case g.pace > 0:
		g.pace = max(1.5*max(accepted, g.before), g.pace/2)
		g.charge((0.97*g.before - accepted) * seconds)
	case n.throttled > n.done/3 && accepted*seconds >= 20 && g.now >= g.retryAt && accepted < 1.1*g.before:
		g.before = min(accepted, g.before)
		g.pace, g.patience = max(1.5*accepted, 0.7*sent), forever
		g.credit = 2 * math.Sqrt(accepted*seconds)
		g.line.used = g.now
	default:
		g.before = accepted
	}
}

// charge takes answers that the limit or the pace has cost from its credit, and lifts it when that is spent.
func (g *Adaptive) charge(lost float64) {
	g.credit = min(g.credit-lost, max(g.credit, 2*math.Sqrt(g.before)))
	if g.credit < 0 {
		g.limit, g.pace = 0, 0
		g.doubt = min(max(4*g.doubt, 15*time.Second), time.Hour)
		g.retryAt = g.now + g.doubt
	}
}
