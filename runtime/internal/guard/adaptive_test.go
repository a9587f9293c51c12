package guard

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const (
	ms      = time.Millisecond
	timeout = 500 * ms
)

var (
	refused   = Result{Outcome: Failed, Failure: Errored, Latency: 10 * ms, Limit: timeout}
	timedOut  = Result{Outcome: Failed, Latency: timeout, Limit: timeout, Failure: TimedOut, Expired: true}
	throttled = Result{Outcome: Failed, Latency: ms, Limit: timeout, Failure: Throttled}

	retry = Request{Limit: timeout, After: Errored}
)

func answer(latency time.Duration) Result { return Result{Latency: latency, Limit: timeout} }

// A rig is a default guard whose attempts a test makes up.
type rig struct {
	*testing.T
	*Adaptive
}

func rule(t *testing.T, name string, test func(rig)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { test(rig{t, new(Adaptive)}) })
	})
}

// feed reports the results n times over, one each gap, as first attempts that began before any restriction.
func (g rig) feed(n int, gap time.Duration, results ...Result) {
	for _, r := range slices.Repeat(results, n) {
		time.Sleep(gap)
		g.Release(Permit{}, r)
	}
}

func (g rig) status() (s Status) {
	g.describe(&s)
	return s
}

func (g rig) want(what string, ok bool) {
	g.Helper()
	if !ok {
		g.Errorf("want %s; got state %d, %+v", what, g.State(), g.status())
	}
}

// try asks for an attempt that will not wait.
func (g rig) try(limit time.Duration) (Permit, bool) {
	p, err := g.Acquire(g.Context(), Request{Limit: limit})
	return p, err == nil
}

// load tries an attempt each gap for so long, and ends each as serve says. It returns how many were admitted.
func (g rig) load(gap, length time.Duration, serve func() Result) (admitted int) {
	var running sync.WaitGroup
	for range length / gap {
		time.Sleep(gap)
		p, ok := g.try(timeout)
		if !ok {
			continue
		}
		admitted++
		r := serve()
		running.Go(func() {
			time.Sleep(r.Latency)
			g.Release(p, r)
		})
	}
	running.Wait()
	return admitted
}

func always(r Result) func() Result { return func() Result { return r } }

// queue is a server that spends d on each attempt in turn.
func queue(d time.Duration) func() Result {
	var free time.Time
	return func() Result {
		wait := max(time.Until(free), 0) + d
		free = time.Now().Add(wait)
		if wait > timeout {
			return timedOut
		}
		return answer(wait)
	}
}

// quota is a server that accepts so many attempts a second.
func quota(rate float64) func() Result {
	tokens, last := 0.0, time.Now()
	return func() Result {
		tokens, last = min(tokens+rate*time.Since(last).Seconds(), 5), time.Now()
		if tokens < 1 {
			return throttled
		}
		tokens--
		return answer(ms)
	}
}

func (g rig) fall() { g.feed(25, 100*ms, refused) }

// slowDown has answers go from half of the timeout to nearly all of it.
func (g rig) slowDown() {
	g.feed(1, ms, refused, answer(250*ms))
	g.feed(20, 10*ms, answer(430*ms))
}

func (g rig) jam() {
	g.feed(1, ms, refused, answer(250*ms))
	g.feed(150, 10*ms, answer(400*ms))
	g.feed(55, 10*ms, timedOut)
}

func TestIdle(t *testing.T) {
	rule(t, "quick answers are not counted", func(g rig) {
		g.feed(5, ms, answer(timeout/2))
		g.want("no latency", g.latency == 0)
		g.feed(1, ms, answer(timeout/2+1))
		g.want("a latency", g.latency > 0)
	})
	rule(t, "some 16 answers end the watch, and a minute after a timeout", func(g rig) {
		g.feed(1, ms, refused)
		g.feed(15, ms, answer(ms))
		g.want("watching", !idle(g.word.Load()))
		g.feed(3, ms, answer(ms))
		g.want("idle", idle(g.word.Load()))
		g.feed(1, ms, timedOut)
		g.feed(59, time.Second, answer(ms))
		g.want("watching", !idle(g.word.Load()))
		g.feed(2, time.Second, answer(ms))
		g.want("idle", idle(g.word.Load()))
	})
}

func TestIdleGuardTakesNoLock(t *testing.T) {
	g := new(Adaptive)
	g.mu.Lock()
	defer g.mu.Unlock()
	p, err := g.Acquire(t.Context(), Request{Limit: timeout})
	if err != nil {
		t.Fatal(err)
	}
	g.Release(p, answer(ms))
}

func TestThrottling(t *testing.T) {
	again := throttled
	again.After = Throttled
	singledOut := func(g rig, after Failure) bool { return g.withheld(after, ErrSingledOut) > 0 }
	rule(t, "that no retry gets past, while other calls do, ends the call", func(g rig) {
		timedOutAgain := timedOut
		timedOutAgain.After = TimedOut
		g.feed(50, 10*ms, answer(ms), throttled, again, timedOutAgain)
		g.want("an end after a throttle alone", singledOut(g, Throttled) && !singledOut(g, TimedOut))
	})
	rule(t, "that a retry has got past of late does not", func(g rig) {
		g.feed(50, 10*ms, answer(ms), throttled, again)
		g.feed(1, ms, Result{After: Throttled})
		g.feed(24, 10*ms, answer(ms), throttled, again)
		g.want("no end", !singledOut(g, Throttled))
	})
	rule(t, "that nothing gets past does not", func(g rig) {
		g.feed(100, ms, throttled, again)
		g.want("a wait", !singledOut(g, Throttled))
	})
	rule(t, "keeps the guard watching", func(g rig) {
		g.feed(1, ms, throttled)
		g.feed(59, time.Second, answer(ms))
		g.want("watching", !idle(g.word.Load()))
	})
}

func TestOutage(t *testing.T) {
	rule(t, "takes 20 failures", func(g rig) {
		g.feed(19, time.Second, refused, Result{Outcome: Ignored})
		g.want("closed", g.State() == Closed)
		g.feed(1, time.Second, refused)
		g.want("open", g.State() == Open)
	})
	rule(t, "takes 2 s", func(g rig) {
		g.feed(200, 10*ms, refused)
		g.want("closed", g.State() == Closed)
		g.feed(2, 10*ms, refused)
		g.want("open", g.State() == Open)
	})
	rule(t, "takes five times the usual run", func(g rig) {
		g.feed(10, time.Second, refused)
		g.feed(1, time.Second, answer(ms))
		g.feed(49, time.Second, refused)
		g.want("closed", g.State() == Closed)
		g.feed(1, time.Second, refused)
		g.want("open", g.State() == Open)
	})
	rule(t, "is not made of failures a minute apart", func(g rig) {
		g.feed(30, 61*time.Second, refused)
		g.want("closed", g.State() == Closed)
	})
	rule(t, "begins at once with hinted throttles", func(g rig) {
		hinted := throttled
		hinted.Hint = time.Second
		g.feed(20, ms, hinted, throttled)
		g.feed(19, ms, hinted)
		g.want("closed", g.State() == Closed)
		g.feed(1, ms, hinted)
		g.want("open", g.State() == Open)
	})
	rule(t, "begins at once for a patient call", func(g rig) {
		g.feed(20, ms, refused)
		_, err := g.Acquire(g.Context(), Request{Patient: true})
		g.want("a refusal", errors.Is(err, ErrBreakerOpen))
	})
	rule(t, "probes slow from ten a second to one", func(g rig) {
		g.feed(21, 100*ms, refused)
		g.want("a probe within 100 ms", g.status().OpenFor > 0 && g.status().OpenFor <= 100*ms)
		n := g.load(ms, time.Second, always(refused))
		g.want("about 8 probes", n >= 7 && n <= 10)
		g.load(10*ms, 20*time.Second, always(refused))
		g.want("10 probes", g.load(10*ms, 10*time.Second, always(refused)) == 10)
	})
	rule(t, "probes are more where answers are rare", func(g rig) {
		g.feed(12, 100*ms, refused)
		g.feed(1, ms, answer(ms))
		g.load(10*ms, 30*time.Second, always(refused))
		g.want("40 probes", g.load(10*ms, 10*time.Second, always(refused)) == 40)
	})
	rule(t, "holds nobody once its failures are stale", func(g rig) {
		g.fall()
		time.Sleep(time.Second)
		g.want("all admitted", g.load(1, 50, always(answer(ms))) == 50)
	})
	rule(t, "ends with an answer", func(g rig) {
		g.fall()
		g.feed(1, ms, answer(400*ms))
		g.want("no restriction", g.State() == Closed && g.status() == Status{})
	})
	rule(t, "ends in a limit if it was a queue", func(g rig) {
		g.feed(25, 100*ms, timedOut)
		g.feed(1, ms, answer(400*ms))
		g.want("a limit", g.State() == Closed && g.status().Limit > 0)
	})
	rule(t, "exempts callers with more time than the latest had", func(g rig) {
		g.feed(25, 100*ms, timedOut)
		g.try(timeout)
		_, same := g.try(timeout + timeout/10)
		_, longer := g.try(2 * timeout)
		g.want("only the patient caller", !same && longer)
		g.feed(8, ms, Result{Outcome: Failed, Latency: ms, Limit: ms, Failure: TimedOut, Expired: true})
		_, same = g.try(timeout)
		g.want("the first kind too", same)
	})
}

func TestLimit(t *testing.T) {
	rule(t, "follows slow answers and then timeouts", func(g rig) {
		g.jam()
		g.want("a quarter of the work in hand", g.status().Limit == 13)
	})
	rule(t, "does not follow answers that only just make it, and spares a caller with more time", func(g rig) {
		g.feed(1, ms, timedOut, answer(260*ms))
		g.feed(200, 10*ms, answer(490*ms))
		g.want("none", g.status().Limit == 0)
		g.feed(55, 10*ms, timedOut)
		for range g.status().Limit {
			g.try(timeout)
		}
		_, same := g.try(timeout)
		_, longer := g.try(2 * timeout)
		g.want("only the patient caller", !same && longer)
		g.want("the time that attempts took with no limit", g.took == timeout)
	})
	rule(t, "does not follow quick answers", func(g rig) {
		g.feed(1, ms, refused)
		g.feed(10, 10*ms, answer(10*ms))
		g.feed(100, 10*ms, timedOut)
		g.want("none", g.status().Limit == 0)
	})
	rule(t, "does not follow answers that have always been slow", func(g rig) {
		g.feed(150, 10*ms, answer(400*ms))
		g.feed(100, 10*ms, timedOut)
		g.want("none", g.status().Limit == 0)
	})
	rule(t, "does not follow timeouts that last less than one", func(g rig) {
		g.slowDown()
		g.feed(100, 4*ms, Result{Outcome: Failed, Failure: TimedOut, Latency: 900 * ms, Limit: 900 * ms})
		g.want("none", g.status().Limit == 0)
	})
	rule(t, "or less than a quarter of a second", func(g rig) {
		g.slowDown()
		hurried := Result{Outcome: Failed, Failure: TimedOut, Latency: 10 * ms, Limit: 10 * ms}
		g.feed(240, ms, hurried)
		g.want("none", g.status().Limit == 0)
		g.feed(20, ms, hurried)
		g.want("a limit", g.status().Limit > 0)
	})
	rule(t, "does not follow timeouts among errors", func(g rig) {
		g.slowDown()
		g.feed(50, 10*ms, timedOut, refused)
		g.want("none", g.status().Limit == 0)
	})
	rule(t, "goes by the best of the last rounds", func(g rig) {
		g.slowDown()
		g.feed(1000, ms, answer(430*ms))
		g.feed(50, 40*ms, answer(430*ms))
		g.feed(55, 10*ms, timedOut)
		g.want("more than 25 answers a second need", g.status().Limit > 40)
	})
	rule(t, "follows timeouts among a few cache hits, but not among many", func(g rig) {
		g.slowDown()
		g.feed(50, 10*ms, timedOut, answer(ms))
		g.want("none", g.status().Limit == 0)
		g.feed(150, 10*ms, answer(400*ms))
		g.feed(12, 10*ms, timedOut, timedOut, timedOut, timedOut, answer(ms))
		g.want("a limit", g.status().Limit > 0)
	})
	rule(t, "does not take a cache's answers during a jam for the dependency's latency", func(g rig) {
		g.jam()
		g.feed(15, 10*ms, timedOut, timedOut, timedOut, answer(ms))
		g.want("the latency as it was", g.best > 200*ms)
		g.feed(3, ms, answer(100*ms))
		g.want("a lower one", g.latency < 350*ms)
	})
	rule(t, "keeps a queue short and the server busy", func(g rig) {
		serve := queue(5 * ms)
		g.load(2*ms, 10*time.Second, serve)
		n := g.load(2*ms, 5*time.Second, serve)
		g.want("200 attempts a second", n > 950 && n < 1050)
		g.want("about 100 ms of queue", g.status().Limit > 12 && g.status().Limit < 35)
	})
	rule(t, "grows when answers are quick, and ends when nobody waits", func(g rig) {
		g.load(2*ms, 10*time.Second, queue(25*ms))
		g.load(2*ms, time.Second, always(answer(50*ms)))
		g.want("all admitted", g.load(2*ms, time.Second, always(answer(50*ms))) == 500)
		g.want("still a limit", g.status().Limit > 0)
		g.load(2*ms, 5*time.Second, always(answer(50*ms)))
		g.want("none", g.status().Limit == 0)
	})
	rule(t, "ends when it costs answers, and the next is put off", func(g rig) {
		g.feed(1, ms, refused)
		g.feed(5, ms, answer(ms))
		g.jam()
		g.load(10*ms, 4*time.Second, always(answer(400*ms)))
		g.want("none", g.status().Limit == 0)
		g.feed(10, ms, answer(ms))
		g.jam()
		g.want("none so soon", g.jammed() && g.status().Limit == 0)
		g.feed(300, 100*ms, answer(250*ms))
		g.jam()
		g.want("another", g.status().Limit > 0)
	})
	rule(t, "ends when it costs the cache's answers", func(g rig) {
		g.slowDown()
		g.feed(30, 5*ms, timedOut, timedOut, timedOut, answer(ms))
		g.want("a limit", g.status().Limit > 0)
		g.load(5*ms, 7*time.Second, always(timedOut))
		g.want("none", g.status().Limit == 0)
	})
	rule(t, "gives way to an outage of errors", func(g rig) {
		g.jam()
		g.load(10*ms, 3*time.Second, always(refused))
		g.want("open", g.State() == Open && g.status().Limit == 0)
	})
	rule(t, "is not held by attempts that never end", func(g rig) {
		g.jam()
		admitted := 0
		for range 90 {
			time.Sleep(100 * ms)
			if _, ok := g.try(timeout); ok {
				admitted++
			}
		}
		g.want("more than the limit", admitted > 13)
	})
}

func TestPace(t *testing.T) {
	rule(t, "is 1.5 times a quota, and ends with it", func(g rig) {
		serve := quota(100)
		g.load(ms, 10*time.Second, serve)
		n := g.load(ms, time.Second, serve)
		g.want("150 a second", n > 140 && n < 160)
		g.load(ms, 6*time.Second, always(answer(ms)))
		g.want("all admitted", g.load(ms, time.Second, always(answer(ms))) == 1000)
	})
	rule(t, "needs about half to be throttled", func(g rig) {
		g.load(ms, 5*time.Second, quota(600))
		g.want("none", g.status().Pace == 0)
	})
	rule(t, "needs a round like the best of late", func(g rig) {
		for _, n := range []int{100, 50, 50, 100} {
			g.feed(n, time.Second/time.Duration(3*n)+1, answer(ms), throttled, throttled)
			g.want("none", g.status().Pace == 0)
		}
	})
	rule(t, "needs 20 answers a second", func(g rig) {
		g.load(10*ms, 5*time.Second, quota(15))
		g.want("none", g.status().Pace == 0)
	})
	rule(t, "ends when it costs answers, and is tried less and less", func(g rig) {
		n := 0
		oneTenant := func() Result {
			n++
			return []Result{answer(ms), throttled, throttled}[n%3]
		}
		g.want("one short trial", g.load(5*ms, 20*time.Second, oneTenant) > 3700)
		g.load(5*ms, 20*time.Second, oneTenant)
		g.want("none for two minutes", g.load(5*ms, 100*time.Second, oneTenant) == 20_000)
	})
}

// withheld asks for many retries after the given failure, and returns the share that get the given answer.
func (g rig) withheld(after Failure, answer error) (part float64) {
	const asked = 4096
	for range asked {
		g.try(timeout)
		part += share(errors.Is(g.withhold(Request{After: after}), answer)) / asked
	}
	return part
}

// withholding asks for a retry that a first attempt has just overtaken.
func (g rig) withholding() bool {
	g.try(timeout)
	return g.withhold(retry) != nil
}

func TestRetries(t *testing.T) {
	rule(t, "go after errors, and after a few timeouts", func(g rig) {
		g.feed(20, 10*ms, refused, timedOut, answer(ms))
		g.want("a retry", !g.withholding())
	})
	rule(t, "are withheld once every answer is slower than usual", func(g rig) {
		g.feed(10, 10*ms, refused, answer(10*ms))
		g.feed(10, 10*ms, refused, answer(100*ms), answer(10*ms))
		g.want("a retry", !g.withholding())
		g.feed(5, 10*ms, answer(100*ms))
		g.want("none", g.withholding())
		g.feed(400, time.Second/2, refused, answer(100*ms))
		g.want("a retry, when that has become usual", !g.withholding())
	})
	rule(t, "go if answers slow down by a few milliseconds", func(g rig) {
		g.feed(10, 10*ms, refused, answer(ms))
		g.feed(20, 10*ms, refused, answer(11*ms))
		g.want("a retry", !g.withholding())
	})
	rule(t, "go behind a pool's own queue", func(g rig) {
		g.feed(1, ms, refused)
		for n := range time.Duration(100) {
			g.feed(1, ms/2, answer(n*ms+ms), refused)
		}
		g.want("a retry", !g.withholding())
	})
	rule(t, "are withheld if attempts use most of their time, and some all of it", func(g rig) {
		g.feed(20, 10*ms, refused, answer(450*ms), answer(450*ms), answer(450*ms))
		g.want("a retry", !g.withholding())
		g.feed(1, 10*ms, timedOut, answer(450*ms))
		g.want("none", g.withholding())
	})
	rule(t, "are withheld if their kind keeps failing at a strained dependency", func(g rig) {
		again := throttled
		again.After = Throttled
		g.feed(24, 10*ms, answer(ms), throttled, again)
		g.want("a retry so far", g.withhold(Request{After: Throttled}) == nil)
		g.feed(1, 10*ms, answer(ms), throttled, again)
		n := g.withheld(Throttled, ErrSingledOut)
		g.want("all but a few withheld after a throttle", n > 0.95 && n < 1)
		g.want("one after an error", !g.withholding())
	})
	rule(t, "go, however they fail, if few first attempts do", func(g rig) {
		again := throttled
		again.After = Throttled
		g.feed(50, 10*ms, throttled, again)
		g.feed(40, 10*ms, answer(ms))
		g.want("a retry", g.withheld(Throttled, nil) == 1)
	})
	rule(t, "even if they make up many of the attempts, as in a pool at its quota", func(g rig) {
		again := throttled
		again.After = Throttled
		g.feed(50, 10*ms, answer(ms), answer(ms), answer(ms), answer(ms), throttled, again, again)
		g.want("a retry", g.withheld(Throttled, nil) == 1)
	})
	rule(t, "or if nothing is throttled or times out", func(g rig) {
		again := refused
		again.After = Errored
		g.feed(50, 10*ms, answer(ms), refused, again)
		g.want("a retry", !g.withholding())
	})
	rule(t, "are withheld after many timeouts, unless nothing else is coming", func(g rig) {
		g.feed(20, 10*ms, refused, answer(ms))
		g.feed(3, ms, timedOut)
		g.want("a retry", !g.withholding())
		g.feed(50, ms, timedOut)
		g.want("none", g.withholding())
		for range 4 {
			g.want("none while first attempts are recent", g.withhold(retry) != nil)
		}
		time.Sleep(timeout)
		g.want("a retry", g.withhold(retry) == nil)
	})
	rule(t, "wait in line in an outage, although answers had slowed down", func(g rig) {
		g.feed(10, 10*ms, refused, answer(10*ms))
		g.feed(5, 10*ms, answer(100*ms))
		g.fall()
		g.want("a retry", g.State() == Open && !g.withholding())
	})
}

// join puts n attempts in line, in order. Its result waits for all, and returns the admitted ones in order.
func (g rig) join(n int, r Request) func() []int {
	var waiting sync.WaitGroup
	order := make(chan int, n)
	for i := range n {
		waiting.Go(func() {
			if _, err := g.Acquire(context.Background(), r); err == nil {
				order <- i
			}
		})
		synctest.Wait()
	}
	return func() (admitted []int) {
		waiting.Wait()
		close(order)
		for i := range order {
			admitted = append(admitted, i)
		}
		return admitted
	}
}

// waited returns how long an attempt waits before it is refused.
func (g rig) waited(r Request) time.Duration {
	began := time.Now()
	g.want("a refusal", g.join(1, r)() == nil)
	return time.Since(began)
}

func TestLine(t *testing.T) {
	long := Request{Queue: time.Hour, Backoffs: time.Minute, Attempts: 3}
	rule(t, "is released by the first answer", func(g rig) {
		g.feed(21, 100*ms, refused)
		admitted, began := g.join(50, long), time.Now()
		g.feed(1, ms, answer(ms))
		g.want("all, at once", len(admitted()) == 50 && time.Since(began) == ms)
	})
	rule(t, "holds 1,000, and lets the oldest go", func(g rig) {
		g.feed(21, 100*ms, refused)
		admitted := g.join(1005, long)
		g.want("1,000 waiting", g.status().Waiting == 1000)
		g.feed(1, ms, answer(ms))
		g.want("the newest", slices.Min(admitted()) == 5)
	})
	rule(t, "serves in order until an attempt gives up", func(g rig) {
		g.feed(21, 100*ms, refused)
		g.want("the oldest first", g.join(2, long)()[0] == 0)
		g.feed(1, ms, refused)
		g.try(0)
		admitted := g.join(2, long)
		g.waited(Request{Queue: ms, Attempts: 1})
		g.want("the newest first", admitted()[0] == 1)
	})
	rule(t, "in an outage holds for a failed attempt and the backoffs", func(g rig) {
		g.load(10*ms, 30*time.Second, always(refused))
		g.Open(time.Second)
		g.want("110 ms", g.waited(Request{Queue: time.Hour, Attempts: 3, Backoffs: 100 * ms}).Round(ms) == 110*ms)
		g.want("no more than it may", g.waited(Request{Queue: 50 * ms, Attempts: 3, Backoffs: 100 * ms}) == 50*ms)
		g.feed(1, 0, Result{Outcome: Failed, Failure: Errored, Latency: 10 * ms, Hint: 100 * ms})
		g.want("a hint too", g.waited(Request{Queue: time.Hour, Attempts: 2, MaxHint: time.Second}).Round(ms) == 130*ms)
	})
	rule(t, "refuses no sooner than the attempt would have failed", func(g rig) {
		g.feed(60, 100*ms, timedOut)
		g.Open(time.Second)
		g.want("just inside its deadline", g.waited(Request{Queue: 160 * ms, Limit: 320 * ms}) == 310*ms)
		g.want("but at once if it may not wait", g.waited(Request{Limit: 320 * ms}) == 0)
	})
	rule(t, "under a limit holds for all the attempts", func(g rig) {
		g.jam()
		for range g.status().Limit {
			g.try(timeout)
		}
		g.want("1.6 s", g.waited(Request{Queue: time.Hour, Attempts: 3, Limit: timeout, Backoffs: 100 * ms}) == 1600*ms)
	})
}

func TestEdges(t *testing.T) {
	rule(t, "a restriction keeps the guard watching", func(g rig) {
		g.load(ms, 5*time.Second, quota(100))
		g.feed(200, 0, answer(ms))
		g.want("watching", g.status().Pace > 0 && !idle(g.word.Load()))
	})
	rule(t, "a pace is reported as shedding, and not as an outage", func(g rig) {
		g.load(ms, 5*time.Second, quota(100))
		g.try(timeout)
		g.want("shedding", g.word.Load()&shedding != 0 && g.status().OpenFor == 0)
	})
	rule(t, "a newcomer does not take the turn of a line whose timer is late", func(g rig) {
		g.fall()
		g.try(0)
		admitted := g.join(1, Request{Queue: time.Hour, Backoffs: time.Minute})
		g.next = 0
		_, ok := g.try(timeout)
		g.want("the one that waited", !ok && len(admitted()) == 1)
	})
	rule(t, "a refusal with no wait takes no time, and leaves no timer", func(g rig) {
		g.fall()
		g.try(0)
		p, ok := g.try(timeout)
		g.want("a plain refusal", !ok && !p.Waited && g.timer == nil)
		g.waited(Request{Queue: ms})
		g.want("no timer", g.timer == nil)
	})
	rule(t, "an attempt that outlasts the limit is still counted out", func(g rig) {
		g.jam()
		p, _ := g.try(timeout)
		g.feed(200, time.Second, answer(ms))
		g.Release(p, answer(ms))
		g.want("none in flight", idle(g.word.Load()) && g.status().InFlight == 0)
	})
	rule(t, "the first answer that is timed is the usual one", func(g rig) {
		g.feed(1, time.Second, refused, answer(0))
		g.feed(9, ms, answer(100*ms))
		g.want("a retry", !g.withholding())
	})
	rule(t, "an answer that was not timed leaves the latency", func(g rig) {
		g.feed(1, ms, refused, answer(100*ms), answer(0))
		g.want("100 ms", g.latency == 100*ms)
	})
	rule(t, "a lower latency is usual at once", func(g rig) {
		g.feed(1, ms, refused, answer(100*ms))
		g.feed(50, time.Second, refused, answer(10*ms))
		g.feed(10, ms, answer(100*ms))
		g.want("no retry", g.withholding())
	})
	rule(t, "a few timeouts count for less after many answers", func(g rig) {
		g.feed(40, ms, refused, answer(ms))
		g.feed(6, ms, timedOut)
		g.want("a retry", !g.withholding())
	})
	rule(t, "a fleet's outage holds every caller, with no failure of its own", func(g rig) {
		g.Open(time.Second)
		_, ok := g.try(time.Hour)
		g.want("a refusal", !ok)
	})
	rule(t, "a call that is to start again is not held", func(g rig) {
		g.feed(60, 100*ms, Result{Outcome: Failed, Failure: Errored, Latency: time.Minute})
		g.Open(time.Second)
		g.next += time.Hour
		replaced := &Set{Method: new(Method)}
		replaced.Own = replaced
		g.want("a second", g.waited(Request{Queue: 5 * time.Second, Limit: 10 * time.Second, set: replaced}) == time.Second)
	})
	rule(t, "a limit lasts while its line moves", func(g rig) {
		g.limitTo(1)
		p, _ := g.try(timeout)
		admitted := g.join(1, Request{Queue: time.Hour, Backoffs: time.Minute, Limit: timeout})
		time.Sleep(4 * time.Second)
		g.Release(p, Unsent)
		time.Sleep(4 * time.Second)
		g.want("a limit", len(admitted()) == 1 && g.status().Limit == 1)
	})
	rule(t, "an attempt that began in the same instant as a round's end is of the old round", func(g rig) {
		g.limitTo(4)
		p, _ := g.try(timeout)
		g.serve(3, 0, answer(ms))
		g.limit = 3
		g.serve(1, 0, answer(ms))
		g.Release(p, answer(ms))
		g.want("an empty round", g.round.done == 0)
	})
	rule(t, "a patient call starts no outage early, and restarts none", func(g rig) {
		g.feed(19, ms, refused)
		_, err := g.Acquire(g.Context(), Request{Patient: true})
		g.want("an attempt", err == nil)
		g.fall()
		g.feed(1, 200*ms, refused)
		_, err = g.Acquire(g.Context(), Request{Patient: true})
		g.want("a probe", err == nil)
	})
	rule(t, "a quick answer ends an outage of timeouts with no limit", func(g rig) {
		g.feed(25, 100*ms, timedOut)
		g.feed(1, ms, answer(ms))
		g.want("no restriction", g.status() == Status{})
	})
	rule(t, "so does a slow one, if answers have always been slow", func(g rig) {
		g.feed(1, ms, answer(400*ms))
		g.feed(100, 0, timedOut)
		g.feed(1, 0, answer(400*ms))
		g.feed(600, 4*ms, refused)
		g.feed(1, 0, timedOut)
		g.feed(1, ms, answer(400*ms))
		g.want("no restriction", g.status() == Status{})
	})
	rule(t, "a hint that is no throttle starts no outage", func(g rig) {
		g.feed(30, ms, Result{Outcome: Failed, Failure: Errored, Hint: time.Second})
		g.want("closed", g.State() == Closed)
	})
	rule(t, "a hint that is too long is not waited for", func(g rig) {
		g.fall()
		g.feed(1, 0, Result{Outcome: Failed, Failure: Errored, Hint: time.Hour})
		g.Open(time.Second)
		g.want("no wait for it", g.waited(Request{Queue: time.Hour, Attempts: 2, MaxHint: time.Second}) <= 10*ms)
	})
	rule(t, "a limit halves while nothing is answered", func(g rig) {
		g.jam()
		g.load(10*ms, 8*time.Second, always(timedOut))
		g.want("1", g.status().Limit == 1)
	})
	rule(t, "a limit changes only after a whole round", func(g rig) {
		g.jam()
		g.load(ms, 12*ms, always(timedOut))
		g.want("the same", g.status().Limit == 13)
	})
	rule(t, "a slow answer ends a run of timeouts", func(g rig) {
		g.slowDown()
		g.feed(4, 50*ms, timedOut, timedOut, timedOut, timedOut, timedOut, timedOut, timedOut, timedOut, answer(400*ms))
		g.want("no limit", g.status().Limit == 0)
	})
	rule(t, "long runs of failures keep the guard watching", func(g rig) {
		g.feed(19, ms, refused)
		g.feed(20, ms, answer(ms))
		g.want("watching", !idle(g.word.Load()))
	})
	rule(t, "a lone retry does not take the absence of others for room", func(g rig) {
		g.feed(10, ms, timedOut)
		g.want("none", g.withholding())
		time.Sleep(time.Second)
		g.want("none", g.withhold(retry) != nil)
	})
}
