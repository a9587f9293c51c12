package retrywrap

import (
	"context"

	"github.com/retrygen/retrygen/runtime/retry"
)

// OpenSeq is [Open] for a function whose only result is an iterator. If the call is
// refused, the iterator yields that error.
func OpenSeq[S ~func(func(T, error) bool), T any](
	ctx context.Context, m *retry.Method, resume Resume, open func(context.Context, *Stream) S, args ...retry.Arg,
) S {
	seq, err := Open(ctx, m, resume, func(ctx context.Context, s *Stream) (S, error) { return open(ctx, s), nil }, args...)
	if err == nil {
		return seq
	}
	return func(yield func(T, error) bool) {
		var zero T
		yield(zero, err)
	}
}

// HoldSeq says that *seq is the attempt's stream, and replaces it by one that goes on
// across attempts. note, which may be nil, is called with each item before the caller
// gets it, to call [Mark] or [Stream.Count].
func HoldSeq[S ~func(func(T, error) bool), T any](s *Stream, seq *S, note func(T)) {
	if f := s.flow; s.adopt((func(func(T, error) bool))(*seq), note, (*S)(nil)) {
		*seq = func(yield func(T, error) bool) { walk(f, yield) }
	}
}

// walk runs the iterators of the attempts, one after another. A second loop runs the last alone.
func walk[T any](f *flow, yield func(T, error) bool) {
	var zero T
	if f.walked.Swap(true) {
		if s := f.current.Load(); s.start > 0 || s.discarded.Load() {
			yield(zero, &retry.Error{Method: f.method.Policy().Name, Reason: retry.ErrUnsafe, Err: errSecondLoop})
		} else {
			s.source.(func(func(T, error) bool))(yield)
		}
		return
	}
	defer f.closeUnless(func() bool { return false })
	w := &walker[T]{yield: yield}
	for {
		w.s = f.current.Load()
		w.note, _ = w.s.note.(func(T))
		w.again, w.stopped = false, false
		w.s.source.(func(func(T, error) bool))(w.pass)
		if w.again {
			if err := f.resume(); err != nil {
				yield(zero, err)
				return
			}
		}
		if f.current.Load() == w.s {
			_ = f.quit()
			return
		}
	}
}

// A walker is one loop over the iterators of a call.
type walker[T any] struct {
	yield func(T, error) bool
	s     *Stream
	note  func(T)

	stopped bool // the iterator of s is to yield no more
	again   bool // since another is to take its place
}

func (w *walker[T]) pass(item T, err error) bool {
	if w.stopped {
		return false
	}
	if err == nil {
		pass(w.s, item, w.note)
		w.stopped = !w.yield(item, nil)
		return !w.stopped
	}
	w.again, err = w.s.flow.broke(err)
	w.stopped = err == nil || err == errEnd //nolint:errorlint // returned bare
	if !w.stopped {
		w.stopped = !w.yield(item, err) || w.s.flow.lost != nil
	}
	return !w.stopped
}
