package retrycontrol_test

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrycontrol"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

const trips = "breaker failures=1 cooldown=1h"

func TestALineMakesOneGuardForEachWrapper(t *testing.T) {
	c := retrycontrol.New()
	early, bystander := newService(c, "shop.Payments"), newService(c, "shop.Payments")
	set(t, c, trips+"\n"+trips+" methods=Send")
	for _, s := range []service{early, newService(c, "shop.Payments")} {
		equal(t, s.attempts(t, "Get"), 1)
		is(t, s.refusal(t, "List"), retry.ErrBreakerOpen)
		is(t, s.refusal(t, "Send"), nil)
	}
	is(t, bystander.refusal(t, "Get"), nil)
}

func TestGuardsKeepTheirStateUnlessTheirSettingsChange(t *testing.T) {
	for _, c := range []struct {
		texts []string // Get's breaker opens under the first
		open  string   // after the last
	}{
		{[]string{trips, "# a note\ntimeout 1s; bulkhead 5\n" + trips}, "Get List"},
		{[]string{trips, "BREAKER probes=1 cooldown=60m failures=1"}, "Get List"},
		{[]string{trips, "breaker failures=2 cooldown=1h"}, ""},
		{[]string{trips, "", trips}, ""},
		{[]string{trips, trips + "; breaker open methods=*", trips}, "Get List"},
		{[]string{trips, trips + " methods=Get;" + trips}, "List"},
		{[]string{trips + " methods=Get", trips + " methods=Get,List"}, ""},
		{[]string{trips + " methods=Get", trips + ";" + trips + " methods=Get"}, "Get"},
	} {
		for _, args := range [][]retry.Arg{nil, {retrywrap.Partition("eu")}} {
			control := retrycontrol.New()
			s := newService(control, "shop.Payments")
			set(t, control, c.texts[0])
			is(t, s.refusal(t, "List", args...), nil)
			_, _ = s.call(t.Context(), "Get", errDown, args...)
			for _, text := range c.texts[1:] {
				set(t, control, text)
			}
			if got := openOf(t, s, args...); got != c.open {
				t.Errorf("%q with %d arguments: %q are open, want %q", c.texts, len(args), got, c.open)
			}
		}
	}
}

func openOf(t *testing.T, s service, args ...retry.Arg) string {
	get, list := s.refusal(t, "Get", args...) != nil, s.refusal(t, "List", args...) != nil
	return map[[2]bool]string{{true, true}: "Get List", {true, false}: "Get", {false, true}: "List"}[[2]bool{get, list}]
}

func TestTheSourcesGuardKeepsItsState(t *testing.T) {
	c := retrycontrol.New()
	b := retry.NewBreaker(retry.BreakerConfig{Failures: 1, Cooldown: time.Hour})
	s := newService(c, "shop.Payments", retry.Policy{Name: "Get", Breaker: b}, retry.Policy{Name: "List", Breaker: b})
	s.attempts(t, "Get")
	for _, step := range [][2]string{
		{"timeout 1s", "Get List"}, {trips, "Get List"}, {trips + " methods=Get", "List"}, {"breaker off", ""}, {"", "Get List"},
	} {
		set(t, c, step[0])
		equal(t, openOf(t, s), step[1])
	}
}

func TestTheDefaultGuardAndBudgetKeepTheirState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := retrycontrol.New()
		s := newService(c, "shop.Payments")
		defer runtime.KeepAlive(s)
		for find(t, c, "shop.Payments.Get").Guards.OpenFor == 0 {
			time.Sleep(time.Millisecond)
			s.attempts(t, "Get")
		}
		before := find(t, c, "shop.Payments.Get").Guards
		set(t, c, "timeout 1s; bulkhead 5")
		equal(t, find(t, c, "shop.Payments.Get").Guards.OpenFor > 0, true)
		equal(t, find(t, c, "shop.Payments.Get").Guards.Tokens, before.Tokens)
		equal(t, before.Tokens < before.MaxTokens, true)
	})
}

func TestLiveLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := retrycontrol.New()
		s := newService(c, "shop.Payments")
		set(t, c, "rate-limit 1/m wait=0s")
		is(t, s.refusal(t, "Get"), nil)
		set(t, c, "rate-limit 1/m burst=1 wait=0s; timeout 1s")
		is(t, s.refusal(t, "Send"), retry.ErrRateLimited)

		set(t, c, "bulkhead 1")
		is(t, retry.Do(t.Context(), s["Get"], func(context.Context) error {
			set(t, c, "bulkhead 1; max-attempts 2")
			is(t, s.refusal(t, "Send"), retry.ErrBulkheadFull)
			return nil
		}), nil)

		set(t, c, "budget burst=1; backoff fixed 0s")
		equal(t, s.attempts(t, "Get"), 2)
		equal(t, s.attempts(t, "List"), 1)

		set(t, c, "breaker open methods=Get")
		err := s.refusal(t, "Get", retrywrap.Partition("eu"))
		is(t, err, retry.ErrBreakerOpen)
		equal(t, retry.MaybeApplied(err), false)
	})
}

func TestChangesUnderLoadLoseNoPermit(t *testing.T) {
	const slots = 3
	c := retrycontrol.New()
	bulkhead := retry.NewBulkhead(slots, time.Millisecond)
	s := newService(c, "shop.Payments",
		retry.Policy{Name: "Get", Safety: retry.Idempotent, Backoff: retry.Fixed{}, Bulkhead: bulkhead},
		retry.Policy{Name: "List", Safety: retry.Idempotent, Backoff: retry.Fixed{}, Bulkhead: bulkhead})
	kept := fmt.Sprintf("bulkhead %d methods=List\n", slots)
	texts := []string{"max-attempts 1", "bulkhead 2; timeout 1s", "bulkhead off; budget burst=5", "breaker open", "rate-limit 100000/s; breaker failures=9", ""}

	var callers, others sync.WaitGroup
	const each = 500
	for caller := range 8 {
		callers.Go(func() {
			for i := range each {
				var args []retry.Arg
				if caller%4 > 1 {
					args = append(args, retrywrap.Partition(i%3))
				}
				_ = retry.Do(t.Context(), s[[]string{"Get", "List"}[caller%2]], func(ctx context.Context) error {
					if runtime.Gosched(); i%3 == 0 && retry.Attempt(ctx) == 1 {
						return errDown
					}
					return nil
				}, args...)
			}
		})
	}
	ctx, stop := context.WithCancel(t.Context())
	for _, work := range []func(int){
		func(i int) { is(t, c.Set(kept+texts[i%len(texts)]), nil) },
		func(int) { c.Snapshot() },
		func(i int) {
			if i < 20 {
				newService(c, "shop.Stock")
			}
		},
	} {
		others.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				work(i)
				runtime.Gosched()
			}
		})
	}
	callers.Wait()
	stop()
	others.Wait()

	set(t, c, kept)
	for name, m := range s {
		equal(t, find(t, c, "shop.Payments."+name).Total.Calls, 4*each)
		equal(t, depth(t.Context(), m), slots)
		equal(t, depth(t.Context(), m, retrywrap.Partition(1)), slots)
	}
}

// depth returns how many calls of m can be in flight at once.
func depth(ctx context.Context, m *retry.Method, args ...retry.Arg) (n int) {
	_ = retry.Do(ctx, m, func(context.Context) error { n = 1 + depth(ctx, m, args...); return nil }, args...)
	return n
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestNothingPilesUp(t *testing.T) {
	c := retrycontrol.New()
	set(t, c, trips)
	kept := newService(c, "shop.Payments")["Get"] // one method keeps its wrapper listed
	for name, step := range map[string]func(int){
		"discarded wrappers": func(int) { newService(c, "shop.Stock", retry.Policy{Name: "Get"}).attempts(t, "Get") },
		"replaced guards": func(i int) {
			set(t, c, fmt.Sprintf("breaker failures=%d; bulkhead %[1]d; budget burst=%[1]d; rate-limit %[1]d/s", i+1))
			_ = retry.Do(t.Context(), kept, succeed, retrywrap.Partition("eu"))
		},
	} {
		before := liveHeap()
		for i := range 5000 {
			if step(i); i%200 == 0 {
				runtime.GC()
			}
		}
		if grown := liveHeap() - before; grown > 100<<10 {
			t.Errorf("%s: the heap has grown by %d bytes", name, grown)
		}
	}
	equal(t, len(c.Snapshot().Methods), 3)
	runtime.KeepAlive(kept)
}
