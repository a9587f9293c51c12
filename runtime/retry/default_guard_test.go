package retry_test

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

// The storms of examples/bench test the default guard under traffic of many shapes.
// Package guard pins its rules one by one, and these tests what calls see of them.

// traffic starts a call each gap for so long, and returns how many of them succeeded.
func traffic(gap, length time.Duration, call func(i int) error) int {
	var calls sync.WaitGroup
	var succeeded atomic.Int32
	for i := range int(length / gap) {
		time.Sleep(gap)
		calls.Go(func() {
			if call(i) == nil {
				succeeded.Add(1)
			}
		})
	}
	calls.Wait()
	return int(succeeded.Load())
}

// takes is an attempt that succeeds after d.
func takes(d time.Duration) func(context.Context) error {
	return func(ctx context.Context) error {
		select {
		case <-time.After(d):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// oneAtATime is a server that spends d on each attempt in turn, even if its caller has left.
func oneAtATime(d time.Duration) func(context.Context) error {
	var mu sync.Mutex
	var free time.Time
	return func(ctx context.Context) error {
		mu.Lock()
		wait := max(time.Until(free), 0) + d
		free = time.Now().Add(wait)
		mu.Unlock()
		return takes(wait)(ctx)
	}
}

func within(d time.Duration, m *retry.Method, attempt func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), d)
	defer cancel()
	return retry.Do(ctx, m, attempt)
}

func atLeast(t *testing.T, what string, got, want int) {
	t.Helper()
	if got < want {
		t.Errorf("%s = %d, want at least %d", what, got, want)
	}
}

func TestDefaultGuardStaysClosedWhileASteadyShareSucceeds(t *testing.T) {
	for _, oneIn := range []int{3, 20, 200} {
		synctest.Test(t, func(t *testing.T) {
			m, r, refused := method(retry.Unmarked), rand.New(rand.NewPCG(1, 0)), 0
			for i := range 100 * oneIn {
				time.Sleep(100 * ms)
				attempts, _ := play(t.Context(), m, map[bool]error{false: errTransient}[r.IntN(oneIn) == 0])
				if i >= 30*oneIn { // it has seen what is usual
					refused += 1 - attempts
				}
			}
			equal(t, "calls refused", refused, 0)
		})
	}
}

func TestHurriedCallersDoNotShutOutPatientOnes(t *testing.T) {
	for name, before := range map[string]time.Duration{"from the start": 0, "after an outage": 5 * time.Second} {
		bubble(t, name, func(t *testing.T) {
			m := idempotent(retry.WithTimeout(time.Second))
			traffic(10*ms, before, func(int) error { return within(time.Hour, m, hang) })
			equal(t, "patient calls that succeed", traffic(10*ms, time.Minute, func(i int) error {
				if i%500 == 499 {
					return within(100*ms, m, takes(50*ms))
				}
				return within(20*ms, m, takes(50*ms))
			}), 12)
		})
	}
}

func TestShortTimeoutsOfSomeCallsDoNotShutOutTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, hurried := idempotent(retry.WithTimeout(time.Second)), retry.WithOptions(t.Context(), retry.WithTimeout(20*ms))
		equal(t, "patient calls that succeed", traffic(20*ms, 30*time.Second, func(i int) error {
			return retry.Do(map[bool]context.Context{true: t.Context(), false: hurried}[i%300 == 299], m, takes(50*ms))
		}), 5)
	})
}

func TestBatchIsNotRefusedForAnOutageLongPast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := idempotent()
		traffic(10*ms, 5*time.Second, func(int) error { _, err := play(t.Context(), m, errTransient); return err })
		time.Sleep(time.Minute)
		equal(t, "calls that succeed", traffic(1, 100, func(int) error { return retry.Do(t.Context(), m, takes(ms)) }), 100)
	})
}

func TestQueueIsFoundWhoeverSetsTheTimeLimit(t *testing.T) {
	for name, call := range map[string]func(*retry.Method, func(context.Context) error) error{
		"the policy": func(m *retry.Method, serve func(context.Context) error) error {
			return retry.Do(retry.WithOptions(context.Background(), retry.WithTimeout(time.Second)), m, serve)
		},
		"the caller": func(m *retry.Method, serve func(context.Context) error) error { return within(time.Second, m, serve) },
		"the client": func(m *retry.Method, serve func(context.Context) error) error {
			return retry.Do(context.Background(), m, func(ctx context.Context) error {
				ctx, cancel := context.WithTimeout(ctx, time.Second)
				defer cancel()
				return retry.Transient(serve(ctx))
			})
		},
	} {
		bubble(t, name, func(t *testing.T) {
			m, serve := retry.New(retry.Policy{Safety: retry.Idempotent}), oneAtATime(20*ms)
			traffic(10*ms, 15*time.Second, func(int) error { return call(m, serve) })
			atLeast(t, "successes of a possible 1000", traffic(10*ms, 20*time.Second, func(int) error { return call(m, serve) }), 950)
		})
	}
}

func TestSheddingIsReportedWithoutARecordForEachRefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		var shed, news atomic.Int32
		m := method(retry.Unmarked, retry.WithTimeout(200*ms), logTo(&out), retry.WithObserver(func(_ context.Context, e retry.Event) {
			if e.Kind == retry.EventShedding {
				news.Add(1)
			} else if e.Reason == retry.ErrOverloaded && e.Limit > 0 && errors.Is(e.Reason, retry.ErrBreakerOpen) {
				shed.Add(1)
			}
		}))
		serve := oneAtATime(10 * ms)
		traffic(5*ms, 15*time.Second, func(int) error { return retry.Do(t.Context(), m, serve) })
		atLeast(t, "refusals", int(shed.Load()), 1000)
		status, _ := m.Status()
		equal(t, "limited", status.Limit > 0, true)

		traffic(50*ms, 10*time.Second, func(int) error { return retry.Do(t.Context(), m, serve) })
		status, _ = m.Status()
		equal(t, "limit afterwards", status.Limit, 0)
		equal(t, "events: the start, one after 10 s, and the end", news.Load(), 3)
		contains(t, out.String(), `level=WARN msg="dependency overloaded; shedding attempts" method=Get limit=`)
		contains(t, out.String(), `level=INFO msg="shedding ended" method=Get`+"\n")
		equal(t, "records of refusals", strings.Count(out.String(), "call refused"), 0)
	})
}

func TestThrottlesThatPassAreRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := idempotent()
		equal(t, "calls that succeed", traffic(10*ms, 20*time.Second, func(i int) error {
			throttles := map[int]int{0: 1, 10: 2, 20: 2}[i%30] // two retries in five are throttled again
			_, err := play(t.Context(), m, append(slices.Repeat([]error{status(429)}, throttles), nil)...)
			return err
		}), 2000)
	})
}

func TestTimeoutIsRetriedUnlessAnswersHaveSlowedTowardsIt(t *testing.T) {
	for latency, want := range map[time.Duration]int{10 * ms: 3, 15 * ms: 3, 90 * ms: 1} {
		synctest.Test(t, func(t *testing.T) {
			m := idempotent(retry.WithTimeout(100 * ms))
			attemptsAtAHang := func() (n int) {
				_ = retry.Do(t.Context(), m, func(ctx context.Context) error { n++; return hang(ctx) })
				return n
			}
			equal(t, "attempts at first", attemptsAtAHang(), 3)
			_ = retry.Do(t.Context(), m, takes(10*ms))
			for range 10 {
				_ = retry.Do(t.Context(), m, takes(latency))
			}
			equal(t, "attempts after answers of "+latency.String(), attemptsAtAHang(), want)
		})
	}
}

func TestPacingEndsWithTheQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, start := idempotent(), time.Now()
		var sent, window, used atomic.Int64
		traffic(5*ms, 10*time.Second, func(int) error {
			return retry.Do(t.Context(), m, func(context.Context) error {
				second := int64(time.Since(start) / time.Second)
				if second >= 7 && second < 10 {
					sent.Add(1)
				}
				if window.Swap(second) != second {
					used.Store(0)
				}
				if used.Add(1) > 40 {
					return status(429)
				}
				return nil
			})
		})
		if n := sent.Load(); n < 3*40 || n > 3*70 {
			t.Errorf("%d attempts in 3 s at a quota of 40/s", n)
		}
		lifted := func(int) error { return retry.Do(t.Context(), m, takes(ms)) }
		traffic(5*ms, 4*time.Second, lifted)
		equal(t, "successes once it is lifted", traffic(5*ms, time.Second, lifted), 200)
	})
}

func TestGuardGoesBackToSleepAfterTrouble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := idempotent(retry.WithTimeout(100 * ms))
		for _, trouble := range []func(context.Context) error{hang, func(context.Context) error { return status(429) }, hang} {
			traffic(10*ms, 5*time.Second, func(int) error { return retry.Do(t.Context(), m, trouble) })
			traffic(10*ms, 5*time.Second, func(int) error { return retry.Do(t.Context(), m, takes(ms)) })
		}
		traffic(time.Second, 3*time.Minute, func(int) error { return retry.Do(t.Context(), m, takes(ms)) })
		status, _ := m.Status()
		equal(t, "limit", status.Limit, 0)
	})
}

var outage = flag.Duration("outage", 2*time.Minute, "how long workers wait; an hour takes about a minute")

func TestWorkersRideOutAnOutageAtLittleLoad(t *testing.T) {
	for name, fail := range map[string]func(context.Context) error{
		"refused":   func(context.Context) error { return errTransient },
		"hanging":   hang,
		"throttled": func(context.Context) error { return status(429) },
	} {
		bubble(t, name, func(t *testing.T) {
			const workers = 500
			m := retry.New(retry.Policy{Safety: retry.Idempotent, MaxAttempts: retry.Unlimited, Timeout: time.Second})
			var load atomic.Int32
			end := time.Now().Add(*outage)
			done := traffic(1, workers, func(int) error {
				return retry.Do(t.Context(), m, func(ctx context.Context) error {
					if time.Now().Before(end) {
						load.Add(1)
						return fail(ctx)
					}
					return takes(200 * ms)(ctx)
				})
			})
			equal(t, "workers that finish", done, workers)
			t.Logf("%d attempts in the outage, and all done %v after it", load.Load(), time.Since(end))
			if most := workers + 200 + int32(*outage/time.Second); load.Load() > most || time.Since(end) > 20*time.Second {
				t.Errorf("want at most %d attempts, and all done within 20s", most)
			}
		})
	}
}

func TestPoolIsNotHeldUpByATenantThatIsAlwaysThrottled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := retry.New(retry.Policy{Safety: retry.Idempotent})
		call := func(err error) (time.Duration, error) {
			began := time.Now()
			err = retry.Do(t.Context(), m, func(context.Context) error { return err })
			return time.Since(began), err
		}
		var quick int
		for range 100 {
			_, _ = call(nil)
			took, err := call(errors.New("unexpected status 429"))
			if took == 0 && errors.Is(err, retry.ErrOverloaded) {
				quick++
			}
		}
		if quick < 75 || quick > 88 {
			t.Errorf("%d of 100 throttled calls ended at once, want all but the first 15 or so", quick)
		}
	})
}

func TestBurstThatTimesOutOnceIsRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := retry.New(retry.Policy{Safety: retry.Idempotent, Timeout: time.Second, Backoff: retry.Fixed{Wait: 100 * time.Millisecond}})
		var calls sync.WaitGroup
		var succeeded atomic.Int32
		for range 40 {
			calls.Go(func() {
				err := retry.Do(t.Context(), m, func(ctx context.Context) error {
					if retry.Attempt(ctx) == 1 {
						<-ctx.Done()
					}
					return ctx.Err()
				})
				if err == nil {
					succeeded.Add(1)
				}
			})
		}
		calls.Wait()
		equal(t, "successes", succeeded.Load(), 40)
	})
}
