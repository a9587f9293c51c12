package replay

import (
	"context"
	"errors"
	"io"
	"reflect"
	"sync"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// stallTime is how long a read may go on after Close before the reader is closed in
// earnest. A client closes a body to interrupt a read, but also when it has merely
// lost interest, and a reader that has been closed cannot be sent again.
const stallTime = 50 * time.Millisecond

var (
	errAttemptOver = errors.New("retry: use of an argument whose attempt is over")
	errStalled     = errors.New("it was closed to interrupt a read")
)

// A fenced is a seeker that each attempt reaches through a fence. That is shut before
// the rewind, and puts off Close until the call is over.
type fenced[T any] struct {
	arg.Check
	slot     *T
	original T
	offset   int64
	shared
}

// shared is what the fences of one call stand before. Its lock is never held during a read.
type shared struct {
	r io.ReadSeeker

	mu        sync.Mutex
	latest    *fence // nil before the first attempt, and once the fallback has r
	shut      bool   // the latest may read no more
	reads     int    // that have not ended
	wantClose bool   // the latest attempt has called Close
	closed    bool   // r itself
	over      bool   // Close is put off no longer
}

func (s *fenced[T]) Start(ctx context.Context) context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest, s.shut, s.wantClose = &fence{&s.shared}, false, false
	*s.slot = standIn(s.r, s.latest).(T)
	return ctx
}

func (s *fenced[T]) Rewind(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shut = true
	for s.reads > 0 && ctx.Err() == nil {
		s.mu.Unlock()
		guard.Sleep(ctx, time.Millisecond, nil)
		s.mu.Lock()
	}
	switch {
	case s.closed:
		return errStalled
	case s.reads > 0:
		return errStillReading
	}
	_, err := s.r.Seek(s.offset, io.SeekStart)
	return err
}

func (s *fenced[T]) Finish(end arg.End) {
	*s.slot = s.original
	_ = s.closeIf(func() bool {
		s.over = end != arg.ToFallback
		if !s.over {
			s.latest = nil
		}
		return s.over && s.wantClose
	})
}

// closeIf closes the reader, once, if due says so. due runs under the lock.
func (s *shared) closeIf(due func() bool) error {
	s.mu.Lock()
	now := due() && !s.closed
	s.closed = s.closed || now
	s.mu.Unlock()
	if !now {
		return nil
	}
	return s.r.(io.Closer).Close()
}

// A fence has every method of a stand-in.
type fence struct{ *shared }

// count adds n to the reads, unless one is to begin after the fence has been shut.
func (f *fence) count(n int) (ok bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	ok = n < 0 || f.latest == f && !f.shut
	if ok {
		f.reads += n
	}
	return ok
}

func through[N int | int64](f *fence, use func() (N, error)) (N, error) {
	if !f.count(1) {
		return 0, errAttemptOver
	}
	defer f.count(-1)
	return use()
}

func (f *fence) Read(p []byte) (int, error) {
	return through(f, func() (int, error) { return f.r.Read(p) })
}

func (f *fence) ReadAt(p []byte, offset int64) (int, error) {
	return through(f, func() (int, error) { return f.r.(io.ReaderAt).ReadAt(p, offset) })
}

func (f *fence) Seek(offset int64, whence int) (int64, error) {
	return through(f, func() (int64, error) { return f.r.Seek(offset, whence) })
}

// WriteTo goes through Read, so that a stalled writer does not keep the reader busy.
func (f *fence) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, struct{ io.Reader }{f}) }

// Close closes the reader when the call is over, or sooner if a read is stalled.
func (f *fence) Close() error {
	return f.closeIf(func() bool {
		if f.latest != f {
			return false
		}
		if f.reads > 0 && !f.over {
			time.AfterFunc(stallTime, f.interrupt)
		}
		f.wantClose = true
		return f.over
	})
}

func (f *fence) interrupt() {
	_ = f.closeIf(func() bool { return f.reads > 0 && f.latest == f })
}

type (
	readerAtSeeker interface {
		io.ReadSeeker
		io.ReaderAt
	}
	readerAtSeekCloser interface {
		readerAtSeeker
		io.Closer
	}
)

// standIn returns f with just the methods of r, or nil if r has any other.
func standIn(r io.ReadSeeker, f *fence) any {
	_, readsAt := r.(io.ReaderAt)
	_, closes := r.(io.Closer)
	_, writes := r.(io.WriterTo)
	var s any
	switch {
	case readsAt && closes:
		s = either(writes, struct{ readerAtSeekCloser }{f}, f)
	case readsAt:
		s = either(writes, struct{ readerAtSeeker }{f}, struct {
			readerAtSeeker
			io.WriterTo
		}{f, f})
	case closes:
		s = either(writes, struct{ io.ReadSeekCloser }{f}, struct {
			io.ReadSeekCloser
			io.WriterTo
		}{f, f})
	default:
		s = either(writes, struct{ io.ReadSeeker }{f}, struct {
			io.ReadSeeker
			io.WriterTo
		}{f, f})
	}
	return either(reflect.TypeOf(s).NumMethod() == reflect.TypeOf(r).NumMethod(), nil, s)
}

func either(second bool, a, b any) any {
	if second {
		return b
	}
	return a
}
