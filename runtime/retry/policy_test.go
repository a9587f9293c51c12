package retry_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

func decide(wait time.Duration, again bool) retry.Option {
	return retry.WithDecider(func(context.Context, retry.Event) (time.Duration, bool) { return wait, again })
}

func TestDeciderSeesEachRetryThatWouldFollow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked []string
		m := idempotent(oneSecond, retry.WithDecider(func(_ context.Context, e retry.Event) (time.Duration, bool) {
			asked = append(asked, fmt.Sprint(e.Attempt, " ", e.Err, " ", e.Elapsed, " ", e.Wait))
			return 2 * e.Wait, true
		}))
		err := retry.Do(t.Context(), m, func(context.Context) error { time.Sleep(time.Minute); return errTransient })
		stopped(t, err, retry.ErrExhausted, 3)
		_, _ = play(t.Context(), m, errPermanent)
		equal(t, "questions", fmt.Sprint(asked), "[1 boom 1m0s 1s 2 boom 2m2s 1s]")
	})
}

func TestWhatADeciderCanAndCannotDo(t *testing.T) {
	slow := retry.WithDecider(func(context.Context, retry.Event) (time.Duration, bool) { time.Sleep(time.Minute); return 0, true })
	for name, c := range map[string]struct {
		m        *retry.Method
		failure  error
		reason   error
		attempts int
		took     time.Duration
	}{
		"stop":                    {idempotent(decide(0, false)), errTransient, retry.ErrExhausted, 1, 0},
		"fit a deadline":          {idempotent(oneSecond, retry.WithDeadline(5*ms), decide(ms, true)), errTransient, retry.ErrExhausted, 3, 2 * ms},
		"not undercut a hint":     {idempotent(decide(-1, true)), retry.After(errBoom, time.Second), retry.ErrExhausted, 3, 2 * time.Second},
		"not pass the deadline":   {idempotent(retry.WithDeadline(time.Second), decide(time.Hour, true)), errTransient, retry.ErrDeadline, 1, 0},
		"not block past it":       {idempotent(retry.WithDeadline(time.Second), slow), errTransient, retry.ErrDeadline, 1, time.Minute},
		"nor past max-elapsed":    {idempotent(retry.WithMaxElapsed(time.Second), slow), errTransient, retry.ErrExhausted, 1, time.Minute},
		"not repeat the unmarked": {method(retry.Unmarked, decide(0, true)), errNotApplied, retry.ErrUnsafe, 1, 0},
	} {
		bubble(t, name, func(t *testing.T) {
			_, err := play(t.Context(), c.m, c.failure)
			equal(t, "Elapsed", stopped(t, err, c.reason, c.attempts).Elapsed, c.took)
		})
	}
}

func TestMaxElapsedStopsRetriesAndLeavesTheAttemptAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := idempotent(oneSecond, retry.WithMaxAttempts(retry.Unlimited), retry.WithMaxElapsed(10*time.Second))
		err := retry.Do(t.Context(), m, func(ctx context.Context) error {
			time.Sleep(2 * time.Second)
			equal(t, "context's error", ctx.Err(), nil)
			return errTransient
		})
		equal(t, "Elapsed", stopped(t, err, retry.ErrExhausted, 4).Elapsed, 11*time.Second)
	})
}

func TestWorkerWaitsOutWhatStopsOtherCalls(t *testing.T) {
	for name, c := range map[string]struct {
		opt     func() retry.Option
		failure error
	}{
		"an open breaker": {func() retry.Option { return retry.WithBreaker(tripped(1)) }, errTransient},
		"a spent budget":  {func() retry.Option { return retry.WithBudget(retry.NewBudget(retry.BudgetConfig{Burst: 1})) }, errTransient},
		"a long hint":     {func() retry.Option { return retry.Option{} }, retry.After(errBoom, time.Hour)},
	} {
		bubble(t, name, func(t *testing.T) {
			start := time.Now()
			attempts, err := play(t.Context(), idempotent(c.opt(), retry.WithMaxAttempts(retry.Unlimited)), c.failure, c.failure, c.failure, c.failure, nil)
			equal(t, "error", err, nil)
			equal(t, "attempts", attempts, 5)
			equal(t, "it waited", time.Since(start) >= 3*time.Second, true)
		})
	}
}

func TestWhatEndsAWorker(t *testing.T) {
	open := func() retry.Option {
		b := retry.NewBreaker(retry.BreakerConfig{Failures: 1, Cooldown: 24 * time.Hour})
		done, _ := b.Allow()
		done(retry.OutcomeFailed)
		return retry.WithBreaker(b)
	}
	unlimited := retry.WithMaxAttempts(retry.Unlimited)
	synctest.Test(t, func(t *testing.T) {
		_, err := play(t.Context(), idempotent(unlimited, open(), retry.WithDeadline(time.Minute)), nil)
		equal(t, "Elapsed", stopped(t, err, retry.ErrDeadline, 0).Elapsed, time.Minute)

		_, err = play(t.Context(), idempotent(unlimited, open(), retry.WithMaxElapsed(time.Minute)), nil)
		equal(t, "in time", stopped(t, err, retry.ErrExhausted, 0).Elapsed <= time.Minute, true)

		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Hour, cancel)
		_, err = play(ctx, idempotent(unlimited, open()), nil)
		stopped(t, err, context.Canceled, 0)

		_, err = play(t.Context(), method(retry.Unmarked, unlimited, open()), nil)
		stopped(t, err, retry.ErrBreakerOpen, 0)
		_, err = play(t.Context(), method(retry.Atomic, unlimited), errNotApplied, errTransient)
		stopped(t, err, retry.ErrUnsafe, 2)
	})
}

func TestOptionsOfOneCall(t *testing.T) {
	m, five := idempotent(), retry.WithOptions(t.Context(), retry.WithMaxAttempts(5))
	attempts := func(ctx context.Context, m *retry.Method) int {
		n, _ := play(ctx, m, errTransient)
		return n
	}
	equal(t, "with them", attempts(five, m), 5)
	equal(t, "afterwards", attempts(t.Context(), m), 3)
	equal(t, "unmarked", attempts(five, method(retry.Unmarked)), 1)
	equal(t, "added to", attempts(retry.WithOptions(five, noWait), m), 5)
	equal(t, "replaced", attempts(retry.WithOptions(five, retry.WithMaxAttempts(2)), m), 2)
	equal(t, "under a key", attempts(retry.WithIdempotencyKey(five, "k"), m), 5)
	equal(t, "for another method", attempts(retry.WithOptions(t.Context(), retry.ForMethod("Put", retry.WithMaxAttempts(5))), m), 3)
	equal(t, "for this method", attempts(retry.WithOptions(t.Context(), retry.ForMethod("G*", retry.WithMaxAttempts(5))), m), 5)
	_ = retry.Do(five, m, func(ctx context.Context) error {
		equal(t, "nested", attempts(ctx, idempotent()), 3)
		equal(t, "nested with others", attempts(retry.WithOptions(ctx, noWait), idempotent()), 3)
		return nil
	})
	contains(t, fmt.Sprint(panicOf(func() { retry.WithOptions(five, retry.ForMethod("Get", retry.WithBreaker(nil))) })), "cannot change guards")

	synctest.Test(t, func(t *testing.T) {
		err := retry.Do(retry.WithOptions(t.Context(), retry.WithTimeout(time.Second)), idempotent(), hang)
		equal(t, "Elapsed", stopped(t, err, retry.ErrExhausted, 3).Elapsed, 3*time.Second)
	})
}

func TestOptionsOfOneCallLeaveKeysAsTheyWere(t *testing.T) {
	keys := func(with func(context.Context) context.Context) [2]string {
		return inEachAttempt(with(retry.WithIdempotencyKey(t.Context(), "k")), method(retry.KeyAuto), func(ctx context.Context) [2]string {
			return [...]string{keyOf(with(ctx), named("Put", retry.KeyAuto)), keyOf(ctx, named("Put", retry.KeyAuto))}
		})[0]
	}
	equal(t, "keys", keys(func(ctx context.Context) context.Context { return retry.WithOptions(ctx, noWait) }), keys(func(ctx context.Context) context.Context { return ctx }))
}

func TestForMethodTakesAGlob(t *testing.T) {
	methods := store(noWait, retry.ForMethod("?e*", retry.WithTimeout(time.Hour), retry.WithMaxAttempts(7)), retry.ForMethod("G*", retry.WithMaxAttempts(4)))
	get, _ := play(t.Context(), methods["Get"], errTransient)
	length, _ := play(t.Context(), methods["Len"], errTransient)
	equal(t, "attempts", fmt.Sprint(get, length), "4 7")
	for _, pattern := range []string{"Put*", "[Get"} {
		contains(t, fmt.Sprint(panicOf(func() { store(retry.ForMethod(pattern)) })), "guards no method")
	}
	equal(t, "a relative's method", panicOf(func() { store(retrywrap.NewGroup([]retry.Option{retry.ForMethod("Put*")}, "PutUser").Options()...) }), nil)
}

func TestLastErrorComesBackAsItIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		last := func(safety retry.Safety, opts ...retry.Option) *retry.Method {
			return retry.New(retry.Policy{Safety: safety, LastError: true}, opts...)
		}
		for _, m := range []*retry.Method{last(retry.Idempotent), last(retry.Unmarked), last(retry.Idempotent, retry.WithBreaker(retry.NewBreaker(retry.BreakerConfig{Failures: 1})))} {
			_, err := play(t.Context(), m, errTransient)
			equal(t, "error", err, errBoom)
		}
		_, err := play(t.Context(), last(retry.Idempotent, retry.WithBreaker(tripped(1))), nil)
		stopped(t, err, retry.ErrBreakerOpen, 0)
		ctx, cancel := context.WithTimeout(t.Context(), ms)
		defer cancel()
		equal(t, "error", retry.Do(ctx, last(retry.Idempotent), hang), context.DeadlineExceeded)

		_, refused := play(t.Context(), idempotent(retry.WithBreaker(tripped(1))), nil)
		_, err = play(t.Context(), last(retry.Idempotent), errTransient, refused)
		equal(t, "MaybeApplied after a write and an inner refusal", retry.MaybeApplied(err), true)
	})
}

func TestErrorMapSeesGiveUpsAlone(t *testing.T) {
	errOwn := errors.New("own")
	own := retry.WithErrorMap(func(e *retry.Error) error { return fmt.Errorf("%w after %d", errOwn, e.Attempts) })
	_, err := play(t.Context(), method(retry.Atomic, own), errNotApplied)
	equal(t, "text", err.Error(), "own after 3")
	equal(t, "MaybeApplied", retry.MaybeApplied(err), true)
	_, err = play(t.Context(), idempotent(own), errPermanent)
	equal(t, "a permanent error", err, errBoom)
	_, err = play(t.Context(), idempotent(retry.WithErrorMap(func(*retry.Error) error { return nil })), errTransient)
	stopped(t, err, retry.ErrExhausted, 3)

	m := withFallback(retry.Idempotent, own)
	_, cause := play(t.Context(), m, errTransient)
	equal(t, "falls back", m.ShouldFallBack(cause), true)
	matches(t, m.FellBack(cause, cause), errOwn)
	matches(t, m.FellBack(cause, io.ErrUnexpectedEOF), errOwn)
}

func TestFirstAttemptThatCannotBeRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		for _, ctx := range []context.Context{t.Context(), cancelled} {
			attempts, _ := play(ctx, retry.New(retry.Policy{Safety: retry.Idempotent, AlwaysAttempt: true, Breaker: tripped(1)}), errTransient)
			equal(t, "attempts", attempts, 1)
		}
	})
}

func TestClassAndHintOfAnError(t *testing.T) {
	_, gaveUp := play(t.Context(), method(retry.Unmarked), status(429, "Retry-After", "7"))
	for _, c := range []struct {
		err   error
		class retry.Class
		hint  time.Duration
	}{
		{nil, retry.ClassUnknown, 0},
		{errBoom, retry.ClassUnknown, 0},
		{&cyclicError{}, retry.ClassUnknown, 0},
		{status(404), retry.ClassPermanent, 0},
		{retry.After(errNotApplied, ms), retry.ClassNotApplied, ms},
		{status(503, "Retry-After", "2"), retry.ClassTransient, 2 * time.Second},
		{gaveUp, retry.ClassTransient, 7 * time.Second},
	} {
		hint, ok := retry.HintOf(c.err)
		equal(t, fmt.Sprint(c.err), fmt.Sprint(retry.ClassOf(c.err), hint, ok), fmt.Sprint(c.class, c.hint, c.hint > 0))
	}
}
