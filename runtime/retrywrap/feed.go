package retrywrap

import (
	"context"
	"io"
	"sync"

	"github.com/retrygen/retrygen/runtime/internal/callctx"
	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryarg"
)

// sinkState is what an attempt of [Feed] knows of its sink, which may be called from any
// goroutine, even after the attempt has returned.
type sinkState struct {
	sync.Mutex
	returned bool
	replaced bool // another attempt may follow, so this one delivers no more
	refused  bool // the sink wants no more
}

// Feed is [retry.Do] for a function that hands a stream to a sink, through
// [Stream.Deliver], [Stream.DeliverWhile] or [Stream.Writer]. The timeout bounds each
// wait for an item, and the deadline the whole call.
func Feed(
	ctx context.Context, m *retry.Method, resume Resume, feed func(context.Context, *Stream) error, args ...retry.Arg,
) error {
	f := new(flow).init(ctx, m, resume, args)
	defer f.closeUnless(new(bool))
	for ctx, s := f.begin(); s != nil; ctx, s = f.next() {
		adopt[struct{}](s, struct{}{}, nil)
		if s.start == 0 && f.loop != nil {
			f.sinkKeys = callctx.Derive(ctx).Keys
		}
		err := s.feed(ctx, feed)
		if err == nil && f.quiet() {
			return nil
		}
		f.needLoop()
		switch p := &f.position; {
		case s.problem != "":
			f.loop.Forbid("it cannot be resumed: " + s.problem)
			err = p.brokeWith
		case s.sink.refused: // so the error is the caller's own
			f.loop.Done(retry.Permanent(err))
			_ = f.finish()
			return err
		case p.complete() && retry.ClassOf(err) == retry.ClassTransient:
			err = nil
		default:
			p.brokeWith = retry.Transient(err)
			f.loop.Forbid(p.obstacle())
		}
		f.loop.Done(err)
	}
	err := f.finish()
	cause := err
	if m.ShouldFallBack(cause) && f.position.count == 0 {
		err = unjudged(feed(m.FallbackContext(ctx, cause), &Stream{flow: f, cause: cause}))
	}
	return m.FellBack(cause, err)
}

// feed makes the attempt. One that fails is cut off from the sink.
func (s *Stream) feed(ctx context.Context, feed func(context.Context, *Stream) error) (err error) {
	defer func() {
		s.sink.Lock()
		defer s.sink.Unlock()
		s.sink.returned = true
		s.sink.replaced = s.scope.End() || err != nil
	}()
	return feed(ctx, s)
}

// Deliver calls sink, which hands one item to the caller and may call [Mark] or
// [Stream.Count] for it. If sink fails, the call ends with what the attempt returns. Once
// the attempt has failed, Deliver fails without calling sink.
func (s *Stream) Deliver(sink func() error) (err error) {
	s.sink.Lock()
	defer s.sink.Unlock()
	switch {
	case s.sink.replaced || s.problem != "":
		return retryarg.ErrAttemptOver
	case s.sink.returned || s.cause != nil:
		return sink()
	}
	before := s.flow.position.open()
	if s.flow.loop == nil {
		err = sink()
	} else {
		s.flow.loop.Exempt(func() { err = sink() })
	}
	s.shut(before)
	s.sink.refused = s.sink.refused || err != nil
	return err
}

// SinkContext returns the context for a sink that the attempt has given ctx. The calls made with
// those get their idempotency keys from one series, whichever attempt delivers.
func (s *Stream) SinkContext(ctx context.Context) context.Context {
	if s.start == 0 || s.flow.sinkKeys == nil {
		return ctx
	}
	resumed := callctx.Derive(ctx)
	resumed.Keys = s.flow.sinkKeys
	return resumed
}

// DeliverWhile is [Stream.Deliver] for a sink that returns false to stop.
func (s *Stream) DeliverWhile(sink func() bool) bool {
	return s.Deliver(func() error {
		if sink() {
			return nil
		}
		return io.EOF
	}) == nil
}

// Writer returns a writer that delivers to w, and counts the bytes. It has w's Flush.
func (s *Stream) Writer(w io.Writer) io.Writer {
	if w == nil || s.cause != nil {
		return w
	}
	switch flusher := w.(type) {
	case interface{ Flush() }:
		return flushingWriter{writer{s, w}, flusher}
	case interface{ Flush() error }:
		return bufferedWriter{writer{s, w}, flusher}
	}
	return writer{s, w}
}

type (
	writer struct {
		s *Stream
		w io.Writer
	}
	flushingWriter struct {
		writer
		flusher interface{ Flush() }
	}
	bufferedWriter struct {
		writer
		flusher interface{ Flush() error }
	}
)

func (w writer) Write(p []byte) (int, error) {
	var n int
	err := w.s.Deliver(func() (err error) {
		n, err = w.w.Write(p)
		w.s.flow.position.count += int64(n - 1)
		return err
	})
	return n, err
}

func (w flushingWriter) Flush() { w.flusher.Flush() }

func (w bufferedWriter) Flush() error {
	return w.s.Deliver(func() error {
		w.s.Count(0)
		return w.flusher.Flush()
	})
}

// Total makes *n, a result of an attempt of [Feed], cover the earlier attempts too, if it
// is the number of bytes or items that this one has delivered. Any other number, such as a
// size or the next offset, is right as it is.
func Total[N integer](s *Stream, n *N) {
	s.sink.Lock()
	defer s.sink.Unlock()
	if count := s.flow.position.count; *n >= 0 && uint64(*n) == uint64(count-s.start) {
		*n = N(count)
	}
}
