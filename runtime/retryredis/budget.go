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
	overdue atomic.Int32 // round trips for which a call could not wait

	mu    sync.Mutex
	paid  time.Time // answers counts from here
	empty time.Time // when the fleet last had no token
}

func newBudget(p peer, local *guard.Budget) *budget {
	return &budget{peer: p, local: local, paid: time.Now()}
}

// Acquire implements [guard.Guard].
func (b *budget) Acquire(ctx context.Context, r guard.Request) (guard.Permit, error) {
	if !b.link.up() {
		return b.acquireAlone(ctx, r)
	}
	if b.knownEmpty() {
		return guard.Permit{}, guard.ErrBudget
	}
	granted := make(chan bool, 1)
	done := b.settle(granted)
	await(done, r.Patience)
	select {
	case ok := <-granted:
		if !ok {
			return guard.Permit{}, guard.ErrBudget
		}
		return guard.Token, nil
	default:
		b.overdue.Add(1)
		go func() {
			<-done
			b.overdue.Add(-1)
		}()
		return b.local.Acquire(ctx, r)
	}
}

// acquireAlone is Acquire without a wait. A Redis that is only slow still hears of the token,
// and its late answer corrects the local level.
func (b *budget) acquireAlone(ctx context.Context, r guard.Request) (guard.Permit, error) {
	token, refusal := b.local.Acquire(ctx, r)
	if refusal == nil {
		b.spent.Add(1)
	}
	if b.link.mayTry() {
		b.settle(nil)
	}
	return token, refusal
}

func (b *budget) knownEmpty() bool {
	ratio, _ := b.local.Config()
	b.mu.Lock()
	defer b.mu.Unlock()
	return time.Since(b.empty) < emptyFor && ratio*float64(b.answers.Load()) < 1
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
	if !b.link.up() {
		return
	}
	done := b.settle(nil)
	if b.overdue.Load() == 0 {
		<-done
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
func (b *budget) settle(granted chan<- bool) <-chan struct{} {
	take, spent := granted != nil, b.spent.Swap(0)
	ratio, burst := b.local.Config()
	b.mu.Lock()
	now := time.Now()
	earned, span := ratio*float64(b.answers.Swap(0)), now.Sub(b.paid)
	b.paid, b.empty = now, time.Time{}
	b.mu.Unlock()

	return b.send(trip{
		script: budgetScript, keys: []string{b.key("budget")}, args: []any{burst, earned, toMicros(span), spent, take},
		answer: func(reply []int64) {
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
		},
	})
}
