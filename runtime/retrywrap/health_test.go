package retrywrap_test

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

const second = time.Second

func expectGaps(t *testing.T, s *server, want ...time.Duration) {
	t.Helper()
	if got := s.gaps(); !slices.Equal(got, want) {
		t.Errorf("the openings were %v apart, want %v", got, want)
	}
}

func hairTrigger(failures int) *retry.CircuitBreaker {
	return retry.NewBreaker(retry.BreakerConfig{Failures: failures, Cooldown: time.Minute})
}

func TestProgressResetsAttemptsAndBackoff(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		s := &server{plans: []plan{cut(0), cut(0), cut(1), cut(0), cut(1)}}
		got, err := read(t.Context(), s, newMethod().Method)
		expect(t, got, err, text, nil)
		expectGaps(t, s, second, 2*second, second, 2*second, second)
	})
}

func TestAHealthyWatchReconnectsAtOnce(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		quiet, busy := plan{idle: time.Hour, err: errTransient}, plan{send: 1, idle: time.Hour, err: errTransient}
		s := &server{plans: []plan{quiet, quiet, busy, quiet, quiet}}
		m := newMethod(retry.WithBreaker(hairTrigger(1)), retry.WithMaxElapsed(time.Minute))
		got, err := read(t.Context(), s, m.Method)
		expect(t, got, err, text, nil)
		expectGaps(t, s, time.Hour, time.Hour, time.Hour, time.Hour, time.Hour)
		if m.expectEnd(t, nil); m.ends[0].Elapsed != 5*time.Hour {
			t.Errorf("the stream took %v", m.ends[0].Elapsed)
		}
	})
}

func TestASlowTimeoutIsNotAQuietWatch(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		s := &server{always: plan{idle: time.Minute, err: os.ErrDeadlineExceeded}}
		got, err := read(t.Context(), s, newMethod().Method)
		expect(t, got, err, "", retry.ErrExhausted)
		expectGaps(t, s, time.Minute+second, time.Minute+2*second)
	})
}

func TestAServerThatAcceptsAndFailsEscapesNoLimit(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		for want, opts := range map[error][]retry.Option{
			retry.ErrExhausted:   nil,
			retry.ErrBreakerOpen: {retry.WithMaxAttempts(9), retry.WithBreaker(hairTrigger(3))},
			retry.ErrBudget:      {retry.WithMaxAttempts(9), retry.WithBackoff(retry.Fixed{}), retry.WithBudget(retry.NewBudget(retry.BudgetConfig{Burst: 2}))},
			retry.ErrDeadline:    {retry.WithMaxAttempts(9), retry.WithDeadline(5 * second)},
		} {
			s := &server{always: cut(0)}
			got, err := read(t.Context(), s, newMethod(opts...).Method)
			if expect(t, got, err, "", want); len(s.openings) != 3 {
				t.Errorf("%v came after %d openings", want, len(s.openings))
			}
		}
	})
}

func TestRepeatingTheLastItemIsNotProgress(t *testing.T) {
	m, openings := newMethod(retry.WithBackoff(retry.Fixed{})), 0
	_, err := collect(retrywrap.OpenSeq(t.Context(), m.Method, retrywrap.ByField, func(_ context.Context, s *retrywrap.Stream) func(func(byte, error) bool) {
		openings++
		retrywrap.Move(s, new(byte))
		seq := func(yield func(byte, error) bool) { _ = yield('a', nil) && yield(0, errTransient) }
		retrywrap.HoldSeq(s, &seq, func(b byte) { retrywrap.Mark(s, b) })
		return seq
	}))
	if !errors.Is(err, retry.ErrExhausted) || openings != 3 {
		t.Errorf("got %v after %d openings", err, openings)
	}
}

func TestARestartDoesNotSpendTheBudgetOfHealthyStreams(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		budget := retry.NewBudget(retry.BudgetConfig{Burst: 2})
		m := newMethod(retry.WithBudget(budget))
		var streams sync.WaitGroup
		for range 20 {
			streams.Go(func() {
				if got, err := read(t.Context(), &server{plans: []plan{cut(2)}}, m.Method); got != text || err != nil {
					t.Errorf("got %q, %v", got, err)
				}
			})
		}
		if streams.Wait(); budget.Tokens() != 2 {
			t.Errorf("%v tokens are left", budget.Tokens())
		}
	})
}

func TestAHintBindsEvenAHealthyStream(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		s := &server{plans: []plan{{send: 1, idle: time.Hour, err: retry.After(errBoom, 10*second)}}}
		got, err := read(t.Context(), s, newMethod().Method)
		if expect(t, got, err, text, nil); s.gaps()[0] < time.Hour+10*second {
			t.Errorf("reconnected after %v", s.gaps())
		}
	})
}

func TestAWorkerOutlastsAnOutage(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		s := &server{plans: append([]plan{cut(3)}, slices.Repeat([]plan{cut(0), {refuse: errTransient}}, 10)...)}
		got, err := read(t.Context(), s, newMethod(retry.WithMaxAttempts(retry.Unlimited), retry.WithBreaker(hairTrigger(2))).Method)
		expect(t, got, err, text, nil)
		s.expectReleased(t)
	})
}

func TestTimeLimitsBoundOnlyOpenings(t *testing.T) {
	for _, name := range []string{"reader", "receiver"} {
		synctest.Test(t, func(t *testing.T) {
			s := &server{plans: []plan{{slow: time.Hour}, {send: 2, idle: 20 * second, err: errTransient}, {slow: time.Hour}}}
			got, err := shapes[name](t.Context(), s, newMethod(retry.WithTimeout(second), retry.WithDeadline(10*second)).Method)
			expect(t, got, err, text, nil)
			expectGaps(t, s, 2*second, 21*second, 3*second)
			s.expectReleased(t)
		})
	}
}

func TestAnOpenStreamHoldsNoSlot(t *testing.T) {
	m := newMethod(retry.WithBulkhead(retry.NewBulkhead(1, 0)))
	r, _ := new(server).reader(t.Context(), m.Method)
	defer r.Close()
	got, err := shapes["reader"](t.Context(), new(server), m.Method)
	expect(t, got, err, text, nil)
}

func TestAQuietProbeClosesTheBreaker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		breaker := hairTrigger(1)
		m := newMethod(retry.WithBreaker(breaker))
		_, _ = shapes["reader"](t.Context(), &server{always: cut(0)}, m.Method)
		time.Sleep(time.Minute)
		r, _ := (&server{always: hang}).reader(t.Context(), m.Method)
		defer r.Close()
		if time.Sleep(second); breaker.State() != retry.BreakerHalfOpen {
			t.Errorf("a stream that has only opened leaves the breaker %v", breaker.State())
		}
		if time.Sleep(10 * second); breaker.State() != retry.BreakerClosed {
			t.Errorf("a stream that stays open leaves the breaker %v", breaker.State())
		}
	})
}

func TestRulesAndErrorMapsApply(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		mapped := errors.New("mapped")
		m := retry.New(retry.Policy{Safety: retry.Idempotent, TransientAny: true, Rules: []retry.Rule{{Class: retry.ClassTransient, Match: retry.Is(io.EOF)}}},
			retry.WithErrorMap(func(*retry.Error) error { return mapped }))
		s := &server{plans: []plan{{send: 2, err: errBoom}}}
		got, err := read(t.Context(), s, m)
		if expect(t, got, err, text, nil); len(s.openings) != 2 {
			t.Errorf("%d openings; a clean end must not be resumed", len(s.openings))
		}
		got, err = read(t.Context(), &server{plans: []plan{cut(2)}, always: cut(0)}, m)
		expect(t, got, err, "ab", mapped)
	})
}

func TestEveryAttemptHasTheSameKey(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		s := &server{plans: []plan{cut(2)}}
		_, _ = read(t.Context(), s, retry.New(retry.Policy{Name: "Get", Safety: retry.KeyAuto}))
		if first := retry.IdempotencyKey(s.openings[0].ctx); first == "" || retry.IdempotencyKey(s.openings[1].ctx) != first {
			t.Error("the key has changed")
		}
	})
}

func TestOnlyAnIdempotentCallIsResumed(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		for _, safety := range []retry.Safety{retry.Unmarked, retry.Atomic, retry.KeyParam} {
			got, err := read(t.Context(), &server{plans: []plan{cut(2)}}, retry.New(retry.Policy{Safety: safety}))
			expect(t, got, err, "ab", retry.ErrUnsafe)
		}
	})
}

func TestTheDefaultGuardJudgesStreamsByTheirFirstItem(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		// refused opens 50 streams a second for 6 s, and counts those that the guard stops.
		refused := func(plans ...plan) (n int32) {
			m := newMethod(retry.WithTimeout(second))
			var count atomic.Int32
			var streams sync.WaitGroup
			for range 300 {
				streams.Go(func() {
					if _, err := read(t.Context(), &server{plans: plans}, m.Method); errors.Is(err, retry.ErrBreakerOpen) {
						count.Add(1)
					}
				})
				time.Sleep(second / 50)
			}
			streams.Wait()
			return count.Load()
		}
		if n := refused(plan{send: 1, idle: 3 * second, err: errTransient}, cut(1)); n != 0 {
			t.Errorf("%d streams that made progress were refused", n)
		}
		if n := refused(cut(0), cut(0), cut(0)); n < 100 {
			t.Errorf("only %d streams were refused in an outage", n)
		}
	})
}
