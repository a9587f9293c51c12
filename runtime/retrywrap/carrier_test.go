package retrywrap_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

func TestFirstAttemptWithAResultToHoldGetsTheCallersRequest(t *testing.T) {
	m := retry.New(retry.Policy{Safety: retry.Idempotent, Outlives: true})
	req := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
	var own []bool
	_ = retry.Do(req.Context(), m, func(ctx context.Context) error {
		own = append(own, retrywrap.WithContext(ctx, req) == req)
		return retry.Transient(io.ErrUnexpectedEOF)
	})
	if !slices.Equal(own, []bool{true, false, false}) {
		t.Errorf("the attempts had the caller's request: %v", own)
	}
}
