package classes

import (
	"context"
	"testing"

	"github.com/retrygen/retrygen/runtime/retry"
)

type caller func(context.Context) error

func (c caller) Call(ctx context.Context) error { return c(ctx) }

// wantAttempts checks how often a wrapper makes a call that fails.
func wantAttempts(t *testing.T, want int, call caller) {
	t.Helper()
	attempts := 0
	err := NewRetryingHangsUp(caller(func(ctx context.Context) error {
		attempts++
		return call(ctx)
	}), retry.WithBackoff(retry.Fixed{})).Call(t.Context())
	if attempts != want || err == nil {
		t.Errorf("%d attempts, want %d: %v", attempts, want, err)
	}
}
