package guard

import (
	"math"
	"time"
)

// A round is the attempts that have ended since the limit or the pace last changed.
type round struct {
	began                    time.Duration
	done, answers, throttled float64
	latency                  float64 // of the answers, added up. Errors count as answers here
}

// count adds an attempt to the round, and ends the round once it shows enough.
func (g *Adaptive) count(r Result) {
	n := &g.round
	n.done++
	n.throttled += share(r.Failure == Throttled)
	if r.Failure <= Errored { // an error shows the dependency's rate and latency as well
		n.answers++
		n.latency += float64(r.Latency)
	}
	// The queue may take a fifth of the time that there is to spare, as far as 40% of the timeout.
	room := float64(min(g.timeout+4*g.best, 2*g.timeout)) / 5 * n.answers / max(n.latency, 1)
	switch {
	case g.limit > 0 && n.done >= g.limit && (n.done >= 6 || room > 2):
		g.steerLimit(room)
	case g.limit == 0 && g.now-n.began >= time.Second && n.done >= 40:
		g.steerPace()
	default:
		return
	}
	g.peak = max(g.rate(n.answers), g.peak*0.9)
	g.round = round{began: g.now}
}

// rate returns how many a second a count of this round makes.
func (g *Adaptive) rate(count float64) float64 { return count / (g.now - g.round.began).Seconds() }

// startLimit allows a quarter of the attempts that the dependency has been working on.
func (g *Adaptive) startLimit() {
	timeout := g.timeout.Seconds()
	g.due = max(g.peak, g.rate(g.round.answers)) / 4
	g.limit, g.pace = max(g.due*timeout, 1), 0
	g.took = g.timeout // as it would with no limit
	g.hits = g.quick / (g.now - g.timeouts.began).Seconds()
	g.credit = 4 + (8*g.hits+2*g.due)*timeout
	g.round, g.used = round{began: g.now}, g.now
}

// steerLimit takes how many times slower the answers could have been.
func (g *Adaptive) steerLimit(room float64) {
	switch {
	case room == 0, g.jammed() && g.round.answers < g.round.done/2: // the few answers are from a cache
		g.limit, g.used = max(g.limit/2, 1), g.now
		g.charge(g.hits)
	case room < 1 && g.limit == 1: // the latency is the dependency's own
		g.charge(g.rate(g.round.answers + g.credit/3 + 1))
	case room < 1 || g.used >= g.round.began:
		g.limit = max(g.limit*min(max(room, 0.8), 4), 1)
		g.charge(g.due)
	}
}

// steerPace starts a pace only after a round that is about as good as the best of late, and so shows what there is to lose.
func (g *Adaptive) steerPace() {
	n := g.round
	answers := g.rate(n.answers)
	switch {
	case g.pace > 0:
		g.pace = 1.5 * max(g.pace-g.pace*n.throttled/n.done, g.due)
		g.charge(g.due)
	case n.throttled > 0.45*n.done && answers >= 20 && g.now >= g.retryAt && math.Abs(answers-g.peak) < g.peak/8:
		g.due, g.credit = 0.97*answers, 4*math.Sqrt(n.answers)
		g.pace, g.used = 0.8*g.rate(n.done), g.now
	}
}

// charge takes from the credit what the round fell short of so many answers a second. When
// the credit is spent, it lifts the limit or the pace.
func (g *Adaptive) charge(due float64) {
	lost := due/g.rate(1) - g.round.answers
	g.credit = min(g.credit-lost, max(g.credit, 4*math.Sqrt(g.due)))
	if g.credit < 0 {
		g.limit, g.pace, g.best = 0, 0, 0
		g.doubt = min(max(4*g.doubt, 30*time.Second), time.Hour)
		g.retryAt = g.now + g.doubt
	}
}
