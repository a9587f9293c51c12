package guard

import (
	"math"
	"time"
)

// A round is the attempts that have ended since the limit or the pace last changed.
type round struct {
	began                    time.Duration
	done, answers, throttled float64
	latency                  float64 // of the answers, in seconds, added up
}

// count adds an attempt to the round, and ends the round once it shows enough.
func (g *Adaptive) count(r Result) {
	n := &g.round
	n.done++
	n.throttled += share(r.Throttled)
	if r.Outcome == Healthy {
		n.answers++
		n.latency += r.Latency.Seconds()
	}
	span := g.now - n.began
	// The queue may take a fifth of the time that there is to spare, as far as 40% of the timeout.
	room := min(g.timeout+4*g.best, 2*g.timeout).Seconds() / 5 * n.answers / max(n.latency, 1e-9)
	switch {
	case g.limit > 0 && n.done >= g.limit && (n.done >= 6 || room > 2 || span > 4*g.timeout):
		g.steerLimit(room, span.Seconds())
	case g.limit == 0 && span >= time.Second && n.done >= 40:
		g.steerPace(span.Seconds())
	case span < memory:
		return
	}
	g.round = round{began: g.now}
}

// startLimit allows a quarter of the attempts that the dependency has been working on.
func (g *Adaptive) startLimit() {
	timeout := g.timeout.Seconds()
	g.before = max(g.before, g.round.answers/(g.now-g.round.began).Seconds())
	g.down, g.pace = false, 0
	g.limit, g.patience = max(g.before*timeout/4, 1), g.timeouts.patience
	g.hits = float64(g.quick) / (g.now - g.timeouts.began).Seconds()
	g.credit = 4 + (8*g.hits+g.before/2)*timeout
	g.round, g.line.used = round{began: g.now}, g.now
}

// steerLimit takes how many times slower the answers could have been.
func (g *Adaptive) steerLimit(room, seconds float64) {
	switch {
	case room == 0 || g.jammed() && g.round.answers < g.round.done/2:
		g.limit = max(g.limit/2, 1)
		g.line.used = g.now
		g.charge(g.hits*seconds - g.round.answers)
	case room < 1:
		// A queue keeps the dependency busy, so a lower limit costs no answers. If it does, the
		// latency is the dependency's own.
		g.limit = max(g.limit*max(room, 0.8), 1)
		g.charge(g.before*seconds/4 - g.round.answers)
	case g.line.used >= g.round.began:
		g.limit *= min(room, 4)
	}
}

func (g *Adaptive) steerPace(seconds float64) {
	n := g.round
	sent, accepted, answers := n.done/seconds, (n.done-n.throttled)/seconds, n.answers/seconds
	switch {
	case g.pace > 0 && n.throttled == 0:
		g.pace *= 2
	case g.pace > 0:
		g.pace = max(1.5*max(accepted, g.before), g.pace/2)
		g.charge((0.97*g.before - answers) * seconds)
	case n.throttled > 0.45*n.done && accepted >= 20 && g.now >= g.retryAt && answers < 1.1*g.before:
		g.before = min(answers, g.before)
		g.pace, g.patience = max(1.5*accepted, 0.7*sent), forever
		g.credit = 4 * math.Sqrt(n.answers)
		g.line.used = g.now
	case answers > 0:
		g.before = answers
	}
}

// charge takes answers that the limit or the pace has cost from its credit, and lifts it when that is spent.
func (g *Adaptive) charge(lost float64) {
	g.credit = min(g.credit-lost, max(g.credit, 4*math.Sqrt(g.before)))
	if g.credit < 0 {
		g.limit, g.pace, g.best = 0, 0, 0
		g.doubt = min(max(4*g.doubt, 30*time.Second), time.Hour)
		g.retryAt = g.now + g.doubt
	}
}
