package guard

import (
	"testing"
	"time"
)

// limitTo starts a limit after a jam whose answers were quick before, and sets it to n.
func (g rig) limitTo(n float64) {
	g.feed(1, ms, refused, answer(ms))
	g.jam()
	g.limit, g.credit = n, 1e6
}

// serve runs n attempts one after another, while others are waiting.
func (g rig) serve(n int, gap time.Duration, results ...Result) {
	for i := range n {
		time.Sleep(gap)
		p, _ := g.try(timeout)
		g.used = g.now
		g.Release(p, results[i%len(results)])
	}
}

func TestRound(t *testing.T) {
	rule(t, "under a limit takes six attempts", func(g rig) {
		g.limitTo(2)
		g.serve(5, ms, answer(300*ms))
		g.want("the same", g.limit == 2)
		g.serve(1, ms, answer(300*ms))
		g.want("a lower limit", g.limit < 2)
	})
	rule(t, "or fewer, if they are quick", func(g rig) {
		g.limitTo(2)
		g.serve(2, ms, answer(ms))
		g.want("four times the limit", g.limit == 8)
	})
	rule(t, "of slow answers lowers a limit that nobody waits for", func(g rig) {
		g.limitTo(4)
		g.used--
		g.load(300*ms, 1800*ms, always(answer(290*ms)))
		g.want("a lower limit", g.limit < 4)
	})
	rule(t, "of slow answers soon ends a limit of one, although it costs few", func(g rig) {
		g.limitTo(1)
		g.due, g.credit = 0, 4
		g.serve(24, ms, answer(300*ms), timedOut)
		g.want("none", g.limit == 0)
	})
	rule(t, "with no answer halves the limit, also outside a jam", func(g rig) {
		g.limitTo(4)
		g.serve(6, ms, Result{Outcome: Failed, Failure: Throttled, Latency: 300 * ms, Limit: timeout})
		g.want("half", g.limit == 2)
	})
	rule(t, "halves it too if the only answers are a cache's", func(g rig) {
		g.limitTo(6)
		g.serve(6, ms, answer(ms), timedOut, timedOut)
		g.want("half", g.limit == 3)
	})
	rule(t, "of quick errors raises it", func(g rig) {
		g.limitTo(4)
		g.serve(4, ms, refused)
		g.want("a higher limit", g.limit > 4)
	})
	rule(t, "whose timeouts are among answers does not", func(g rig) {
		g.limitTo(6)
		g.serve(6, ms, answer(260*ms), timedOut, timedOut)
		g.want("more than half", g.limit > 4)
	})
	rule(t, "of quick answers does not, even before the jam is over", func(g rig) {
		g.limitTo(2)
		g.serve(2, ms, answer(ms))
		g.want("a higher limit", g.jammed() && g.limit > 2)
	})
	rule(t, "under a limit starts no pace", func(g rig) {
		g.limitTo(1000)
		g.peak = 100
		g.serve(900, 3*ms, answer(ms), throttled, throttled)
		g.want("none", g.pace == 0)
	})
	rule(t, "with no limit takes 40 attempts", func(g rig) {
		g.feed(1, ms, refused)
		g.feed(38, 100*ms, throttled, answer(ms))
		g.want("a round that is still open", g.round.done > 30)
	})
	rule(t, "with no throttle and no pace shows what there is to lose", func(g rig) {
		g.feed(1, ms, throttled)
		g.feed(300, 10*ms, answer(ms))
		g.want("100 answers a second", g.peak > 99 && g.peak < 101 && g.credit == 0)
	})
}

func TestLimitOnAQuickDependencyMayCostThreeQuartersOfItsAnswers(t *testing.T) {
	rule(t, "", func(g rig) {
		g.feed(1, ms, refused, answer(ms))
		g.jam()
		g.load(2*ms, 10*time.Second, queue(25*ms))
		g.want("a limit, at 40 answers a second of 100", g.status().Limit > 0)
	})
}
