package guard

import (
	"context"
	"time"
)

// A Bulkhead is a semaphore that limits the attempts in flight. It is first come, first served.
type Bulkhead struct {
	Slots int
	Wait  time.Duration // the longest

	line
	used int
}

// Fresh returns an unused guard with the settings of b.
func (b *Bulkhead) Fresh() Guard { return &Bulkhead{Slots: b.Slots, Wait: b.Wait} }

// Acquire implements [Guard].
func (b *Bulkhead) Acquire(ctx context.Context, r Request) (Permit, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.used == b.Slots {
		return b.wait(ctx, b, r, min(b.Wait, r.Patience), ErrBulkheadFull)
	}
	b.used++
	return Permit{}, nil
}

// Release implements [Guard].
func (b *Bulkhead) Release(Permit, Result) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used--
	b.dispatch()
}

func (b *Bulkhead) dispatch() {
	if b.used < b.Slots && b.places.Len() > 0 {
		b.used++
		b.answer(b.places.Front(), true, 0)
	}
}

func (b *Bulkhead) describe(s *Status) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s.Slots, s.SlotsUsed = b.Slots, b.used
	s.Waiting += b.places.Len()
}
