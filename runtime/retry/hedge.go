package retry

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/hold"
)

// Hedge is [Call] for a method with [Policy.Hedge]. Each time that delay passes
// with no answer, it starts another attempt beside those in flight. It returns
// the first answer and cancels the rest, so fn must be safe for concurrent use and
// must not write to its arguments.
//
// It waits for the cancelled attempts only if args has retrywrap.Borrowed. A panic
// in fn reaches the caller, or ends the program if the call has already returned.
//
// A hedge spends an attempt and a token of the budget. A call that is not
// idempotent, or has an argument to rewind, runs as it would in Call.
func Hedge[T any](ctx context.Context, m *Method, fn func(context.Context) (T, error), args ...Arg) (v T, err error) {
	h := &hedger[T]{fn: fn}
	h.running, h.losers = h.room[:0:1], h.room[1:1]
	c := &h.loop
	c.init(ctx, m.settings.Load(), args)
	c.hedging = c.s.Hedge > 0 && c.safety == Idempotent && c.args.Shared()
	defer h.close()
	for c.Next() {
		if c.hedging {
			v = h.race()
		} else {
			v, err = fn(c.Context())
			c.Done(err)
		}
	}
	c.applied = c.applied || len(h.running) > 0
	return result(c, v)
}

// A hedger is the attempts of one hedged call. Only the caller's goroutine uses its loop.
type hedger[T any] struct {
	loop    Loop
	fn      func(context.Context) (T, error)
	running []*runner[T]
	ended   chan *runner[T]
	over    chan struct{} // closed when nobody waits for an attempt any more

	// losers are the attempts of this race that have ended, and that the call does not go on
	// with. They may share a result with the winner, so none is closed before that is known.
	losers []*runner[T]
	seen   hold.Seen
	room   [2]*runner[T] // for running and losers, in a call that needs no hedge
}

// A runner is an attempt on a goroutine of its own.
type runner[T any] struct {
	attempt  attempt
	v        T
	outcome  outcome
	returned bool
	panicked any // nil after runtime.Goexit
}

// race starts the admitted attempt, and hedges it until an attempt settles the call
// or all have ended. It leaves the one that counts in the loop.
func (h *hedger[T]) race() T {
	c := &h.loop
	h.discardLosers() // nothing won the race before
	h.start()
	timer := time.NewTimer(c.s.Hedge)
	defer timer.Stop()

	var best *runner[T]
	var hint time.Duration // what any attempt was told binds the whole call
	var final, settled bool
	for len(h.running) > 0 && !settled {
		select {
		case <-timer.C:
			if h.hedge() {
				timer.Reset(c.s.Hedge)
			}
		case r := <-h.ended:
			h.done(r)
			// A server may refuse a key that it is still working on for another attempt,
			// so only a success ends a keyed call while one is in flight.
			keyed := c.keys.Key() != "" && c.stop == nil
			settled = c.over && (!keyed || r.outcome.err == nil)
			if best == nil || !keyed || settled || r.outranks(best) {
				best = r
			}
			hint = max(hint, r.outcome.Hint)
			final = final || r.outcome.Final
			if c.over || final || hint > 0 {
				timer.Stop()
			}
		}
	}
	h.losers = slices.DeleteFunc(h.losers, func(r *runner[T]) bool { return r == best })
	c.attempt, c.outcome = best.attempt, best.outcome
	c.outcome.Hint, c.outcome.Final = hint, final
	c.over = settled || !c.outcome.class.retryable()
	return best.v
}

// hedge starts another attempt if the limits and the guards allow one at once.
func (h *hedger[T]) hedge() (started bool) {
	c := &h.loop
	c.clock.read()
	if c.s.Hedge == 0 || c.outOfAttempts() || c.reserve() != nil || c.admit(true) != nil {
		c.returnToken()
		return false
	}
	c.begin()
	h.start()
	return true
}

// start takes the loop's latest attempt, and runs it.
func (h *hedger[T]) start() {
	if h.ended == nil {
		h.ended, h.over = make(chan *runner[T]), make(chan struct{})
	}
	r, call := &runner[T]{attempt: h.loop.attempt}, h.loop.ctx
	r.attempt.seen = &h.seen
	h.loop.attempt = attempt{}
	h.running = append(h.running, r)
	go func() {
		defer func() {
			if !r.returned {
				r.panicked = recover()
			}
			r.outcome.err = r.attempt.end(r.outcome.err)
			select {
			case h.ended <- r:
			case <-h.over:
				r.lose(call)
			}
		}()
		r.v, r.outcome.err = h.fn(r.attempt.ctx)
		r.returned = true
	}()
}

// done takes r through the loop's Done, and counts it among the losers for now.
func (h *hedger[T]) done(r *runner[T]) {
	c := &h.loop
	h.running = slices.DeleteFunc(h.running, func(other *runner[T]) bool { return other == r })
	c.attempt = r.attempt
	if r.panicked != nil {
		panic(r.panicked)
	}
	if !r.returned {
		runtime.Goexit()
	}
	c.Done(r.outcome.err)
	r.attempt, r.outcome = c.attempt, c.outcome
	c.attempt = attempt{}
	h.losers = append(h.losers, r)
}

func (h *hedger[T]) discardLosers() {
	for _, r := range h.losers {
		r.attempt.discard(h.loop.ctx, h.loop.untilDeadline())
	}
	h.losers = nil
}

// close ends the call, and then the attempts that it did not return.
func (h *hedger[T]) close() {
	if h.over != nil {
		defer close(h.over)
	}
	for _, r := range h.running {
		r.attempt.scope.Cancel()
		if r.attempt.cancel != nil {
			r.attempt.cancel()
		}
	}
	h.loop.Close()
	h.discardLosers()
	if h.loop.args.Borrowed {
		for range h.running {
			r := <-h.ended
			r.lose(h.loop.ctx)
		}
	}
}

// outranks reports whether r is more likely than other to be the answer to a keyed
// call. A conflict is the least likely, since it may mean "this key is in use". An
// error that nothing recognises may mean that too, so the earlier attempt is believed.
func (r *runner[T]) outranks(other *runner[T]) bool {
	if r.outcome.Conflict != other.outcome.Conflict {
		return other.outcome.Conflict
	}
	return r.attempt.number < other.attempt.number
}

// lose cleans up after an attempt that ended after its call was decided.
func (r *runner[T]) lose(call context.Context) {
	r.attempt.abandon(call)
	if r.panicked != nil { // a panic must not be lost
		panic(r.panicked)
	}
}
