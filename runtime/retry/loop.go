package retry

import (
	"context"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/callctx"
	"github.com/retrygen/retrygen/runtime/internal/guard"
	"github.com/retrygen/retrygen/runtime/internal/keys"
	"github.com/retrygen/retrygen/runtime/internal/layers"
)

// A Loop is one call, for code that makes the attempts itself. [Call] is this:
//
//	c := m.Start(ctx)
//	defer c.Close()
//	for c.Next() {
//		v, err = fn(c.Context())
//		c.Done(err)
//	}
//	return v, c.Err()
//
// Calls of its methods must not overlap.
type Loop struct {
	ctx     context.Context
	s       *settings
	guards  *guard.Set
	pin     guard.Pin // nil unless a partition is pinned
	args    arg.List
	keys    *keys.Keys
	safety  Safety // Unmarked, Atomic or Idempotent, for this call
	nested  bool   // ctx is another call's, which attempts must not see through
	hedging bool
	clock   clock

	attempts int
	withheld int // retries that found no room, and tries of the client's own, which each use up an attempt
	waitOut  waitOutState
	attempt  attempt       // the latest to start
	outcome  outcome       // of the latest to end
	failure  guard.Failure // as the guards were told of that
	earlier  error         // the latest failure before that which was not for want of time
	delay    time.Duration // the latest backoff
	token    guard.Permit  // from the budget, for an attempt that has not started
	applied  bool          // some attempt is not known to be not applied
	stream   streamState

	over     bool   // no attempt follows
	stop     *Error // why, unless the last attempt got an answer
	finished bool   // Err has reported the end
}

// Start begins a call under the settings that m has now.
func (m *Method) Start(ctx context.Context, args ...Arg) *Loop {
	c := new(Loop)
	c.init(ctx, m.settings.Load(), args)
	return c
}

func (c *Loop) init(ctx context.Context, s *settings, args []Arg) {
	var scope *keys.Scope
	if outer := callctx.From(ctx); outer != nil {
		c.nested, scope = true, outer.Keys
		s = s.forCall(ctx)
	}
	needs := arg.First | arg.Later
	if s.reporting {
		needs |= arg.IfLogged
	}
	if scope != nil {
		needs |= arg.IfKeyed
	}
	for _, a := range args {
		c.args.Add(arg.Arg(a), needs)
	}
	c.ctx = ctx
	c.use(s)
	if c.keys == nil { // or the shortcut has made them
		c.keys = keys.For(s.Name, c.args.Key, s.Safety == KeyAuto, scope)
	}
	c.safety = min(s.Safety, Idempotent)
	if c.args.Unmarked || s.Safety == KeyParam && c.args.Key == "" {
		c.safety = Unmarked
	}
	if c.args.Operands != 0 && !c.keys.Fits(c.args.Operands) {
		c.args.Err = errKeyTaken
	}
	if c.args.Err != nil {
		c.stop = unsafeArgument(c.args.Err)
		c.stop.final = true
	}
	if s.timed || c.args.Stream {
		c.clock.read()
	}
}

// Next reports whether to make an attempt. Before a retry it applies the safety rule and
// the limits, puts the arguments back and waits. Then it takes the attempt past the guards.
func (c *Loop) Next() bool {
	if c.over {
		return false
	}
	if c.attempts > 0 {
		c.stop = c.backOff()
	}
	if c.stop == nil {
		c.stop = c.awaitAdmission()
	}
	if c.stop != nil {
		c.over = true
		return false
	}
	c.begin()
	return true
}

// Context returns the context of the attempt that Next has allowed.
func (c *Loop) Context() context.Context { return c.attempt.ctx }

// Done takes what the attempt returned. It classifies that, tells the guards, and reports it.
func (c *Loop) Done(err error) {
	a := &c.attempt
	watched := a.timed || c.s.reporting || a.scope.Bounded() // a stream is always timed
	if err == nil && c.attempts == 1 && !watched {
		c.succeed()
		return
	}
	if o := &c.outcome; o.err != nil && !o.timedOut && !o.again {
		c.earlier = unmark(o.err)
	}
	c.outcome = c.judge(a.end(err))
	c.withheld += max(c.outcome.Tries-1, 0)
	c.applied = c.applied || c.outcome.class != ClassNotApplied
	c.over = !c.outcome.class.retryable()
	c.noteSteadiness()
	c.releaseGuards(c.guardResult())
	c.report(EventAttempt, 0)
	c.reportGuards()
	if c.outcome.cancelled || !c.over {
		c.stop = c.interruption()
		c.over = c.stop != nil
	}
	if !c.over {
		c.restartLimits()
	}
}

// succeed is Done for a first success that has nothing to be timed, checked or reported.
func (c *Loop) succeed() {
	a := &c.attempt
	if a.cancel != nil {
		a.cancel()
	}
	c.over, c.applied = true, true
	if _, alone := c.guards.Admit(); alone && c.guards.Idle() {
		a.running = false
	}
	c.releaseGuards(guard.Result{})
}

// Err returns the call's error, once Next has returned false. It is nil after a success,
// and when the last result shows its own failure, as a response with a status does.
func (c *Loop) Err() error {
	if c.attempt.expired {
		c.discard()
	}
	if !c.finished {
		c.finish()
	}
	o, e := &c.outcome, c.stop
	switch {
	case e == nil:
		return o.answer()
	case e.fallback != nil:
		c.discard()
		return e
	case o.eof && !e.Interrupted:
		return o.err
	case !o.isResult() || c.stream.opened: // there is no failing result to hand over
	case e.Interrupted || c.attempt.discarded: // or it can no longer be read
		c.discard()
	default: // it is the caller's to read
		if e.final && o.response != nil && !c.s.LastError {
			o.response.ForbidRetry()
		}
		return nil
	}
	return c.s.present(e)
}

// finish completes the call's Error if it has one, and reports the end.
func (c *Loop) finish() {
	c.finished = true
	if c.stop == nil && c.outcome.err == nil {
		c.report(EventSuccess, 0)
		return
	}
	if c.stop != nil {
		c.describeStop()
		if c.stop.final && !c.outcome.eof {
			layers.GiveUp(c.ctx)
		}
	}
	c.report(EventStop, 0)
}

// describeStop fills in the Error of a call that has stopped.
func (c *Loop) describeStop() {
	cancelled := c.stop.Reason == context.Canceled //nolint:errorlint // set bare
	// A fallback takes over only if it can have the arguments as they were.
	fallback := c.s.Fallback && !cancelled && !c.stream.delivered && c.args.Err == nil
	if fallback && c.attempts > 0 {
		fallback = c.rewind() == nil
	}
	if c.stop == c.s.refusal { // which calls share, so it is left as it is or replaced
		if c.attempts == 0 && !fallback {
			return
		}
		c.stop = refusal(ErrBreakerOpen)
	}

	e, o := c.stop, &c.outcome
	e.Method, e.Attempts, e.Elapsed = c.s.Name, c.attempts, c.clock.elapsed
	e.Err, e.marked = unmark(o.err), o.err
	if o.timedOut || o.callerExpired || o.cancelled {
		e.earlier = c.earlier
	}
	e.hint, e.throttled = o.Hint, o.Throttled
	e.unapplied = !c.applied && (c.attempts == 0 || c.safety == Atomic)
	e.final = e.final || c.attempts > 1 || o.Final
	switch {
	case cancelled:
	case c.applied:
		e.class = ClassTransient
		e.final = e.final || c.keys.Random() // a retry from above would send a new key
	default:
		e.class = ClassNotApplied
	}
	if fallback {
		e.fallback, e.keys = c.s.method, c.keys
	}
}

// Close gives back whatever the call still has, also after a panic. It leaves alone the
// results that the caller has got.
func (c *Loop) Close() {
	if c.attempt.running {
		c.releaseGuards(guard.Result{Outcome: guard.Ignored})
		if !c.attempt.open {
			c.attempt.abandon(c.ctx)
		}
	}
	c.attempt.scope.Take(c.attempt.seen)
	c.leaveGuards()
	switch {
	case c.stop != nil && c.stop.fallback != nil:
		c.args.Finish(arg.ToFallback)
	case c.s.Outlives && c.outcome.err == nil:
		c.args.Finish(arg.InUse)
	default:
		c.args.Finish(arg.Returned)
	}
}
