package storm

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/retrygen/retrygen/examples/bench/peers"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds to play each storm with")

func TestDefaultsReachEveryTarget(t *testing.T) {
	for _, r := range slices.Concat(rows, overloadRows) {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			worst := score{success: 100}
			for seed := range *seeds {
				h := r.storm.run(t, peers.Retrygen, seed+1)
				if median := h.median(r.judged); r.storm.fault == fifo && median > 300*time.Millisecond {
					t.Errorf("the median success takes %v", median)
				}
				s := h.score(r.judged)
				worst = score{min(worst.success, s.success), max(worst.attempts, s.attempts)}
			}
			t.Logf("at worst %.3f%% succeed, with %.4f attempts per call", worst.success, worst.attempts)
			if !worst.reaches(r.target) {
				t.Errorf("got %v, want %v or better", worst, r.target)
			}
		})
	}
}

// The control: without it, a stall that harmed nobody would pass the test above.
func TestUnguardedRetriesKeepAStalledServerDown(t *testing.T) {
	t.Parallel()
	if s := stallAt(100).run(t, peers.Cenkalti, 1).score(seconds(60, 90)); s != (score{0, 3}) {
		t.Errorf("got %v, want every call to fail 3 times", s)
	}
}

// The sample is of the quieter storms, which are quick. The benchmark's random part plays more.
func TestRandomStormsGoNoWorseThanWithNoWrapper(t *testing.T) {
	for seed := uint64(1); seed <= 40; seed++ {
		d := drawStorm(seed)
		if d.rate*d.length.Seconds() > 15_000 {
			continue
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			wrapped, bare := d.try(t, peers.Retrygen), d.try(t, peers.Bare)
			if wrapped.success < bare.success-tolerance {
				t.Errorf("%v: %v, and with no wrapper %v", d, wrapped, bare)
			}
		})
	}
}
