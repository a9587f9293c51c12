package storm

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrygen/retrygen/examples/bench/internal/report"
	"github.com/retrygen/retrygen/examples/bench/peers"
)

// A random storm has about leastCalls calls that are not sick, and lasts no less than leastLength.
const (
	randomStorms = 300
	firstSeed    = 50001 // the default guard was tuned on lower ones
	leastCalls   = 4000
	leastLength  = 30 * time.Second
	tolerance    = 3 // points of success that a wrapper may lose
)

// A drawing is a random storm as it is made, with its description.
type drawing struct {
	*rand.Rand
	storm
	seed  uint64
	words []string
}

func (d *drawing) chance(p float64) bool { return d.Float64() < p }

// spread draws a number whose logarithm is uniform.
func (d *drawing) spread(lo, hi float64) float64 { return lo * math.Pow(hi/lo, d.Float64()) }

func (d *drawing) times(base time.Duration, lo, hi float64) time.Duration {
	return time.Duration(float64(base) * d.spread(lo, hi)).Round(time.Millisecond)
}

func (d *drawing) say(format string, args ...any) {
	d.words = append(d.words, fmt.Sprintf(format, args...))
}

func (d *drawing) String() string { return strings.Join(d.words, "; ") }

func (s symptom) String() string { return [...]string{"fail", "hang", "get 429"}[s] }

func drawStorm(seed uint64) *drawing {
	d := &drawing{Rand: rand.New(rand.NewPCG(seed, 1)), seed: seed}
	d.drawCalls()
	d.drawLimits()
	d.drawFaults()
	return d
}

// drawPool sets the rate to what the workers would reach with a healthy server.
func (d *drawing) drawPool() {
	d.workers = int(d.spread(1, 201))
	d.say("%d workers", d.workers)
	if d.chance(0.5) {
		d.between = d.times(d.fault.latency, 0.5, 10)
		d.say("%v between calls", d.between)
	}
	d.rate = min(float64(d.workers)/(d.fault.latency+d.between).Seconds(), 10_000)
}

func (d *drawing) drawCrowd() {
	d.rate, d.clients = d.spread(1, 10_000), 1
	if d.chance(0.6) {
		d.clients = int(d.spread(1, 51))
	}
	d.say("%.0f calls/s from %d", d.rate, d.clients)
	if d.chance(0.1) {
		d.batch = int(d.spread(2, 2+min(d.rate, 200)))
		d.say("in bursts of %d", d.batch)
	}
}

func (d *drawing) drawCalls() {
	f := &d.fault
	f.latency, f.sigma = d.times(time.Millisecond, 2, 400), d.Float64()
	if d.chance(0.4) {
		d.drawPool()
	} else {
		d.drawCrowd()
	}
	d.say("%v, σ %.1f", f.latency, f.sigma)
	if d.chance(0.2) {
		d.unmarked = true
		d.say("unmarked")
	}

	limit := max(d.times(f.latency, 1.5, 50), d.times(time.Millisecond, 50, 1000))
	switch kind := d.Float64(); {
	case kind < 0.7:
		d.timeout = limit
		d.say("timeout %v", limit)
	case kind < 0.9:
		d.patience = limit
		d.say("deadline %v", limit)
	}
	if d.chance(0.2) {
		d.hurried, d.hurry = 1-d.spread(0.02, 0.9), d.times(f.latency, 0.3, 3)
		d.say("%.0f%% wait only %v", 100*d.hurried, d.hurry)
	}
}

func (d *drawing) drawLimits() {
	f := &d.fault
	if d.chance(0.45) {
		f.capacity, f.skips = d.rate*d.spread(0.3, 3), d.chance(0.25)
		d.say("capacity %.1f/s", f.capacity)
		if f.skips {
			d.say("skips late work")
		}
	}
	if d.chance(0.3) {
		f.quota, f.quotaResets = d.rate*d.spread(0.05, 1.5), d.chance(0.4)
		if f.quotaSpan = d.times(time.Second, 0.01, 5); f.quotaResets {
			f.quotaSpan = []time.Duration{time.Second, 10 * time.Second}[d.IntN(2)]
		}
		d.say("quota %.1f/s %s %v", f.quota, map[bool]string{false: "saved for", true: "reset each"}[f.quotaResets], f.quotaSpan)
	}
}

func (d *drawing) drawFaults() {
	f := &d.fault
	if d.chance(0.4) {
		f.share = math.Pow(d.Float64(), 2)
		d.say("%.0f%% of attempts fail", 100*f.share)
	}
	if d.chance(0.4) {
		f.sick, f.symptom = 0.95*d.Float64(), symptom(d.IntN(3))
		d.say("%.0f%% of calls %v", 100*f.sick, f.symptom)
	}
	if d.chance(0.2) {
		f.cached = d.spread(0.01, 0.9)
		d.say("%.0f%% cached", 100*f.cached)
	}
	d.length = max(leastLength, seconds(0, leastCalls/d.rate/(1-f.sick)).to).Round(10 * time.Second)
	if d.chance(0.4) {
		d.drawOutage()
	}
}

func (d *drawing) drawOutage() {
	f := &d.fault
	from, down := d.times(time.Second, 1, 10), d.times(time.Second, 0.05, 30)
	f.down, f.downWith = span{from, from + down}, symptom(d.IntN(2))
	d.say("all %v for %v", f.downWith, down)
	if d.chance(0.4) {
		f.downEvery = f.down.to + d.times(down, 0.5, 10)
		d.say("again each %v", f.downEvery)
	}
	d.length += down
}

// always is the span in which every call begins.
var always = span{0, math.MaxInt64}

func (d *drawing) try(t *testing.T, library peers.Library) score {
	return d.run(t, library, d.seed).score(always)
}

// A trial is how a random storm went with each of peers.Adaptive.
type trial struct {
	storm  *drawing
	scores []score
}

// gain is retrygen's success less that with no wrapper.
func (t trial) gain() float64 { return t.scores[0].success - t.scores[1].success }

// Random plays random storms, each judged from its first call. It prints how each library
// compares with no wrapper, and the storms that retrygen does worst in.
func Random(t *testing.T, out io.Writer) {
	var trials []trial
	for seed := range uint64(randomStorms) {
		r := trial{storm: drawStorm(firstSeed + seed)}
		for _, library := range peers.Adaptive {
			r.scores = append(r.scores, r.storm.try(t, library))
		}
		trials = append(trials, r)
	}

	summary := report.Table{{"", "Mean % succeed / attempts", "Storms over 3 points below no wrapper", "Worst, in points"}}
	for i, library := range peers.Adaptive {
		var mean score
		below, worst := 0, 0.0
		for _, r := range trials {
			mean.success += r.scores[i].success / randomStorms
			mean.attempts += r.scores[i].attempts / randomStorms
			gain := r.scores[i].success - r.scores[1].success
			worst = min(worst, gain)
			if gain < -tolerance {
				below++
			}
		}
		summary.Add(library.Name, mean.String(), fmt.Sprint(below), fmt.Sprintf("%.1f", worst))
	}
	summary.Print(out)

	slices.SortFunc(trials, func(a, b trial) int { return cmp.Compare(a.gain(), b.gain()) })
	worst := report.Table{{"The worst storms", "Seed", "retrygen", "No wrapper", "Plain loop"}}
	for _, r := range trials[:3] {
		worst.Add(r.storm.String(), fmt.Sprint(r.storm.seed), r.scores[0].String(), r.scores[1].String(), r.scores[2].String())
	}
	worst.Print(out)
}
