package retryarg_test

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryarg"
)

// This one fails if Inspect grows too large to be inlined.
func TestInspectAllocatesOnlyItsCopies(t *testing.T) {
	for want, values := range [][]any{
		{1, "two", nil, time.Now(), []byte("five"), []any{6}},
		{1, new(node)},
	} {
		got := testing.AllocsPerRun(100, func() {
			_ = retry.Do(context.Background(), method, func(context.Context) error { return nil }, retryarg.Inspect("v", values...))
		})
		if got > float64(want) {
			t.Errorf("%v allocations, want %d", got, want)
		}
	}
}

func TestEveryPointerInAListIsPutBack(t *testing.T) {
	counts := make([]int, 20)
	var values []any
	for i := range counts {
		values = append(values, &counts[i])
	}
	err := retry.Do(t.Context(), method, func(context.Context) error {
		for i := range counts {
			counts[i]++
		}
		return io.ErrUnexpectedEOF
	}, retryarg.Inspect("v", values...))
	for i, count := range counts {
		if !errors.Is(err, retry.ErrExhausted) || count != 1 {
			t.Errorf("got %v, and value %d is %d", err, i, count)
		}
	}
}

func TestMapInAnAnyStopsACallIfItsLengthChanged(t *testing.T) {
	type jobs struct{ Pending, Done map[int]bool }
	j := &jobs{map[int]bool{1: true}, map[int]bool{}}
	if repeats(j, func() { j.Done[1] = true; delete(j.Pending, 1) }) {
		t.Error("a call that moved an entry was repeated")
	}
	if m := (map[int]int{}); repeats(m, func() { m[1] = 1 }) {
		t.Error("a call that added an entry was repeated")
	}
	if j := new(jobs); !repeats(j, func() { j.Done = map[int]bool{1: true} }) {
		t.Error("the attempt's own map stopped the call")
	}
}

func TestValueInAnAnyIsHedgedUnlessAnAttemptCouldChangeIt(t *testing.T) {
	for want, value := range map[int32]any{1: new(node), 2: []node{{value: "filter"}}} {
		synctest.Test(t, func(t *testing.T) {
			m := retry.New(retry.Policy{Safety: retry.Idempotent, Hedge: time.Second, MaxAttempts: 2})
			var attempts atomic.Int32
			_, _ = retry.Hedge(t.Context(), m, func(context.Context) (int, error) {
				attempts.Add(1)
				time.Sleep(time.Minute)
				return 0, nil
			}, retryarg.Inspect("v", value))
			if got := attempts.Load(); got != want {
				t.Errorf("%d attempts with a %T, want %d", got, value, want)
			}
		})
	}
}
