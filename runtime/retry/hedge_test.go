package retry_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

func hedged(delay time.Duration, opts ...retry.Option) *retry.Method {
	return retry.New(retry.Policy{Name: "Get", Safety: retry.Idempotent, Hedge: delay, Backoff: retry.Fixed{}}, opts...)
}

// A lap is how long an attempt takes, and what it returns.
type lap struct {
	takes time.Duration
	err   error
}

// race runs a hedged call with a lap for each attempt, and returns the number of
// the attempt whose result came back.
func race(ctx context.Context, m *retry.Method, laps []lap, args ...retry.Arg) (winner int, took time.Duration, err error) {
	start := time.Now()
	winner, err = retry.Hedge(ctx, m, func(ctx context.Context) (int, error) {
		n := retry.Attempt(ctx)
		select {
		case <-time.After(laps[n-1].takes):
			return n, laps[n-1].err
		case <-ctx.Done():
			return n, ctx.Err()
		}
	}, args...)
	return winner, time.Since(start), err
}

func TestHedgeTakesTheFirstAnswer(t *testing.T) {
	const s, never = time.Second, time.Hour
	slowFirst := []lap{{5 * s, nil}, {ms, nil}}
	for name, c := range map[string]struct {
		safety retry.Safety
		opt    retry.Option
		laps   []lap
		winner int
		took   time.Duration
		err    error
	}{
		"fast, so no hedge":           {laps: []lap{{ms, nil}}, winner: 1, took: ms},
		"the hedge wins":              {laps: slowFirst, winner: 2, took: s + ms},
		"the third wins":              {laps: []lap{{never, nil}, {never, nil}, {ms, nil}}, winner: 3, took: 2*s + ms},
		"no more than max attempts":   {laps: []lap{{9 * s, nil}, {never, nil}, {never, nil}}, winner: 1, took: 9 * s},
		"a failed hedge is no answer": {laps: []lap{{1500 * ms, nil}, {ms, errTransient}}, winner: 1, took: 1500 * ms},
		"a permanent error is one":    {laps: []lap{{never, nil}, {ms, errPermanent}}, winner: 2, took: s + ms, err: errBoom},
		"a failure is retried":        {laps: []lap{{ms, errTransient}, {ms, nil}}, winner: 2, took: 2 * ms},
		"a hint ends the hedging":     {laps: []lap{{5 * s, nil}, {ms, retry.After(errBoom, s)}}, winner: 1, took: 5 * s},
		"a new delay":                 {opt: retry.WithHedge(2 * s), laps: slowFirst, winner: 2, took: 2*s + ms},
		"turned off":                  {opt: retry.WithHedge(0), laps: slowFirst, winner: 1, took: 5 * s},
		"atomic":                      {safety: retry.Atomic, laps: slowFirst, winner: 1, took: 5 * s},
		"key not set":                 {safety: retry.KeyParam, laps: slowFirst, winner: 1, took: 5 * s},
		"the hedge's key is in use":   {safety: retry.KeyAuto, laps: []lap{{5 * s, nil}, {ms, errPermanent}}, winner: 1, took: 5 * s},
		"the first's key is in use":   {safety: retry.KeyAuto, laps: []lap{{s + ms, errPermanent}, {5 * s, nil}}, winner: 2, took: 6 * s},
	} {
		bubble(t, name, func(t *testing.T) {
			if c.safety == retry.Unmarked {
				c.safety = retry.Idempotent
			}
			winner, took, err := race(t.Context(), retry.New(retry.Policy{Safety: c.safety, Hedge: s}, noWait, c.opt), c.laps)
			equal(t, "winner", winner, c.winner)
			equal(t, "time taken", took, c.took)
			equal(t, "error", err, c.err)
		})
	}
}

func TestWhatOneHedgedAttemptIsToldBindsTheCall(t *testing.T) {
	for reason, failure := range map[error]error{
		retry.ErrDeadline:  retry.After(errBoom, time.Hour),
		retry.ErrExhausted: status(503, "X-Should-Retry", "false"),
	} {
		bubble(t, reason.Error(), func(t *testing.T) {
			_, _, err := race(t.Context(), hedged(time.Second), []lap{{time.Minute, errTransient}, {ms, failure}, {ms, nil}})
			stopped(t, err, reason, 2)
		})
	}
}

func TestHedgeSpendsTheBudgetForGood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got events
		m := hedged(ms, retry.WithBudget(retry.NewBudget(retry.BudgetConfig{Burst: 1})), got.option())
		for _, want := range []int{2, 1} {
			winner, _, _ := race(t.Context(), m, []lap{{5 * ms, nil}, {0, nil}})
			equal(t, "winner", winner, want)
		}
		equal(t, "events", got.String(), "hedge 2, attempt 2, success 2, attempt 1, success 1")
	})
}

func TestRefusedHedgeCostsNothingAndEndsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := retry.NewBudget(retry.BudgetConfig{})
		_, took, err := race(t.Context(), hedged(ms, retry.WithBudget(budget), retry.WithBulkhead(retry.NewBulkhead(1, time.Hour))), []lap{{5 * ms, errPermanent}})
		equal(t, "error", err, errBoom)
		equal(t, "time taken", took, 5*ms)
		equal(t, "tokens", budget.Tokens(), 100)
	})
}

func TestHedgesLosersAreCancelledAndCountAsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := retry.NewBreaker(retry.BreakerConfig{Failures: 1})
		m := hedged(ms, retry.WithBreaker(b), retry.WithBulkhead(retry.NewBulkhead(3, 0)))
		for range 2 { // the second call needs every slot back
			winner, _, _ := race(t.Context(), m, []lap{{time.Hour, nil}, {time.Hour, nil}, {0, nil}})
			equal(t, "winner", winner, 3)
			synctest.Wait()
		}
		equal(t, "state", b.State(), retry.BreakerClosed)
	})
}

func TestHedgedCallEndsWithItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, took, err := race(t.Context(), hedged(time.Second, retry.WithDeadline(1500*ms)), []lap{{time.Hour, nil}, {time.Hour, nil}})
		stopped(t, err, retry.ErrDeadline, 2)
		equal(t, "time taken", took, 1500*ms)
	})
}

func TestHedgeClosesEveryResponseButTheWinners(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Number 3 wins, after 2 has found its key in use. 1 ignores its context, and ends last.
		bodies := []*body{newBody("late"), newBody("in use"), newBody("won")}
		var winning context.Context
		m := retry.New(retry.Policy{Safety: retry.KeyAuto, Hedge: time.Second, Outlives: true})
		resp, err := fetch(t.Context(), m, func(ctx context.Context) (*http.Response, error) {
			n := retry.Attempt(ctx) - 1
			time.Sleep([]time.Duration{time.Minute, 1500 * ms, time.Second}[n])
			if n == 2 {
				winning = ctx
			}
			return response([]int{200, 409, 201}[n], bodies[n]), nil
		})
		equal(t, "error", err, nil)
		equal(t, "status", resp.StatusCode, 201)
		time.Sleep(time.Hour)
		for i, want := range []int32{1, 1, 0} {
			equal(t, "closes", bodies[i].closes.Load(), want)
		}
		equal(t, "winner's context", winning.Err(), nil)
		resp.Body.Close()
		equal(t, "winner's context after Close", winning.Err(), context.Canceled)
	})
}

func TestHedgedAttemptsNeverShareAReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := strings.NewReader("payload")
		winner, _, _ := race(t.Context(), hedged(ms), []lap{{time.Second, nil}, {0, nil}}, retrywrap.Rewind("r", &r))
		equal(t, "winner", winner, 1)
	})
}

func TestPanicAndGoexitInAHedgeReachTheCaller(t *testing.T) {
	for name, c := range map[string]struct {
		leave func()
		want  error
	}{
		"panic":  {func() { panic(errBoom) }, errBoom},
		"Goexit": {runtime.Goexit, nil},
	} {
		bubble(t, name, func(t *testing.T) {
			var firstEnded atomic.Bool
			recovered := make(chan any)
			go func() {
				defer func() { recovered <- recover() }()
				_, _ = retry.Hedge(t.Context(), hedged(ms), func(ctx context.Context) (int, error) {
					if retry.Attempt(ctx) == 2 {
						c.leave()
					}
					defer firstEnded.Store(true)
					return 0, hang(ctx)
				})
				t.Error("the call returned")
			}()
			equal[any](t, "recovered", <-recovered, c.want)
			synctest.Wait()
			equal(t, "the other attempt has ended", firstEnded.Load(), true)
		})
	}
}

func TestPanicOfAHedgesLoserIsNotLost(t *testing.T) {
	const child = "RETRY_TEST_LOSER_PANICS"
	if os.Getenv(child) == "" {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), child+"=1")
		out, _ := cmd.CombinedOutput()
		contains(t, string(out), "panic: too late")
		return
	}
	synctest.Test(t, func(t *testing.T) {
		_, _ = retry.Hedge(t.Context(), hedged(ms), func(ctx context.Context) (int, error) {
			if retry.Attempt(ctx) == 1 {
				<-ctx.Done()
				panic("too late")
			}
			return 0, nil
		})
	})
}

func TestHedgeInFlightMayHaveBeenApplied(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := retry.New(retry.Policy{Safety: retry.Idempotent, Hedge: time.Second, MaxAttempts: 2, Deadline: 2 * time.Second, Uninterruptible: true})
		_, _, err := race(t.Context(), m, []lap{{time.Hour, nil}, {1500 * ms, errNotApplied}})
		stopped(t, err, retry.ErrDeadline, 2)
		equal(t, "class for a wrapper above", classOf(t, retry.Policy{}, err), retry.ClassTransient)
		_, err = play(t.Context(), method(retry.Atomic), err)
		equal(t, "MaybeApplied above", retry.MaybeApplied(err), true)
	})
}

func TestKeyedHedgeKeepsTheRealAnswer(t *testing.T) {
	const s = time.Second
	declined, inUse, conflict := errors.New("declined"), errors.New("in use"), status(409)
	for name, laps := range map[string][]lap{
		"a later refusal":           {{s + ms, declined}, {s, inUse}},
		"an earlier refusal":        {{2 * s, declined}, {ms, inUse}},
		"a later failure":           {{s + ms, declined}, {s, errTransient}},
		"the first finds it in use": {{s + ms, conflict}, {s, declined}},
		"and is the last to end":    {{2 * s, conflict}, {ms, declined}},
	} {
		bubble(t, name, func(t *testing.T) {
			_, _, err := race(t.Context(), retry.New(retry.Policy{Safety: retry.KeyAuto, Hedge: s, MaxAttempts: 2}), laps)
			equal(t, "error", err, declined)
		})
	}
}

func TestHedgeWaitsForLosersThatUseTheCallersMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for want, args := range map[time.Duration][]retry.Arg{ms: nil, time.Second: {retrywrap.Borrowed()}} {
			start := time.Now()
			_, _ = retry.Hedge(t.Context(), hedged(ms), func(ctx context.Context) (int, error) {
				if retry.Attempt(ctx) == 1 {
					time.Sleep(time.Second)
				}
				return 0, nil
			}, args...)
			equal(t, "time taken", time.Since(start), want)
		}
		time.Sleep(time.Second)
	})
}

type closerFunc func()

func (f *closerFunc) Close() error {
	(*f)()
	return nil
}

func TestLateLoserIsClosedAlthoughClosingAnotherPanics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := retry.New(retry.Policy{Safety: retry.Idempotent, Hedge: time.Second, Outlives: true})
		var closed atomic.Bool
		closers := []closerFunc{func() { panic("close") }, func() { closed.Store(true) }, func() {}}
		defer func() {
			equal(t, "panic", recover(), any("close"))
			time.Sleep(time.Minute)
			equal(t, "the late loser is closed", closed.Load(), true)
		}()
		_, _ = retry.Hedge(t.Context(), m, func(ctx context.Context) (*closerFunc, error) {
			i := retry.Attempt(ctx) - 1
			time.Sleep([]time.Duration{3, 20, 5}[i] * time.Second)
			result := &closers[i]
			retrywrap.Hold(ctx, &result)
			return result, []error{errTransient, nil, nil}[i]
		})
	})
}
