package retryredis_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrycontrol"
)

func TestABurstIsOneForTheFleet(t *testing.T) {
	s := startRedis(t)
	var callers sync.WaitGroup
	var total atomic.Int64
	for range 4 {
		m := method(retry.Policy{RateLimit: hourly(25)}, share(s.client()))
		for range 5 {
			callers.Go(func() { total.Add(int64(admitted(m, 10))) })
		}
	}
	if callers.Wait(); total.Load() != 25 {
		t.Errorf("admitted %d calls, want 25", total.Load())
	}
}

func TestRefusalsMakeNoRoundTrips(t *testing.T) {
	rdb := startRedis(t).client()
	n := countTrips(rdb)
	if got := admitted(method(retry.Policy{RateLimit: hourly(1)}, share(rdb)), 1000); got != 1 || n.Load() != 1 {
		t.Errorf("admitted %d calls in %d round trips, want 1 in 1", got, n.Load())
	}
}

func TestAWaitThatCannotFitIsRefusedAndBooksNothing(t *testing.T) {
	s := startRedis(t)
	limited := func(deadline time.Duration) *retry.Method {
		limit := retry.NewRateLimit(retry.RateLimitConfig{Count: 1, Per: time.Hour})
		return method(retry.Policy{RateLimit: limit, Deadline: deadline}, share(s.client()))
	}
	expect(t, limited(0), nil, 1, nil)
	expect(t, limited(time.Minute), nil, 0, retry.ErrRateLimited)
	if total := s.client().HGet(t.Context(), "retrygen:v1:{shop}:rate:shop.Store.Get", "total").Val(); total != "1" {
		t.Errorf("%q turns are booked, want 1", total)
	}
}

func TestCallersThatGiveUpHoldNoTurns(t *testing.T) {
	s := startRedis(t)
	expect(t, method(retry.Policy{RateLimit: hourly(1)}, share(s.client())), nil, 1, nil)
	for range 5 {
		control, limit := retrycontrol.New(), retry.NewRateLimit(retry.RateLimitConfig{Count: 1, Per: time.Hour})
		rdb := s.client()
		members := func() int64 { return rdb.ZCard(t.Context(), "retrygen:v1:{shop}:members:shop.Store.Get").Val() }
		m, before := method(retry.Policy{RateLimit: limit}, share(rdb), control.Option()), members()
		ctx, cancel := context.WithCancel(t.Context())
		var callers sync.WaitGroup
		for range 20 {
			callers.Go(func() { _ = retry.Do(ctx, m, func(context.Context) error { return nil }) })
		}
		eventually(t, "all wait, and the process has asked", func() bool {
			return control.Snapshot().Methods[0].Guards.Waiting == 20 && members() > before
		})
		cancel()
		callers.Wait()
	}
	if total := s.client().HGet(t.Context(), "retrygen:v1:{shop}:rate:shop.Store.Get", "total").Val(); total != "1" {
		t.Errorf("%q turns are booked, want 1", total)
	}
}

func TestAPauseIsInRedisWhenItsCallReturns(t *testing.T) {
	s := startRedis(t)
	limited := func() *retry.Method {
		return method(retry.Policy{RateLimit: perSecond(1000), MaxAttempts: 1, MaxHint: time.Hour, Deadline: 10 * time.Minute}, share(s.client()))
	}
	expect(t, limited(), []error{retry.After(errDown, time.Hour)}, 1, retry.ErrExhausted)
	expect(t, limited(), nil, 0, retry.ErrRateLimited)
}

func budgeted(s *server, burst int) *retry.Method {
	budget := retry.NewBudget(retry.BudgetConfig{Ratio: 1, Burst: burst})
	return method(retry.Policy{Budget: budget, NoBreaker: true, MaxAttempts: 10_000}, share(s.client()))
}

// expectRetries checks how many retries the budget allows, besides the one for each
// second since start.
func expectRetries(t *testing.T, m *retry.Method, start time.Time, want int) {
	t.Helper()
	attempts, err := call(m, failing(10_000))
	if got := attempts - 1; got < want || got > want+1+int(time.Since(start)/time.Second) || !errors.Is(err, retry.ErrBudget) {
		t.Fatalf("got %d retries and %v, want %d and a spent budget", got, err, want)
	}
}

func TestARetryThatSucceedsCostsTheFleetNothing(t *testing.T) {
	s, start := startRedis(t), time.Now()
	for range 40 {
		expect(t, budgeted(s, 20), failing(1), 2, nil)
	}
	expectRetries(t, budgeted(s, 20), start, 20)
	expectRetries(t, budgeted(s, 20), start, 0)
}

func TestSuccessesEarnRetriesForOtherProcesses(t *testing.T) {
	s, start := startRedis(t), time.Now()
	earner, rdb := budgeted(s, 200), s.client()
	expectRetries(t, earner, start, 200)
	admitted(earner, 100)
	eventually(t, "the earnings are paid in", func() bool {
		tokens, _ := rdb.HGet(t.Context(), "retrygen:v1:{shop}:budget:shop.Store.Get", "tokens").Float64()
		return tokens >= 100
	})
	expectRetries(t, budgeted(s, 200), start, 100)
}

func TestSuccessesFromBeforeAnOutageAreNotSavedUp(t *testing.T) {
	s, created := startRedis(t), time.Now()
	saver := budgeted(s, 20)
	admitted(saver, 20)
	time.Sleep(300 * time.Millisecond)
	outage := time.Now()
	expectRetries(t, budgeted(s, 20), outage, 20)
	attempts, _ := call(saver, failing(100))
	if most := 2 + time.Since(outage).Seconds() + 20*time.Since(outage).Seconds()/time.Since(created).Seconds(); float64(attempts-1) > most {
		t.Errorf("made %d retries, want at most %.1f", attempts-1, most)
	}
}

func TestTheLocalBudgetGoesOnFromTheFleetsLevel(t *testing.T) {
	s, start := startRedis(t), time.Now()
	expect(t, budgeted(s, 50), failing(31), 32, nil)
	m := budgeted(s, 50)
	expect(t, m, failing(1), 2, nil)
	s.kill()
	expectRetries(t, m, start, 20)
}

func guarded(s *server, cooldown time.Duration) *retry.Method {
	return method(retry.Policy{Breaker: opensAfter(3, cooldown), MaxAttempts: 5}, share(s.client()))
}

func TestAProcessThatGetsAnswersIgnoresAnothersOpenBreaker(t *testing.T) {
	s := startRedis(t)
	earlier, later := guarded(s, time.Hour), guarded(s, time.Hour)
	expect(t, earlier, failing(1), 2, nil) // which connects, so that its next round trip is short
	time.Sleep(time.Second)                // the start of an outage is known only to within a round trip
	expect(t, guarded(s, time.Hour), failing(5), 3, retry.ErrBreakerOpen)
	expect(t, later, nil, 1, nil)

	expect(t, later, failing(1), 2, nil)
	expect(t, earlier, failing(1), 1, retry.ErrBreakerOpen)
	expect(t, earlier, nil, 0, retry.ErrBreakerOpen)
}

func TestAProbeThatPassesClosesTheFleetsBreaker(t *testing.T) {
	s := startRedis(t)
	m, rdb := guarded(s, 300*time.Millisecond), s.client()
	open := func() bool { return rdb.Exists(t.Context(), "retrygen:v1:{shop}:breaker:shop.Store.Get").Val() == 1 }
	_, _ = call(m, failing(5))
	time.Sleep(300 * time.Millisecond)
	expect(t, guarded(s, time.Hour), failing(1), 1, retry.ErrBreakerOpen) // as a probe that failed

	check(t, rdb.Persist(t.Context(), "retrygen:v1:{shop}:breaker:shop.Store.Get").Err())
	eventually(t, "a probe passes", func() bool { return admitted(m, 1) == 1 })
	eventually(t, "the key is gone", func() bool { return !open() })
	expect(t, guarded(s, time.Hour), failing(1), 2, nil)
}

// Otherwise clients that each fail once by chance, and exit, would keep it open for good.
func TestFollowingAnOpenBreakerDoesNotProlongIt(t *testing.T) {
	s := startRedis(t)
	state := func() string {
		return s.client().HGet(t.Context(), "retrygen:v1:{shop}:breaker:shop.Store.Get", "ends").Val()
	}
	expect(t, guarded(s, time.Hour), failing(5), 3, retry.ErrBreakerOpen)
	before := state()
	expect(t, guarded(s, 2*time.Hour), failing(5), 1, retry.ErrBreakerOpen)
	if after := state(); before == "" || after != before {
		t.Errorf("the cooldown ended at %q, and now at %q", before, after)
	}
}

func TestTheDefaultGuardIsSharedToo(t *testing.T) {
	s := startRedis(t)
	m := method(retry.Policy{MaxAttempts: 1}, share(s.client()))
	eventually(t, "the guard opens", func() bool {
		_, err := call(m, failing(1))
		return errors.Is(err, retry.ErrBreakerOpen)
	})
	expect(t, method(retry.Policy{}, share(s.client())), failing(5), 1, retry.ErrBreakerOpen)
}

func TestTheFleetKnowsOfADefaultGuardsOutageUntilItEnds(t *testing.T) {
	s := startRedis(t)
	m, rdb := method(retry.Policy{MaxAttempts: 1}, share(s.client())), s.client()
	const key = "retrygen:v1:{shop}:breaker:shop.Store.Get"
	open := func() bool { return rdb.Exists(t.Context(), key).Val() == 1 }
	for range 2 {
		check(t, rdb.Del(t.Context(), key).Err()) // as when it expires
		eventually(t, "failures tell the fleet", func() bool {
			_, _ = call(m, failing(1))
			return open()
		})
	}
	expect(t, method(retry.Policy{}, share(s.client())), failing(5), 1, retry.ErrBreakerOpen)

	check(t, rdb.Persist(t.Context(), key).Err())
	eventually(t, "a probe passes", func() bool { return admitted(m, 1) == 1 })
	eventually(t, "the key is gone", func() bool { return !open() })
}

func TestNewsFromAnOutageOfRedisIsDeliveredAfterIt(t *testing.T) {
	s := startRedis(t)
	limited := func() *retry.Method {
		return method(retry.Policy{RateLimit: perSecond(1000), Deadline: 10 * time.Minute, MaxHint: time.Hour}, share(s.client()), new(journal).option())
	}
	paused, opened := limited(), method(retry.Policy{Breaker: opensAfter(3, time.Hour), MaxAttempts: 5}, share(s.client()), new(journal).option())
	s.kill()
	expect(t, paused, []error{retry.After(errDown, time.Hour)}, 1, retry.ErrDeadline)
	expect(t, opened, failing(5), 3, retry.ErrBreakerOpen)

	s.start()
	rdb := s.client()
	eventually(t, "both have told Redis", func() bool {
		return rdb.Exists(t.Context(), "retrygen:v1:{shop}:breaker:shop.Store.Get", "retrygen:v1:{shop}:rate:shop.Store.Get").Val() == 2
	})
	expect(t, limited(), nil, 0, retry.ErrRateLimited)
	expect(t, guarded(s, time.Hour), failing(5), 1, retry.ErrBreakerOpen)
	expect(t, paused, nil, 0, retry.ErrRateLimited)
	expect(t, opened, nil, 0, retry.ErrBreakerOpen)
}
