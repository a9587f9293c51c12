package retry

import (
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// A Bulkhead limits the attempts in flight. A slot is held for one attempt, never
// during a backoff, and a refusal ends the call with [ErrBulkheadFull]. Make one
// with [NewBulkhead]. It is safe for concurrent use.
type Bulkhead struct{ guard guard.Bulkhead }

// NewBulkhead returns a bulkhead of n slots. An attempt that finds none free
// waits its turn for at most wait. It panics on a bad value.
func NewBulkhead(n int, wait time.Duration) *Bulkhead {
	require(n > 0, "a bulkhead needs at least 1 slot")
	require(wait >= 0, "a bulkhead's wait must not be negative")
	return &Bulkhead{guard.Bulkhead{Slots: n, Wait: wait}}
}

// Config returns what b was made with.
func (b *Bulkhead) Config() (n int, wait time.Duration) { return b.guard.Slots, b.guard.Wait }
