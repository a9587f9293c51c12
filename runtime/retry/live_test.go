package retry_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

func TestWaitingCallGoesOnUnderTheLatestSettings(t *testing.T) {
	for name, c := range map[string]struct {
		opts     []retry.Option
		attempts int
		took     time.Duration
	}{
		"one attempt": {[]retry.Option{retry.WithMaxAttempts(1)}, 1, 11 * time.Second},
		"a longer backoff": {[]retry.Option{
			retry.WithBackoff(retry.Fixed{Wait: time.Hour, Jitter: retry.NoJitter}), retry.WithMaxAttempts(3),
		}, 3, 61 * time.Minute},
	} {
		bubble(t, name, func(t *testing.T) {
			live := retry.WithControl(func([]*retry.Method) {})
			m := idempotent(live, retry.WithMaxAttempts(retry.Unlimited), retry.WithBackoff(retry.Fixed{Wait: time.Minute, Jitter: retry.NoJitter}))
			time.AfterFunc(10500*ms, func() { m.Override(c.opts...) })
			_, err := play(retry.WithOptions(t.Context(), retry.WithMaxAttempts(9)), m, errTransient)
			equal(t, "Elapsed", stopped(t, err, retry.ErrExhausted, c.attempts).Elapsed, c.took)
		})
	}
}

func TestWaitingWorkerMakesItsAttemptWhenItsSettingsAreLifted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		open := retry.NewBreaker(retry.BreakerConfig{Failures: 1, Cooldown: time.Hour})
		done, _ := open.Allow()
		done(retry.OutcomeFailed)
		m := idempotent(retry.WithControl(func([]*retry.Method) {}))
		m.Override(retry.WithMaxAttempts(retry.Unlimited), retry.WithBreaker(open))
		time.AfterFunc(time.Minute, func() { m.Override() })
		_, err := play(t.Context(), m, nil)
		equal(t, "error", err, nil)
	})
}
