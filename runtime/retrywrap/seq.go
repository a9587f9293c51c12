package retrywrap

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/retrygen/retrygen/runtime/retry"
)

// flows has those of iterators that ran to their end with no failure, since a flow's size is half of what one costs.
var flows = sync.Pool{New: func() any { return new(flow) }}

// OpenSeq is [Open] for a function whose only result is an iterator. If the call is
// refused, the iterator yields that error.
func OpenSeq[S ~func(func(T, error) bool), T any](
	ctx context.Context, m *retry.Method, resume Resume, open func(context.Context, *Stream) S, args ...retry.Arg,
) S {
	seq, err := openWith(flows.Get().(*flow).init(ctx, m, resume, args), seqOpener[S](open))
	if err == nil {
		return seq
	}
	return func(yield func(T, error) bool) {
		var zero T
		yield(zero, err)
	}
}

type seqOpener[S any] func(context.Context, *Stream) S

func (f seqOpener[S]) open(ctx context.Context, s *Stream) (S, error) { return f(ctx, s), nil }

func (f seqOpener[S]) reopen(ctx context.Context, s *Stream) error {
	f(ctx, s)
	return nil
}

// HoldSeq says that *seq is the attempt's stream, and replaces it by one that goes on
// across attempts. note, which may be nil, is called with each item before the caller
// gets it, to call [Mark] or [Stream.Count].
func HoldSeq[S ~func(func(T, error) bool), T any](s *Stream, seq *S, note func(T)) {
	if *seq == nil {
		return
	}
	standIn := adopt[S](s, iterator[T](*seq), note)
	if standIn {
		w := &walker[T]{flow: s.flow, first: *seq}
		*seq = w.walk
	}
}

type iterator[T any] = func(func(T, error) bool)

// A walker is the iterators of all attempts as one.
type walker[T any] struct {
	flow   *flow // it may be another call's once the first loop is over, unless broken is set
	first  iterator[T]
	walked atomic.Bool // a loop has begun
	broken atomic.Bool // an iterator has failed

	// These are the first loop's.
	s       *Stream
	counted *int64 // nil unless counting is all that the next item needs
	stopped bool   // the iterator of s is to yield no more
	again   bool   // since another is to take its place
}

// walk runs the iterators of the attempts, one after another.
func (w *walker[T]) walk(yield func(T, error) bool) {
	if w.walked.Swap(true) {
		w.walkAgain(yield)
		return
	}
	f := w.flow
	ended := false
	defer f.closeUnless(&ended)
	watch := func(item T, err error) bool {
		if w.counted == nil || err != nil {
			return w.pass(item, err, yield)
		}
		*w.counted++
		if yield(item, nil) {
			return true
		}
		w.counted, w.stopped = nil, true
		return false
	}
	for w.s != f.current.Load() {
		w.s, w.again, w.stopped = f.current.Load(), false, false
		w.s.source.(iterator[T])(watch)
		w.counted, w.stopped = nil, true
		if !w.again {
			continue
		}
		if err := f.resume(); err != nil {
			var zero T
			yield(zero, err)
			return
		}
	}
	_ = f.quit()
	ended = true
	if f.loop == nil && !w.broken.Load() { // so nothing else refers to it
		*f = flow{}
		flows.Put(f)
	}
}

// walkAgain runs the latest attempt's iterator alone.
func (w *walker[T]) walkAgain(yield func(T, error) bool) {
	if !w.broken.Load() {
		w.first(yield)
	} else if s := w.flow.current.Load(); s.start == 0 && !s.discarded.Load() {
		s.source.(iterator[T])(yield)
	} else {
		var zero T
		yield(zero, &retry.Error{Method: w.flow.method.Policy().Name, Reason: retry.ErrUnsafe, Err: errSecondLoop})
	}
}

// pass takes what the iterator of w.s yields, unless that is an item that needs only to be counted.
func (w *walker[T]) pass(item T, err error, yield func(T, error) bool) bool {
	if w.stopped {
		return false
	}
	f := w.flow
	if err == nil {
		if w.s.note.(func(T)) == nil && f.quiet() { // nothing is to be told of progress, so no lock is needed
			w.s.progressed = true
		}
		w.counted = pass(w.s, item)
	} else {
		w.counted = nil
		w.broken.Store(true)
		w.again, err = f.broke(err)
		if err == nil || err == errEnd { //nolint:errorlint // returned bare
			w.stopped = true
			return false
		}
	}
	w.stopped = !yield(item, err) || f.lost != nil
	return !w.stopped
}
