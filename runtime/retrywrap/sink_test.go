package retrywrap_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

func TestATimeoutResumesASinkThatHasStalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{plans: []plan{{slow: time.Hour}, {send: 2, idle: time.Hour, err: errBoom}}}
		got, err := shapes["sink"](t.Context(), s, newMethod(retry.WithTimeout(5*second)).Method)
		expect(t, got, err, text, nil)
		expectGaps(t, s, 6*second, 6*second)
		s.expectReleased(t)
	})
}

func TestATimeoutLeavesOutTheSinksOwnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := new(server)
		err := s.sink(t.Context(), newMethod(retry.WithTimeout(second)).Method, func(byte) error {
			time.Sleep(time.Minute)
			return nil
		})
		if err != nil || len(s.openings) != 1 {
			t.Errorf("got %v after %d openings", err, len(s.openings))
		}
	})
}

func TestADeadlineBoundsTheWholeCallOfASink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, m, start := &server{always: plan{send: 1, idle: 3 * second, err: errTransient}}, newMethod(retry.WithDeadline(10*second)), time.Now()
		got, err := shapes["sink"](t.Context(), s, m.Method)
		expect(t, got, err, "abc", retry.ErrDeadline)
		expect(t, time.Since(start).String(), err, "10s", context.DeadlineExceeded)
		s.expectReleased(t)
		m.expectEnd(t, retry.ErrDeadline)
	})
}
