package classes

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

// wantThrottle checks that err is transient, and whether the default guard paces a
// dependency that answers with it whenever it is over its quota.
func wantThrottle(t *testing.T, err error, want bool) {
	t.Helper()
	wantClass(t, err, transient)
	paced := false
	synctest.Test(t, func(*testing.T) {
		m := retry.New(retry.Policy{Safety: retry.Idempotent}, retry.WithMaxAttempts(1),
			retry.WithObserver(func(_ context.Context, e retry.Event) { paced = paced || e.Pace > 0 }))
		for call := range 500 { // 100 a second, of which a third are accepted
			_ = retry.Do(context.Background(), m, func(context.Context) error { return []error{nil, err, err}[call%3] })
			time.Sleep(10 * time.Millisecond)
		}
	})
	if paced != want {
		t.Errorf("paced is %v, want %v, for %T: %v", paced, want, err, err)
	}
}
