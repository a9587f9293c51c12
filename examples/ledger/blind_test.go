// Blind retries share a reader with the failed attempt, which is a data race.

//go:build !race

package ledger_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/retrygen/retrygen/examples/ledger"
)

// The control: under the same faults, the audit catches the usual retry loop, and
// the usual belief that a last error of 429, or a failed dial, means that nothing
// was written.
func TestBlindRetriesDoHarm(t *testing.T) {
	blindly := func(ctx context.Context, send send) (receipt ledger.Receipt, err error) {
		for range 3 {
			attempt, cancel := context.WithTimeout(ctx, 2*time.Second)
			receipt, err = send(attempt)
			if cancel(); err == nil {
				break
			}
		}
		return receipt, err
	}
	calls, s := load(t, 4_000, func(l ledger.Ledger) ledger.Ledger { return l }, blindly)
	h := audit(calls, s, func(err error) bool {
		var status interface{ StatusCode() int }
		if errors.As(err, &status) {
			return status.StatusCode() != http.StatusTooManyRequests
		}
		var op *net.OpError
		ok := errors.As(err, &op)
		return !ok || op.Op != "dial"
	})
	t.Logf("%d calls: %+v", len(calls), h)
	if h.Duplicated == 0 || h.Damaged == 0 || h.Denied == 0 {
		t.Errorf("the audit missed a kind of harm: %+v", h)
	}
}
