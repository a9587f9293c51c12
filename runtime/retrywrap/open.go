package retrywrap

import (
	"context"

	"github.com/retrygen/retrygen/runtime/retry"
)

// Open is [retry.Call] for a function that returns a stream, which it passes to
// [HoldSeq], [HoldRecv] or [HoldReader]. The call lasts as long as the stream, and open
// is called again if that fails: before its first item, or as resume allows.
//
// That may be after Open has returned, so args must have none from [Rewind].
func Open[T any](
	ctx context.Context, m *retry.Method, resume Resume, open func(context.Context, *Stream) (T, error), args ...retry.Arg,
) (T, error) {
	return openWith(new(flow).init(ctx, m, resume, args), openFunc[T](open))
}

// A reopener makes a later attempt, whose results the caller does not get.
type reopener interface {
	reopen(context.Context, *Stream) error
}

// An opener also makes the attempts whose results the caller may get.
type opener[T any] interface {
	reopener
	open(context.Context, *Stream) (T, error)
}

type openFunc[T any] func(context.Context, *Stream) (T, error)

func (f openFunc[T]) open(ctx context.Context, s *Stream) (T, error) { return f(ctx, s) }

func (f openFunc[T]) reopen(ctx context.Context, s *Stream) error {
	_, err := f(ctx, s)
	return err
}

func openWith[T any, O opener[T]](f *flow, o O) (v T, err error) {
	f.turn.Lock()
	defer f.turn.Unlock()
	opened := false
	defer f.closeUnless(&opened)
	for ctx, s := f.begin(); s != nil; ctx, s = f.next() {
		v, err = o.open(ctx, s)
		opened = f.opened(s, err)
		if opened {
			f.first, f.opener = s, o
			_, f.position.alone = s.slot.(*T)
			return v, nil
		}
	}
	err = f.finish()
	if m := f.method; m.ShouldFallBack(err) {
		fallback, failure := o.open(m.FallbackContext(f.ctx, err), &Stream{flow: f, cause: err})
		return fallback, m.FellBack(err, unjudged(failure))
	}
	if s := f.current.Load(); s != nil && s.discarded.Load() {
		var zero T
		return zero, err
	}
	return v, err
}
