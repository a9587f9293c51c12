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
	for {
		s := f.current.Load()
		note, _ := s.note.(func(T))
		var again, stopped bool
		s.source.(func(func(T, error) bool))(func(item T, err error) bool {
			if again || stopped {
				return false
			}
			if err == nil {
				pass(s, item, note)
			} else {
				again, err = f.broke(err)
				stopped = err == nil || err == errEnd //nolint:errorlint // returned bare
			}
			stopped = stopped || !yield(item, err) || f.lost != nil
			return !stopped
		})
		if again {
			if err := f.resume(); err != nil {
				yield(zero, err)
				return
			}
		}
		if f.current.Load() == s {
			_ = f.quit()
			return
		}
	}
}
