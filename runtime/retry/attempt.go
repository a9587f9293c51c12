package retry

import (
	"cmp"
	"context"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/callctx"
	"github.com/retrygen/retrygen/runtime/internal/classify"
	"github.com/retrygen/retrygen/runtime/internal/guard"
	"github.com/retrygen/retrygen/runtime/internal/hold"
	"github.com/retrygen/retrygen/runtime/internal/layers"
)

// An attempt is one run of the function, with all that was taken for it.
type attempt struct {
	number  int
	hedge   bool // it started while another was in flight
	running bool // the guards have not been told how it went
	pass    guard.Pass
	token   guard.Permit
	timed   bool          // the clock was read when it began
	limit   time.Duration // as the guards were told

	ctx     context.Context
	cancel  context.CancelFunc // nil if it has no context of its own, or scope has that
	began   time.Duration      // on the call's clock
	expires time.Duration      // likewise; 0 if it is unbounded
	open    bool               // it has returned a stream

	scope     *hold.Scope // nil unless its results may outlive it
	seen      *hold.Seen  // nil unless the call is hedged
	body      hold.Result // of a failing response
	expired   bool        // time ran out under results that need its context
	discarded bool        // its results have been closed
}

// begin readies the arguments, and makes the context of the admitted attempt.
func (c *Loop) begin() {
	s, a, ctx := c.s, &c.attempt, c.ctx
	if c.safety == Atomic && layers.Tracking() {
		ctx = layers.Track(ctx)
	}
	limit := c.attemptLimit()
	a.began = c.clock.elapsed
	if limit > 0 {
		a.expires = a.began + min(limit, forever-a.began)
	}

	outlives := s.Outlives || c.args.Stream                              // results go on using the context
	bounded := limit > 0 || c.hedging || c.args.Stream || c.args.Cancels // the call may have to end the context
	if outlives || s.KeepsContext && bounded {
		a.scope = new(hold.Scope)
	}
	switch {
	case !bounded:
	case a.scope != nil:
		ctx = a.scope.Bound(ctx, limit, !outlives)
		if !outlives {
			a.scope.Keep()
		}
	case limit > 0:
		ctx, a.cancel = context.WithTimeout(ctx, limit)
	default:
		ctx, a.cancel = context.WithCancel(ctx)
	}
	// A first attempt with nothing to carry and nothing to hide keeps the context as it is.
	if a.number > 1 || c.nested || c.keys != nil || outlives || c.args.Cancels {
		ctx = callctx.New(ctx, a.number, c.keys, a.scope)
	}
	a.ctx = c.args.Start(ctx)
}

// limit returns how long an attempt that starts now may take, by the policy or the caller.
func (c *Loop) limit() time.Duration { return min(cmp.Or(c.s.Timeout, forever), c.remaining()) }

// attemptLimit returns how long an attempt that starts now may take, or 0 if it is unbounded.
func (c *Loop) attemptLimit() time.Duration {
	switch {
	case c.s.Uninterruptible:
		return 0
	case c.s.Deadline == 0, c.s.Timeout > 0 && c.s.Timeout < c.untilDeadline():
		return c.s.Timeout
	}
	return c.untilDeadline()
}

// end says that the function has returned. It returns err, unless time ran out under a
// result that needs its context. It may be called again.
func (a *attempt) end(err error) error {
	if a.cancel != nil {
		a.cancel()
	}
	response, _ := err.(*classify.Response) //nolint:errorlint // only the attempt's own counts
	if response != nil {
		a.body = response.Body
	}
	a.expired = a.scope.End()
	hasResult := err == nil || err == ErrAgain || response != nil && response.Err == nil //nolint:errorlint // likewise
	if a.expired && hasResult {
		return context.DeadlineExceeded
	}
	return err
}

// abandon cleans up after an attempt that panicked or lost to a hedge.
func (a *attempt) abandon(call context.Context) {
	defer a.discard(call, forever)
	_ = a.end(nil)
	a.pass.Release(guard.Result{Outcome: guard.Ignored})
}

// discard closes the attempt's results, for a call that has so much time left.
func (a *attempt) discard(call context.Context, left time.Duration) {
	defer a.scope.Cancel()
	results, had := a.scope.Take(a.seen)
	if !had && !a.discarded && a.body.Close != nil {
		results, had = []hold.Result{a.body}, true
	}
	a.discarded = a.discarded || had
	hold.Close(call, left, results)
}

func (c *Loop) discard() { c.attempt.discard(c.ctx, c.untilDeadline()) }

// judge classifies what the attempt returned, in the light of its context.
func (c *Loop) judge(err error) outcome {
	if err == nil {
		if c.attempt.timed || c.s.timed {
			c.clock.read()
		}
		return outcome{}
	}
	a, o, ended := &c.attempt, c.s.classifyAttempt(err), c.ctx.Err()
	if !o.Malformed && c.args.Caused(o.err) {
		return outcome{err: o.err, class: ClassPermanent}
	}
	switch {
	case o.BareEOF && o.class == ClassUnknown && !c.s.Reads && !c.args.Stream:
		o.class, o.eof = ClassTransient, true
	case o.Conflict && c.applied && c.s.Safety >= KeyAuto && !o.HasMarker && c.s.byRules(o.err) == ClassUnknown:
		o.class = ClassTransient // the server may still be working on the earlier attempt
	}
	if o.class.retryable() || c.s.timed || a.timed || ended != nil {
		c.clock.read()
	}
	o.cancelled, o.callerExpired = ended == context.Canceled, ended == context.DeadlineExceeded
	o.timedOut = a.expired || a.expires > 0 && c.clock.elapsed >= a.expires

	// An inner wrapper's "not applied" leaves out the other requests of this attempt.
	hidesWrite := o.Inner != nil && o.class == ClassNotApplied && c.safety == Atomic && a.ctx != nil &&
		layers.MayHaveWritten(a.ctx)
	if o.timedOut || o.callerExpired || hidesWrite {
		o.class = ClassTransient
	}
	return o
}
