package retryredis_test

import (
	"context"
	"io"
	"net"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"go.uber.org/goleak"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryredis"
)

// neverAnswer connects to a server that reads everything and says nothing.
func neverAnswer(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	go func() { _, _ = io.Copy(io.Discard, server) }()
	return client, nil
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

// Each of these clients would wait for at least a minute.
func TestAClientsOwnTimeoutsAndRetriesDoNotCount(t *testing.T) {
	for name, options := range map[string]*redis.Options{
		"no timeouts":      {ReadTimeout: -1, WriteTimeout: -1},
		"long timeouts":    {ReadTimeout: time.Minute, PoolSize: 1, PoolTimeout: time.Minute},
		"context timeouts": {ReadTimeout: time.Minute, ContextTimeoutEnabled: true},
		"many retries":     {ReadTimeout: time.Second, MaxRetries: 100},
	} {
		var log journal
		options.Dialer = neverAnswer
		rdb := redis.NewClient(options)
		expect(t, method(retry.Policy{RateLimit: hourly(3)}, retryredis.Share(rdb, "shop"), log.option()), failing(2), 3, nil)
		if check(t, rdb.Close()); log.count("no answer within 40ms") != 1 {
			t.Errorf("%s: want one warning:\n%s", name, &log)
		}
	}
}

func TestAStallIsWaitedForOnceAndBriefly(t *testing.T) {
	for _, limit := range []*retry.RateLimit{nil, hourly(1000)} {
		withCanned(t, time.Minute, func(t *testing.T, rdb *canned) {
			var log journal
			wrapper := func() *retry.Method {
				return method(retry.Policy{RateLimit: limit}, retryredis.Share(rdb, "shop"), log.option())
			}
			m := wrapper()
			var callers sync.WaitGroup
			for i := range 20 {
				callers.Go(func() {
					time.Sleep(time.Duration(i) * 3 * time.Millisecond)
					var err error
					if took := timed(func() { _, err = call(m, failing(2)) }); took > 50*time.Millisecond || err != nil {
						t.Errorf("a call took %v and returned %v", took, err)
					}
				})
			}
			callers.Wait()
			for range 20 {
				time.Sleep(time.Second)
				if took := timed(func() { expect(t, wrapper(), failing(2), 3, nil) }); took > 0 {
					t.Fatalf("a later call waited %v", took)
				}
			}
			if runtime.KeepAlive(m); log.count(lostLine) != 1 || log.count(backLine) != 0 {
				t.Errorf("want one warning:\n%s", &log)
			}
		})
	}
}

func TestAStallDoesNotUseUpAShortDeadline(t *testing.T) {
	withCanned(t, time.Minute, func(t *testing.T, rdb *canned) {
		m := method(retry.Policy{RateLimit: hourly(10)}, retryredis.Share(rdb, "shop"), new(journal).option())
		go func() { _, _ = call(m, nil) }() // a patient call is first in the queue
		synctest.Wait()

		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		attempts := 0
		check(t, retry.Do(ctx, m, func(ctx context.Context) error {
			if time.Sleep(time.Millisecond); attempts == 0 {
				attempts++
				return errDown
			}
			return ctx.Err()
		}))
		check(t, ctx.Err())
	})
}

func TestWithoutRedisAProcessKeepsToItsShareAndThenRejoins(t *testing.T) {
	withCanned(t, 0, func(t *testing.T, rdb *canned) {
		var log journal
		m := method(retry.Policy{RateLimit: perSecond(200)}, retryredis.Share(rdb, "shop"), log.option())
		expect(t, m, nil, 1, nil)

		rdb.delay.Store(int64(time.Minute))
		expect(t, m, nil, 1, nil)
		if took := timed(func() { admitted(m, 500) }); (took - 10*time.Second).Abs() > 50*time.Millisecond {
			t.Errorf("500 calls at a quarter of 200 a second took %v", took)
		}

		rdb.delay.Store(0)
		time.Sleep(3 * time.Second)
		expect(t, m, nil, 1, nil)
		if log.count(lostLine) != 1 || log.count(backLine) != 1 {
			t.Errorf("want one loss and one return:\n%s", &log)
		}
	})
}

func TestALongPauseIsWaitedOutInSilence(t *testing.T) {
	withCanned(t, 0, func(t *testing.T, c *canned) {
		rdb := &paused{canned: c, until: time.Now().Add(time.Hour)}
		m := method(retry.Policy{RateLimit: perSecond(200)}, retryredis.Share(rdb, "shop"))
		if took := timed(func() { expect(t, m, nil, 1, nil) }); (took-time.Hour).Abs() > time.Millisecond || rdb.asked.Load() != 3 {
			t.Errorf("waited %v with %d round trips, want an hour with 3", took, rdb.asked.Load())
		}
	})
}

func TestASlowRedisDoesNotAddUpOverACall(t *testing.T) {
	for delay := 21 * time.Millisecond; delay < 100*time.Millisecond; delay += 3 * time.Millisecond {
		withCanned(t, delay, func(t *testing.T, rdb *canned) {
			m := method(retry.Policy{RateLimit: perSecond(1e9)}, retryredis.Share(rdb, "shop"), new(journal).option())
			for range 20 {
				if took := timed(func() { expect(t, m, failing(2), 3, nil) }); took > 50*time.Millisecond {
					t.Fatalf("with answers after %v, a call waited %v", delay, took)
				}
				time.Sleep(300 * time.Millisecond)
			}
		})
	}
}

func TestTurnsTakenBeforeTheFirstAnswerArePaidForAfterIt(t *testing.T) {
	withCanned(t, 0, func(t *testing.T, c *canned) {
		rdb := &counting{canned: c}
		admitted(method(retry.Policy{RateLimit: perSecond(200)}, retryredis.Share(rdb, "shop")), 100)
		if got := rdb.booked.Load(); got < 100 || got > 106 {
			t.Errorf("100 calls booked %d turns", got)
		}
	})
}

func TestALateAnswerStillCorrectsTheLocalBudget(t *testing.T) {
	withCanned(t, 60*time.Millisecond, func(t *testing.T, c *canned) {
		m := method(retry.Policy{NoBreaker: true}, retryredis.Share(spent{c}, "shop"), retry.WithBackoff(retry.Fixed{Wait: 200 * time.Millisecond}))
		expect(t, m, failing(3), 2, retry.ErrBudget)
		expect(t, m, failing(3), 1, retry.ErrBudget)
	})
}

func TestDiscardedWrappersLeaveNothingBehind(t *testing.T) {
	for _, stalled := range []bool{false, true} {
		s := startRedis(t)
		rdb := redis.NewClient(&redis.Options{Addr: s.addr, ReadTimeout: 200 * time.Millisecond, MaxRetries: -1})
		defer rdb.Close()
		check(t, rdb.Ping(t.Context()).Err())
		before := goleak.IgnoreCurrent()
		if stalled {
			s.stall()
		}
		for range 20 {
			m := method(retry.Policy{RateLimit: perSecond(1000)}, retryredis.Share(rdb, "shop"), new(journal).option())
			expect(t, m, failing(2), 3, nil)
			expect(t, m, nil, 1, nil)
		}
		eventually(t, "nothing is left", func() bool {
			runtime.GC()
			return !retryredis.Remembers(rdb, "shop") && goleak.Find(before) == nil
		})
	}
}
