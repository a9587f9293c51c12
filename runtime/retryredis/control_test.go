package retryredis_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrycontrol"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

func TestALiveLimitIsSharedAndOutlastsOtherChanges(t *testing.T) {
	s, first, second := startRedis(t), retrycontrol.New(), retrycontrol.New()
	const limit = "rate-limit 1/h burst=2 wait=0s methods=Get,Put"
	check(t, first.Set(limit))
	a, b := store(s.client(), []string{"Get Put List"}, first.Option()), store(s.client(), []string{"Get Put List"}, second.Option())
	check(t, second.Set(limit))
	for _, args := range [][]retry.Arg{nil, {retrywrap.Partition("a")}} {
		expect(t, a["Get"], nil, 1, nil, args...)
		expect(t, b["Put"], nil, 1, nil, args...)
		check(t, second.Set(limit+"; max-attempts 2"))
		expect(t, b["Get"], nil, 0, retry.ErrRateLimited, args...)
		if got := admitted(a["List"], 2, args...) + admitted(b["List"], 2, args...); got != 3 {
			t.Errorf("the declared limit admitted %d calls, want 3", got)
		}
	}

	check(t, second.Set(""))
	expect(t, b["Get"], nil, 0, retry.ErrRateLimited) // the declared limit again, which List has used up
}

func TestALiveLimitGoesOnFromTheOneItReplaces(t *testing.T) {
	s, control := startRedis(t), retrycontrol.New()
	m := method(retry.Policy{RateLimit: hourly(1)}, share(s.client()), control.Option())
	expect(t, m, nil, 1, nil)
	check(t, control.Set("rate-limit 2/h wait=0s"))
	expect(t, m, nil, 0, retry.ErrRateLimited)
	check(t, control.Set("rate-limit 100/s wait=10s"))
	expect(t, m, nil, 1, nil)
}

func TestTakingBackALowLimitFreesItsQueue(t *testing.T) {
	control := retrycontrol.New()
	m := method(retry.Policy{RateLimit: perSecond(100)}, share(startRedis(t).client()), control.Option())
	check(t, control.Set("rate-limit 1/h"))
	expect(t, m, nil, 1, nil)
	result := make(chan int)
	go func() { result <- admitted(m, 3) }()
	eventually(t, "a call waits", func() bool { return control.Snapshot().Methods[0].Guards.Waiting == 1 })
	if check(t, control.Set("")); <-result != 3 {
		t.Error("a call failed")
	}
}

func TestABreakerThatIsHeldOpenStaysLocal(t *testing.T) {
	s, control := startRedis(t), retrycontrol.New()
	held := method(retry.Policy{}, share(s.client()), control.Option())
	check(t, control.Set("breaker open"))
	expect(t, held, nil, 0, retry.ErrBreakerOpen)
	expect(t, method(retry.Policy{}, share(s.client())), failing(1), 2, nil)
}

func TestAShorterLiveCooldownCutsShortTheFleets(t *testing.T) {
	control := retrycontrol.New()
	m := method(retry.Policy{Breaker: opensAfter(2, time.Hour)}, share(startRedis(t).client()), control.Option())
	expect(t, m, failing(2), 2, retry.ErrBreakerOpen)
	check(t, control.Set("breaker failures=5 cooldown=100ms"))
	_, _ = call(m, failing(1)) // from which it learns of the fleet's hour
	eventually(t, "a probe passes", func() bool { return admitted(m, 1) == 1 })
}

func TestASnapshotShowsWhatTheFleetHasDone(t *testing.T) {
	s, control := startRedis(t), retrycontrol.New()
	policy := func() retry.Policy {
		return retry.Policy{RateLimit: perSecond(1000), MaxAttempts: 21, MaxHint: time.Hour, NoBreaker: true}
	}
	m := method(policy(), share(s.client()), control.Option())
	defer runtime.KeepAlive(m) // a control does not
	guards := func() retrycontrol.Guards { return control.Snapshot().Methods[0].Guards }

	start := time.Now()
	expect(t, method(policy(), share(s.client())), failing(21), 21, retry.ErrExhausted)
	expect(t, m, failing(1), 2, nil)
	if got := guards().Tokens; got < 80 || got > 81+time.Since(start).Seconds() {
		t.Errorf("the budget shows %v tokens, want 80", got)
	}

	expect(t, method(policy(), share(s.client()), retry.WithMaxAttempts(1)), []error{retry.After(errDown, time.Hour)}, 1, retry.ErrExhausted)
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() {
		var err error
		for err == nil { // a turn that it booked before the pause may still be good
			err = retry.Do(ctx, m, func(context.Context) error { return nil })
		}
		result <- err
	}()
	eventually(t, "the pause and the queue show", func() bool { return guards().Paused > time.Minute && guards().Waiting == 1 })
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) || guards().Waiting != 0 {
		t.Errorf("got %v with %d waiting", err, guards().Waiting)
	}
}
