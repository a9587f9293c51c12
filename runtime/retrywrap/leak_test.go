package retrywrap_test

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

// A permits breaker counts the permits that it has not had back.
type permits struct{ out atomic.Int32 }

func (p *permits) State() retry.BreakerState { return retry.BreakerClosed }

func (p *permits) Allow() (func(retry.Outcome), bool) {
	p.out.Add(1)
	return func(retry.Outcome) { p.out.Add(-1) }, true
}

func TestAPanicReleasesEverything(t *testing.T) {
	s, breaker := new(server), new(permits)
	m := newMethod(retry.WithBreaker(breaker)).Method
	for _, run := range []func(){
		func() { _ = s.sink(t.Context(), m, func(byte) error { panic(errBoom) }) },
		func() { s.seq(t.Context(), m, retrywrap.ByField)(func(byte, error) bool { panic(errBoom) }) },
		func() {
			_, _ = retrywrap.Open(t.Context(), m, retrywrap.NoResume, func(context.Context, *retrywrap.Stream) (int, error) { panic(errBoom) })
		},
	} {
		func() {
			defer func() {
				if p := recover(); p != errBoom || breaker.out.Load() != 0 {
					t.Errorf("recovered %v, with %d permits out", p, breaker.out.Load())
				}
			}()
			run()
		}()
	}
	s.expectReleased(t)
}

func TestADroppedStreamGivesItsPermitBack(t *testing.T) {
	s, breaker := new(server), new(permits)
	m := newMethod(retry.WithBreaker(breaker), retry.WithTimeout(time.Hour)).Method
	ctx, cancel := context.WithCancel(t.Context())
	_ = s.seq(ctx, m, retrywrap.NoResume)
	_, _ = s.reader(ctx, m)
	_, _ = s.receiver(ctx, m)
	done := s.openings[0].ctx.Done() // as a client's goroutine has it
	s.openings = nil
	collectUntil(t, "the permits are back", func() bool { return breaker.out.Load() == 0 })

	cancel()
	collectUntil(t, "the source hears of the cancellation", func() bool {
		select {
		case <-done:
			return true
		default:
			return false
		}
	})
}

func TestADroppedStreamLeavesItsParent(t *testing.T) {
	for _, timeout := range []time.Duration{0, time.Hour} {
		type key struct{}
		value := new([64]byte)
		alive := weak.Make(value)
		_, _ = new(server).reader(context.WithValue(t.Context(), key{}, value), newMethod(retry.WithTimeout(timeout)).Method)
		collectUntil(t, "the call's context is garbage", func() bool { return alive.Value() == nil })
	}
}

func collectUntil(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !happened(); runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func TestAnItemCostsNoAllocation(t *testing.T) {
	m := newMethod().Method
	allocations := func(items int64) float64 {
		return testing.AllocsPerRun(10, func() {
			_ = retrywrap.Feed(context.Background(), m, retrywrap.ByField, func(_ context.Context, s *retrywrap.Stream) error {
				for i := range items {
					_ = s.Deliver(func() error { retrywrap.Mark(s, i+1); return nil })
				}
				return nil
			})
		})
	}
	if one, many := allocations(1), allocations(1000); many > one+10 {
		t.Errorf("%v allocations for one item, and %v for 1,000", one, many)
	}
}
