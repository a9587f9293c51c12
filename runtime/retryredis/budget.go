package retryredis

import (
	"context"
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
// trip. The local budget follows the fleet's level, and takes over from there when Redis
// does not answer.
type budget struct {
	peer
	local *guard.Budget

	answers atomic.Int64 // at the first try, and not yet paid in
	paid    atomic.Int64 // when answers was last paid in, in Unix microseconds
	paying  atomic.Bool  // a payment is due
}

// Acquire implements [guard.Guard]. A token's Value is the deadline of its call.
func (b *budget) Acquire(ctx context.Context, r guard.Request) (guard.Permit, error) {
	token := guard.Token
	token.Value = time.Now().Add(r.Patience)
	granted := make(chan bool, 1)
	if b.local.Tokens() >= 1 || time.Since(time.UnixMicro(b.paid.Load())) >= emptyFor {
		await(r.Patience, func() { b.settle(1, granted) })
	}
	var refusal error
	if len(granted) == 0 {
		_, refusal = b.local.Acquire(ctx, r)
	} else if !<-granted {
		refusal = guard.ErrBudget
	}
	if refusal != nil {
		return guard.Permit{}, refusal
	}
	return token, nil
}

// Release implements [guard.Guard].
func (b *budget) Release(p guard.Permit, r guard.Result) {
	_, burst := b.local.Config()
	full := b.local.Tokens() == float64(burst)
	b.local.Release(p, r)
	switch deadline, isToken := p.Value.(time.Time); {
	case isToken && (r.Outcome == guard.Healthy || r.Unsent):
		await(time.Until(deadline), func() { b.settle(-1, nil) })
	case r.Outcome == guard.Healthy:
		b.answers.Add(1)
		if !full && b.paying.CompareAndSwap(false, true) {
			time.AfterFunc(payEvery, func() {
				b.paying.Store(false)
				b.settle(0, nil)
			})
		}
	}
}

// settle pays in the earnings. It also asks for a token if take is 1, and sends the answer
// to granted, or gives one back if take is -1.
func (b *budget) settle(take int, granted chan<- bool) {
	ratio, burst := b.local.Config()
	now := time.Now().UnixMicro()
	earned := ratio * float64(b.answers.Swap(0))
	span := now - b.paid.Swap(now)
	b.run(budgetScript, []string{b.key("budget")}, func(reply []int64) {
		b.local.SetTokens(float64(reply[1]) / 1000)
		if take == 1 {
			granted <- reply[0] == 1
		}
	}, burst, earned, span, take)
}
