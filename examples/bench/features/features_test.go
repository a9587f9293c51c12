package features

import (
	"fmt"
	"testing"
)

func BenchmarkFeature(b *testing.B) {
	b.Run("peers", benchmark(peerCall))
	for _, f := range features {
		b.Run(f.name, benchmark(f.wrapped(1)))
		if f.large > 0 {
			b.Run(fmt.Sprint(f.name, "/large"), benchmark(f.wrapped(f.large)))
		}
	}
}

func TestAllocationsDoNotGrowWithSize(t *testing.T) {
	allocations := func(call func() error) float64 {
		return testing.AllocsPerRun(100, func() {
			if err := call(); err != nil {
				t.Fatal(err)
			}
		})
	}
	for _, f := range features {
		if small, large := allocations(f.wrapped(1)), allocations(f.wrapped(f.large)); large > small {
			t.Errorf("%s: %v allocations, and %v when it is large", f.name, small, large)
		}
	}
}
