// Package scale measures memory: of a wrapper, of a waiting call, and after many calls.
package scale

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/examples/bench/internal/report"
	"github.com/retrygen/retrygen/examples/bench/peers"
	"github.com/retrygen/retrygen/runtime/retry"
)

// memory is what is in use after a collection, in bytes.
type memory struct{ heap, stack float64 }

func inUse() memory {
	runtime.GC()
	runtime.GC() // the first only moves what pools hold aside
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return memory{float64(m.HeapAlloc), float64(m.StackInuse)}
}

// sizeOf returns the heap that one value from build keeps.
func sizeOf[T any](build func() T) float64 {
	kept := make([]T, 1000)
	before := inUse()
	for i := range kept {
		kept[i] = build()
	}
	size := (inUse().heap - before.heap) / float64(len(kept))
	runtime.KeepAlive(kept)
	return size
}

// methodSize returns what one more method adds to a wrapper.
func methodSize() float64 {
	wrapper := func(methods int) func() []*retry.Method {
		policies := map[string]retry.Policy{}
		for i := range methods {
			policies[fmt.Sprint("Method", i)] = retry.Policy{Safety: retry.Idempotent}
		}
		return func() []*retry.Method { // a generated wrapper keeps the methods and drops the map
			fields := make([]*retry.Method, 0, methods)
			for _, m := range retry.NewMethods("peers.Service", policies) {
				fields = append(fields, m)
			}
			return fields
		}
	}
	return (sizeOf(wrapper(128)) - sizeOf(wrapper(64))) / 64
}

// A shaky service fails the first attempt for each key.
type shaky struct {
	peers.Service // only Get is used
	tried         []bool
}

func (s *shaky) Get(_ context.Context, id int) (peers.User, error) {
	if !s.tried[id] {
		s.tried[id] = true
		return peers.User{}, peers.ErrUnavailable
	}
	return peers.User{ID: id}, nil
}

// A crowd is the state of many calls that wait for a retry at once.
type crowd struct {
	each       memory
	goroutines int // besides those of the callers
	succeeded  int
}

// waiting has n calls wait at once in what wrap returns, and then lets them finish.
func waiting(t *testing.T, n int, wrap func(peers.Service) peers.Service) (c crowd) {
	synctest.Test(t, func(t *testing.T) {
		service, errs := wrap(&shaky{tried: make([]bool, n)}), make([]error, n)
		before, goroutines := inUse(), runtime.NumGoroutine()
		var calls sync.WaitGroup
		for id := range n {
			calls.Go(func() { _, errs[id] = service.Get(t.Context(), id) })
		}
		synctest.Wait()
		after := inUse()
		c.each = memory{(after.heap - before.heap) / float64(n), (after.stack - before.stack) / float64(n)}
		c.goroutines = runtime.NumGoroutine() - goroutines - n
		calls.Wait()
		for _, err := range errs {
			if err == nil {
				c.succeeded++
			}
		}
	})
	return c
}

// patient is the generated wrapper with a budget that lets n calls wait.
func patient(n int) func(peers.Service) peers.Service {
	return func(s peers.Service) peers.Service {
		return peers.NewRetryingService(s, retry.WithBudget(retry.NewBudget(retry.BudgetConfig{Burst: n})),
			retry.WithBackoff(retry.Fixed{Wait: time.Second}))
	}
}

// A bareLoop is the least that a waiting call can cost: a goroutine and a timer.
type bareLoop struct{ peers.Service }

func (b bareLoop) Get(ctx context.Context, id int) (peers.User, error) {
	if u, err := b.Service.Get(ctx, id); err == nil {
		return u, nil
	}
	select {
	case <-time.After(time.Second):
	case <-ctx.Done():
	}
	return b.Service.Get(ctx, id)
}

// Report prints the sizes.
func Report(t *testing.T, out io.Writer) {
	const n, calls = 100_000, 2_000_000
	bare := func(s peers.Service) peers.Service { return bareLoop{s} }
	waiting(t, n, bare) // Go keeps a record of each goroutine for the next, so fill that store first
	floor, ours := waiting(t, n, bare), waiting(t, n, patient(n))
	if ours.succeeded != n || ours.goroutines != 0 {
		t.Fatalf("of %d waiting calls %d succeeded, with %d goroutines more", n, ours.succeeded, ours.goroutines)
	}

	table := report.Table{{"Memory", "Heap, bytes", "Stack, bytes"}}
	whole := func(bytes float64) string { return fmt.Sprintf("%.0f", bytes) }
	table.Add("A wrapper of 3 methods", whole(sizeOf(func() peers.Service { return peers.NewRetryingService(nil) })), "")
	table.Add("Each further method", whole(methodSize()), "")
	table.Add("Each of 100,000 calls waiting at once", whole(ours.each.heap), whole(ours.each.stack))
	table.Add("The same in a bare loop with a timer", whole(floor.each.heap), whole(floor.each.stack))
	table.Add("Growth in all over 2,000,000 calls", whole(growth(t, calls)), "")
	table.Print(out)
}
