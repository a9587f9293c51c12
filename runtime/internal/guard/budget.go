package guard

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

// A Budget is a token bucket that keeps retries to a share of successful calls.
//
// It is full at first. A retry acquires a token, and gets it back if the dependency answers
// or the retry never starts. A first attempt acquires nothing, and releases the zero Permit:
// its answer earns ratio. One token trickles in each second, so that a quiet client is never starved.
type Budget struct {
	ratio float64
	burst int
	slot  Slot

	spent atomic.Int64 // how far it is from full, in units of which one trickles in each nanosecond
	mu    sync.Mutex
	clock // the trickle is paid up to its reading
}

const token = int64(time.Second)

// Token is the permit that a budget gives.
var Token = Permit{ticket: 1}

// IsToken reports whether p is [Token].
func (p Permit) IsToken() bool { return p.ticket == 1 }

// NewBudget returns a full budget.
func NewBudget(ratio float64, burst int) *Budget { return &Budget{ratio: ratio, burst: burst} }

// Config returns what b was made with.
func (b *Budget) Config() (ratio float64, burst int) { return b.ratio, b.burst }

// Shared returns b's slot.
func (b *Budget) Shared() *Slot { return &b.slot }

// Fresh returns an unused guard with the settings of b.
func (b *Budget) Fresh() Guard { return NewBudget(b.Config()) }

func (b *Budget) full() bool { return b == nil || b.spent.Load() == 0 }

// Acquire implements [Guard].
func (b *Budget) Acquire(_ context.Context, r Request) (Permit, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.add(int64(b.advance(r.Now)))
	if b.spent.Load()+token > int64(b.burst)*token { // only holders of mu raise it
		return Permit{}, ErrBudget
	}
	b.spent.Add(token)
	return Token, nil
}

// Release implements [Guard].
func (b *Budget) Release(p Permit, r Result) {
	switch {
	case p.IsToken() && (r.Outcome == Healthy || r.Unsent):
		b.add(token)
	case r.Outcome == Healthy:
		b.add(int64(math.Round(b.ratio * float64(token))))
	}
}

// Tokens returns how many retries the budget would allow now.
func (b *Budget) Tokens() float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.add(int64(b.advance(0)))
	return float64(int64(b.burst)*token-b.spent.Load()) / float64(token)
}

// SetTokens sets the level, as a fleet has it.
func (b *Budget) SetTokens(n float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.advance(0)
	b.spent.Store(int64(max(float64(b.burst)-max(n, 0), 0) * float64(token)))
}

func (b *Budget) add(n int64) {
	for {
		spent := b.spent.Load()
		if spent == 0 || b.spent.CompareAndSwap(spent, max(spent-n, 0)) {
			return
		}
	}
}

func (b *Budget) describe(s *Status) { s.Tokens, s.MaxTokens = b.Tokens(), float64(b.burst) }
