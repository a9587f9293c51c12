package guard

import (
	"cmp"
	"container/list"
	"context"
	"sync"
	"time"
)

// A Bulkhead is a semaphore that limits the attempts in flight. An attempt that finds no
// free slot joins a queue, and one that ends hands its slot to the first in the queue.
type Bulkhead struct {
	Slots int
	Wait  time.Duration // the longest

	mu    sync.Mutex
	used  int
	queue list.List // of chan struct{}, which is closed to hand over a slot
}

// Fresh returns an unused guard with the settings of b.
func (b *Bulkhead) Fresh() Guard { return &Bulkhead{Slots: b.Slots, Wait: b.Wait} }

// Acquire implements [Guard].
func (b *Bulkhead) Acquire(ctx context.Context, r Request) (Permit, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.used < b.Slots {
		b.used++
		return Permit{}, nil
	}
	wait := min(b.Wait, r.Patience)
	if wait <= 0 {
		return Permit{}, ErrBulkheadFull
	}

	slot := make(chan struct{})
	place := b.queue.PushBack(slot)
	b.mu.Unlock()
	refusal := r.Await(ctx, wait, slot, ErrBulkheadFull)
	b.mu.Lock()
	select {
	case <-slot:
		if refusal != nil {
			b.free()
		}
		return Permit{Waited: true}, refusal
	default:
		b.queue.Remove(place)
		return Permit{Waited: true}, cmp.Or(refusal, ErrBulkheadFull)
	}
}

// Release implements [Guard].
func (b *Bulkhead) Release(Permit, Result) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.free()
}

func (b *Bulkhead) free() {
	if first := b.queue.Front(); first != nil {
		close(b.queue.Remove(first).(chan struct{}))
	} else {
		b.used--
	}
}

func (b *Bulkhead) describe(s *Status) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s.Slots, s.SlotsUsed = b.Slots, b.used
	s.Waiting += b.queue.Len()
}
