package retryredis

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

const (
	// emptyFor is how long a budget that was found empty is taken to stay so.
	emptyFor = 100 * time.Millisecond
	// payEvery is how often earnings are sent by themselves, while the budget is not full.
	payEvery = time.Second
)

// A budget is a retry budget whose tokens are in Redis.
//
// A retry asks for its token, and gives it back before its call returns, since the
// process may then exit. Successes are only counted, and are paid in with the next round
// trip. The local budget follows the fleet's level, and takes over from there when the
// link is down.
type budget struct {
	peer
	local *guard.Budget

	answers atomic.Int64 // at the first try, and not yet paid in
	spent   atomic.Int64 // tokens taken without asking, less those given back, and not yet reported
	wanting atomic.Bool  // the fleet's budget was not full when last seen
	paying  atomic.Bool  // a payment is due
	hurried atomic.Bool  // the latest retry could not wait for its token

	mu    sync.Mutex
	paid  time.Time // answers counts from here
	empty time.Time // when the fleet last had no token
}

// Acquire implements [guard.Guard].
func (b *budget) Acquire(ctx context.Context, r guard.Request) (guard.Permit, error) {
	ratio, _ := b.local.Config()
	b.mu.Lock()
	empty := time.Since(b.empty) < emptyFor && ratio*float64(b.answers.Load()) < 1
	b.mu.Unlock()
	switch {
	case !b.link.up():
		token, refusal := b.local.Acquire(ctx, r)
		if refusal == nil {
			b.spent.Add(1)
		}
		if b.link.mayTry() { // a Redis that is only slow still corrects the local level
			go b.settle(nil)
		}
		return token, refusal
	case empty:
		return guard.Permit{}, guard.ErrBudget
	}
	granted := make(chan bool, 1)
	b.hurried.Store(!await(r.Patience, func() { b.settle(granted) }))
	if len(granted) == 0 {
		return b.local.Acquire(ctx, r)
	}
	if !<-granted {
		return guard.Permit{}, guard.ErrBudget
	}
	return guard.Token, nil
}

// Release implements [guard.Guard].
func (b *budget) Release(p guard.Permit, r guard.Result) {
	b.local.Release(p, r)
	switch {
	case p.IsToken() && (r.Outcome == guard.Healthy || r.Unsent):
		b.refund()
	case r.Outcome == guard.Healthy:
		b.earn()
	}
}

func (b *budget) refund() {
	b.spent.Add(-1)
	switch {
	case !b.link.up():
	case b.hurried.Load():
		go b.settle(nil)
	default:
		b.settle(nil)
	}
}

func (b *budget) earn() {
	b.answers.Add(1)
	if b.wanting.Load() && b.paying.CompareAndSwap(false, true) {
		time.AfterFunc(payEvery, func() {
			b.paying.Store(false)
			if b.link.up() && b.wanting.Load() && b.answers.Load() > 0 {
				b.settle(nil)
			}
		})
	}
}

// settle reports what has been earned and spent. Given a channel for the answer, it also
// asks for a token.
func (b *budget) settle(granted chan<- bool) {
	take, spent := granted != nil, b.spent.Swap(0)
	ratio, burst := b.local.Config()
	b.mu.Lock()
	now := time.Now()
	earned, span := ratio*float64(b.answers.Swap(0)), now.Sub(b.paid)
	b.paid, b.empty = now, time.Time{}
	b.mu.Unlock()

	b.run(budgetScript, []string{b.key("budget")}, func(reply []int64) {
		tokens := float64(reply[1]) / 1000
		b.local.SetTokens(tokens - float64(b.spent.Load()))
		b.wanting.Store(tokens < float64(burst))
		if take && reply[0] == 0 {
			b.mu.Lock()
			b.empty = time.Now()
			b.mu.Unlock()
		}
		if take {
			granted <- reply[0] == 1
		}
	}, burst, earned, toMicros(span), spent, take)
}
