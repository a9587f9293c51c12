package retry

import (
	"context"
	"runtime"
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
	h := hedger[T]{fn: fn, ended: make(chan *runner[T])}
	c := &h.loop
	c.init(ctx, m.settings.Load(), args)
	c.hedging = c.s.Hedge > 0 && c.safety == Idempotent && c.args.Shared()
	if c.s.Outlives {
		h.seen = new(hold.Seen)
	}
	defer h.close()
	for c.Next() {
		if c.hedging {
			v = h.race()
		} else {
			v, err = fn(c.Context())
			c.Done(err)
		}
	}
	c.applied = c.applied || h.running > 0
	return result(c, v)
}

// A hedger is the attempts of one hedged call. Only the caller's goroutine uses it.
type hedger[T any] struct {
	loop    Loop
	fn      func(context.Context) (T, error)
	latest  *runner[T] // of this race
	running int
	seen    *hold.Seen // nil unless results outlive their attempts

	ended   chan *runner[T] // gets nil when a timer fires
	senders int             // runners and timers that have yet to send on it
	timer   *time.Timer
	due     time.Duration // the next hedge, on the call's clock
}

// A runner is an attempt on a goroutine of its own.
type runner[T any] struct {
	attempt  attempt
	v        T
	err      error
	returned bool
	panicked any // nil after runtime.Goexit

	// These are the hedger's. A loser may share a result with the winner, so none is
	// closed before that is known.
	earlier *runner[T]
	done    bool
	lost    bool // it is done, and the call does not go on with it
}

// race starts the admitted attempt, and hedges it until an attempt settles the call
// or all have ended. It leaves the one that counts in the loop.
func (h *hedger[T]) race() T {
	c := &h.loop
	h.discardLosers() // nothing won the race before
	h.start()
	defer h.stopHedging()

	var best *runner[T]
	var result outcome     // of best
	var hint time.Duration // what any attempt was told binds the whole call
	var final, settled bool
	for h.running > 0 && !settled {
		r := <-h.ended
		h.senders--
		if r == nil {
			h.hedge()
			continue
		}
		h.done(r)
		// A server may refuse a key that it is still working on for another attempt,
		// so only a success ends a keyed call while one is in flight.
		keyed := c.keys.Key() != "" && c.stop == nil
		settled = c.over && (!keyed || r.err == nil)
		hint, final = max(hint, c.outcome.Hint), final || c.outcome.Final
		if best == nil || !keyed || settled || outranks(c.outcome, result, r.attempt.number < best.attempt.number) {
			best, result = r, c.outcome
		}
		if c.over || final || hint > 0 {
			h.stopHedging()
		}
	}
	best.lost = false
	c.attempt, c.outcome = best.attempt, result
	c.outcome.Hint, c.outcome.Final = hint, final
	c.over = settled || !c.outcome.class.retryable()
	return best.v
}

// hedge starts another attempt if that is due, and the limits and the guards allow one at once.
func (h *hedger[T]) hedge() {
	c := &h.loop
	c.clock.read()
	if c.clock.elapsed < h.due || c.outOfAttempts() || c.reserve() != nil || c.admit(true) != nil {
		c.returnToken()
		return
	}
	c.begin()
	h.start()
}

func (h *hedger[T]) stopHedging() {
	h.due = forever
	if h.timer != nil && h.timer.Stop() {
		h.senders--
	}
}

// start takes the loop's latest attempt and runs it. It also sets the timer for the next.
func (h *hedger[T]) start() {
	c := &h.loop
	r, fn, ended := &runner[T]{attempt: c.attempt, earlier: h.latest}, h.fn, h.ended
	r.attempt.seen = h.seen
	c.attempt = attempt{}
	h.latest = r
	h.running++
	h.senders++
	if c.s.Hedge > 0 { // or live settings have switched it off
		h.timer, h.due = time.AfterFunc(c.s.Hedge, func() { ended <- nil }), c.clock.elapsed+c.s.Hedge
		h.senders++
	}
	go func() {
		defer func() {
			if !r.returned {
				r.panicked = recover()
			}
			r.err = r.attempt.end(r.err)
			ended <- r
		}()
		r.v, r.err = fn(r.attempt.ctx)
		r.returned = true
	}()
}

// done takes r through the loop's Done, and counts it among the losers for now.
func (h *hedger[T]) done(r *runner[T]) {
	c := &h.loop
	h.running--
	r.done = true
	c.attempt = r.attempt
	if r.panicked != nil {
		panic(r.panicked)
	}
	if !r.returned {
		runtime.Goexit()
	}
	c.Done(r.err)
	r.attempt = c.attempt
	c.attempt = attempt{}
	r.lost = true
}

func (h *hedger[T]) discardLosers() {
	for r := h.latest; r != nil; r = r.earlier {
		if r.lost {
			r.attempt.discard(h.loop.ctx, h.loop.untilDeadline())
		}
	}
	h.latest = nil
}

// close ends the call, and then the attempts that it did not return.
func (h *hedger[T]) close() {
	for r := h.latest; r != nil; r = r.earlier {
		if r.done {
			continue
		}
		r.attempt.scope.Cancel()
		if r.attempt.cancel != nil {
			r.attempt.cancel()
		}
	}
	defer h.awaitLosers() // even if closing a result panics
	h.loop.Close()
	h.discardLosers()
}

func (h *hedger[T]) awaitLosers() {
	for range h.senders {
		if h.loop.args.Borrowed {
			defer awaitLoser(h.loop.ctx, h.ended) // so that one's panic does not skip the others
		} else {
			go awaitLoser(h.loop.ctx, h.ended)
		}
	}
}

// awaitLoser cleans up after an attempt that ends after its call was decided.
func awaitLoser[T any](call context.Context, ended chan *runner[T]) {
	r := <-ended
	if r == nil {
		return
	}
	r.attempt.abandon(call)
	if r.panicked != nil { // a panic must not be lost
		panic(r.panicked)
	}
}

// outranks reports whether o is more likely than other to be the answer to a keyed
// call. A conflict is the least likely, since it may mean "this key is in use". An
// error that nothing recognises may mean that too, so the earlier attempt is believed.
func outranks(o, other outcome, earlier bool) bool {
	if o.Conflict != other.Conflict {
		return other.Conflict
	}
	return earlier
}
