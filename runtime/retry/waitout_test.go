package retry_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

// drain has 16 workers make each call once, and returns how many failed.
func drain(jobs int, call func(job int) error) int {
	var taken, failed atomic.Int32
	var pool sync.WaitGroup
	for range 16 {
		pool.Go(func() {
			for job := int(taken.Add(1)); job <= jobs; job = int(taken.Add(1)) {
				if call(job) != nil {
					failed.Add(1)
				}
			}
		})
	}
	pool.Wait()
	return int(failed.Load())
}

// downFor is a server that answers in 20 ms, and with err from its first second for d.
func downFor(d time.Duration, err error) func() error {
	began := time.Now()
	return func() error {
		time.Sleep(20 * ms)
		if now := time.Since(began); now > time.Second && now < time.Second+d {
			return err
		}
		return nil
	}
}

func waiting(safety retry.Safety, d time.Duration, opts ...retry.Option) *retry.Method {
	return retry.New(retry.Policy{Name: "Get", Safety: safety, WaitOut: d}, opts...)
}

func TestPoolLosesNoMoreJobsThanItWouldBare(t *testing.T) {
	for safety, most := range map[retry.Safety]int{retry.Unmarked: 16*5*50 + 16*15, retry.Idempotent: 16 * 5 * 7} {
		synctest.Test(t, func(t *testing.T) {
			m, serve := retry.New(retry.Policy{Safety: safety}), downFor(5*time.Second, errTransient)
			lost := drain(10_000, func(int) error { return retry.Do(t.Context(), m, func(context.Context) error { return serve() }) })
			if lost > most {
				t.Errorf("%v: %d jobs lost, want at most %d", safety, lost, most)
			}
		})
	}
}

func TestWaitOutLosesOnlyBadRecords(t *testing.T) {
	for name, err := range map[string]error{
		"errors": errTransient, "throttles": status(429), "a long hint": retry.After(status(429), time.Minute),
	} {
		bubble(t, name, func(t *testing.T) {
			m, serve, began := waiting(retry.Idempotent, 5*time.Minute), downFor(time.Minute, err), time.Now()
			var bad atomic.Int32
			failed := drain(5000, func(job int) error {
				return retry.Do(t.Context(), m, func(context.Context) error {
					if err := serve(); err != nil || job%100 != 50 {
						return err
					}
					bad.Add(1)
					return status(500)
				})
			})
			equal(t, "jobs that failed", failed, 50)
			equal(t, "bad records are given up soon", bad.Load() <= 50*3+16, true)
			equal(t, "done soon after the outage", time.Since(began) < 85*time.Second, true)
		})
	}
}

func TestWaitOutHoldsWritesAndSendsNoneTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, serve := waiting(retry.Unmarked, 5*time.Minute), downFor(time.Minute, errTransient)
		var sent atomic.Int32
		failed := drain(5000, func(int) error {
			return retry.Do(t.Context(), m, func(context.Context) error { sent.Add(1); return serve() })
		})
		equal(t, "sent", sent.Load(), 5000)
		equal(t, "only the first failures and the probes are lost", failed < 150, true)
	})
}

func TestWhatEndsAWaitOut(t *testing.T) {
	for name, c := range map[string]struct {
		opt         retry.Option
		err, reason error
		least, most time.Duration
	}{
		"its length":  {retry.Option{}, errTransient, retry.ErrExhausted, time.Minute, time.Minute},
		"deadline":    {retry.WithDeadline(20 * time.Second), errTransient, retry.ErrDeadline, 15 * time.Second, 20 * time.Second},
		"max-elapsed": {retry.WithMaxElapsed(20 * time.Second), errTransient, retry.ErrExhausted, 15 * time.Second, 20 * time.Second},
		"a 500":       {retry.Option{}, status(500), retry.ErrExhausted, 0, time.Second},
		"a long hint": {retry.Option{}, retry.After(errTransient, time.Hour), retry.ErrExhausted, 0, 0},
		"off":         {retry.WithWaitOut(0), errTransient, retry.ErrExhausted, 0, time.Second},
	} {
		bubble(t, name, func(t *testing.T) {
			began := time.Now()
			_, err := play(retry.WithOptions(t.Context(), c.opt), waiting(retry.Idempotent, time.Minute), c.err)
			matches(t, err, c.reason)
			if took := time.Since(began); took < c.least || took > c.most {
				t.Errorf("took %v, want %v to %v", took, c.least, c.most)
			}
		})
	}
}

func TestWaitOutOutlastsABreaker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		attempts, err := play(t.Context(), waiting(retry.Unmarked, time.Hour, retry.WithBreaker(tripped(1))), nil)
		equal(t, "error", err, nil)
		equal(t, "attempts", attempts, 1)
	})
}

func TestDefaultBackoffIsLongerAfterAThrottle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		for range 100 {
			_, _ = play(t.Context(), retry.New(retry.Policy{Safety: retry.Idempotent}), status(429), nil)
		}
		mean := time.Since(began) / 100
		equal(t, "about half a second", mean > 300*ms && mean < 700*ms, true)
	})
}
