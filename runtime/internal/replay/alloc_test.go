package replay_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

// allocations counts those of a first success with value. One is its variable.
func allocations[T any](value T) float64 {
	m := method()
	return testing.AllocsPerRun(100, func() {
		variable := value
		_ = retry.Do(context.Background(), m, func(context.Context) error { return nil }, retrywrap.Rewind("v", &variable))
	})
}

// This one fails if Rewind grows too large to be inlined.
func TestSnapshotStaysOnTheStack(t *testing.T) {
	req := must(http.NewRequest(http.MethodPut, "http://127.0.0.1/", strings.NewReader(text)))
	req.Header.Set("Accept", "*/*")
	if n := allocations(req); n > 1 {
		t.Errorf("%v allocations with a request", n)
	}
	if n := allocations[io.Reader](strings.NewReader(text)); n > 2 {
		t.Errorf("%v allocations with a reader", n)
	}
}
