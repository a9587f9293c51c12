package retrywrap

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/callctx"
	"github.com/retrygen/retrygen/runtime/internal/classify"
	"github.com/retrygen/retrygen/runtime/internal/hold"
	"github.com/retrygen/retrygen/runtime/internal/keys"
	"github.com/retrygen/retrygen/runtime/retry"
)

// A flow is one call whose attempts each last as long as a stream. It keeps the call's loop,
// and asks that for another attempt when the stream breaks. Once the loop is over, the
// caller reads the last attempt's stream as it is.
type flow struct {
	ctx      context.Context
	method   *retry.Method
	opener   reopener
	position position
	sinkKeys *keys.Scope            // of the attempt that delivered the first item
	first    *Stream                // the attempt whose results the caller has; nil before that
	current  atomic.Pointer[Stream] // the latest to have a source

	// turn is held while the loop is used, which it is not for each item.
	turn      sync.Mutex
	loop      *retry.Loop // nil while the shortcut will do
	shortcut  retry.Shortcut
	earliest  Stream // the first attempt
	cancelled error  // the call's, if its context ended while nobody was reading
	lost      error  // all that is left to read, since the source was closed for a retry that never came
	over      bool

	closed    atomic.Bool
	interrupt atomic.Pointer[hold.Scope] // ends the waits and attempts that follow a break
}

// A Stream is one attempt's part in a call made by [Open], [OpenSeq] or [Feed]. It must not
// be used once the attempt and its stream have ended.
type Stream struct {
	flow  *flow
	scope *hold.Scope // nil for a fallback, and while the call has no loop
	cause error       // why the fallback runs, if this is that

	source  any     // what the attempt delivers from
	note    any     // a func(item) that calls Mark or Count; may be nil
	object  *object // what a reader is a part of, if that is known
	slot    any     // a nil pointer to the type of its source
	start   int64   // what earlier attempts have delivered
	problem string  // why its position could not be set

	progressed bool        // the loop has been told
	discarded  atomic.Bool // the loop has closed its source
	sink       sinkState
}

// init begins the call in the empty f, and returns f.
func (f *flow) init(ctx context.Context, m *retry.Method, resume Resume, args []retry.Arg) *flow {
	ok := false
	f.ctx, f.method, f.position.resume = ctx, m, resume
	if len(args) == 0 {
		f.shortcut, ok = m.Shortcut(ctx)
	}
	if !ok {
		f.loop = m.Start(ctx, append(slices.Clip(args), retry.Arg(streamArg))...)
	}
	return f
}

var streamArg = arg.New(arg.First, func(l arg.List) arg.List {
	l.Stream = true
	return l
})

// Cancels says that nothing but its context can end a stream. Otherwise a first attempt may get
// the caller's own context.
func Cancels() retry.Arg { return retry.Arg(streamArg) }

// begin is next for the first attempt.
func (f *flow) begin() (context.Context, *Stream) {
	if f.loop != nil {
		return f.next()
	}
	f.earliest.flow = f
	return f.ctx, &f.earliest
}

// next returns an attempt and its context, or nil if the loop allows none.
func (f *flow) next() (context.Context, *Stream) {
	if f.over || !f.loop.Next() {
		return nil, nil
	}
	return f.loop.Context(), f.newStream()
}

func (f *flow) newStream() *Stream {
	return &Stream{flow: f, scope: callctx.Scope(f.loop.Context()), start: f.position.count}
}

// needLoop gives a call that has taken the shortcut its loop, and tells that what has happened.
func (f *flow) needLoop() {
	if f.loop != nil {
		return
	}
	s := &f.earliest
	f.loop = f.shortcut.Loop(f.ctx, f.first != nil)
	s.scope = callctx.Scope(f.loop.Context())
	if s.source != nil {
		s.scope.Add(hold.Result{Value: s, Close: discard})
	}
	if s.progressed {
		f.loop.Progress()
	}
}

// quiet reports whether the call has no loop, and needs none to report good news.
func (f *flow) quiet() bool { return f.loop == nil && f.shortcut.Idle() }

// Cause is nil unless the method has [retry.Policy.Fallback] and has given up before
// the first item. Then the function must call its fallback, with this error.
func (s *Stream) Cause() error { return s.cause }

// adopt makes source, an S, the one that the attempt delivers from. It reports whether the caller
// is to get a stand-in in its place.
func adopt[S any](s *Stream, source, note any) (standIn bool) {
	s.source, s.note, s.slot = source, note, (*S)(nil)
	s.flow.current.Store(s)
	if s.scope != nil {
		s.scope.Add(hold.Result{Value: s, Close: discard})
		s.scope.Keep()
	}
	return s.cause == nil && s.flow.first == nil && !s.object.failed()
}

func discard(ctx context.Context, stream any) {
	s := stream.(*Stream)
	s.discarded.Store(true)
	if s.object.failed() {
		drain(s.source)
	} else {
		closeValue(ctx, s.source)
	}
}

// opened takes what the attempt s returned, and reports whether it has a stream to deliver.
func (f *flow) opened(s *Stream, err error) bool {
	if err == nil && f.first != nil {
		if why := s.mismatch(f.first); why != "" {
			f.loop.Forbid("it cannot be resumed: " + why)
			defer s.end()
			err = f.position.brokeWith
		}
	}
	if err == nil && s.source != nil && !s.object.failed() {
		if f.loop != nil {
			err = f.loop.Opened()
		}
		if err == nil {
			return true
		}
	}
	if f.first != nil {
		err = hideEOF(err)
	}
	f.needLoop()
	f.loop.Done(err)
	return false
}

// end closes the source of an attempt that the caller will never read.
func (s *Stream) end() {
	results, _ := s.scope.Take(nil)
	hold.Close(s.flow.ctx, forever, results)
	s.scope.Cancel()
}

// passed follows each item that goes to the caller, which before is the count ahead of.
func (s *Stream) passed(before int64) {
	f := s.flow
	if f.position.movedPast(before) {
		f.turn.Lock()
		defer f.turn.Unlock()
		if !f.over && !f.quiet() {
			f.needLoop()
			f.loop.Progress()
		}
		s.progressed = true
	}
}

// broke takes the error that the current source has given, and reports whether the loop
// has an attempt to take its place. If not, it returns the error for the caller, or nil
// if the fallback has supplied another source.
func (f *flow) broke(err error) (again bool, _ error) {
	defer f.closeUnless(&again)
	switch {
	case f.over:
		return false, err
	case isEOF(err):
		_ = f.quit()
		return false, err
	}
	p := &f.position
	if p.complete() && retry.ClassOf(err) == retry.ClassTransient { // all that was asked for has come
		_ = f.quit()
		return false, errEnd
	}
	p.brokeWith = retry.Transient(err)
	f.needLoop()
	f.loop.Forbid(p.obstacle())
	f.loop.Done(err)
	if f.loop.Next() {
		return true, nil
	}
	return false, f.giveUp()
}

// resume makes the attempt that broke has allowed, and more, until one has a stream.
func (f *flow) resume() (err error) {
	opened := false
	defer f.closeUnless(&opened)
	for again := true; again; again = f.loop.Next() {
		s := f.newStream()
		opened = f.opened(s, f.opener.reopen(f.loop.Context(), s))
		if opened {
			return nil
		}
	}
	if s := f.current.Load(); s.scope != nil {
		s.end()
	}
	return f.giveUp()
}

// giveUp ends a call whose stream has failed. It returns the error for the caller, or nil if
// the fallback has supplied another source.
func (f *flow) giveUp() error {
	err := f.finish()
	cause := err
	if f.method.ShouldFallBack(cause) && f.position.alone && f.position.count == 0 {
		s := &Stream{flow: f, cause: cause}
		err = hideEOF(unjudged(f.opener.reopen(f.method.FallbackContext(f.ctx, cause), s)))
		if err == nil && s.source == nil {
			err = cause
		}
	}
	err = f.method.FellBack(cause, err)
	if f.current.Load().discarded.Load() {
		f.lost = err
	}
	return err
}

// quit ends a call whose stream has not failed.
func (f *flow) quit() error {
	if f.over || f.quiet() && f.ctx.Err() == nil {
		f.over = true
		return nil
	}
	f.needLoop()
	f.loop.Done(f.ctx.Err())
	return f.finish()
}

func (f *flow) finish() error {
	f.over = true
	defer f.loop.Close()
	return f.loop.Err()
}

// closeUnless is deferred, to clean up after a panic.
func (f *flow) closeUnless(sound *bool) {
	if !*sound && !f.over && f.loop != nil {
		f.over = true
		f.loop.Close()
	}
}

// unjudged returns a fallback's own error, since its result is not judged.
func unjudged(err error) error {
	if r, ok := err.(*classify.Response); ok { //nolint:errorlint // only the attempt's own counts
		return r.Err
	}
	return err
}
