package replay

import (
	"context"
	"errors"
	"io"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/retryarg"
)

// stallTime is how long a read may go on after Close before the reader is closed in
// earnest. A client closes a body to interrupt a read, but also when it has merely
// lost interest, and a reader that has been closed cannot be sent again.
const stallTime = 50 * time.Millisecond

var errStalled = errors.New("it was closed to interrupt a read")

// A fencedSeeker gives each attempt a fence of its own, and shuts that before it seeks back.
type fencedSeeker struct {
	arg.Check
	*fence // of the latest attempt
	slot   reflect.Value
	offset int64
}

func (s *fencedSeeker) Start(ctx context.Context) context.Context {
	s.fence = &fence{r: s.r}
	s.slot.Set(reflect.ValueOf(s.standIn()))
	return ctx
}

func (s *fencedSeeker) Rewind(ctx context.Context) error {
	_ = s.update(func() { s.shut = true })
	err := awaitZero(ctx, &s.reads)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errStalled
	}
	if err == nil {
		_, err = s.r.Seek(s.offset, io.SeekStart)
	}
	return err
}

func (s *fencedSeeker) Finish(end arg.End) {
	s.slot.Set(reflect.ValueOf(s.r))
	_ = s.update(func() { s.mayClose = end != arg.ToFallback })
}

// A fence stands between one attempt and a seeker. It refuses reads once it is shut, and
// puts off Close, since a retry may need the reader.
type fence struct {
	r     io.ReadSeeker
	reads atomic.Int32 // in progress; it rises only under mu

	mu        sync.Mutex // never held during a read or a Close
	shut      bool
	wantClose bool // the attempt has called Close
	mayClose  bool // the call ended with this attempt, or a read has stalled
	closed    bool // r itself
}

// update runs change under the lock, and then closes the reader if that has become due.
func (f *fence) update(change func()) error {
	f.mu.Lock()
	change()
	due := f.wantClose && f.mayClose && !f.closed
	f.closed = f.closed || due
	f.mu.Unlock()
	if due {
		return f.r.(io.Closer).Close()
	}
	return nil
}

// through calls read, unless f is shut.
func through[N int | int64](f *fence, read func() (N, error)) (N, error) {
	f.mu.Lock()
	if f.shut {
		f.mu.Unlock()
		return 0, retryarg.ErrAttemptOver
	}
	f.reads.Add(1)
	f.mu.Unlock()
	defer f.reads.Add(-1)
	return read()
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
	if f.reads.Load() > 0 {
		time.AfterFunc(stallTime, f.interrupt)
	}
	return f.update(func() { f.wantClose = true })
}

func (f *fence) interrupt() {
	_ = f.update(func() { f.mayClose = f.mayClose || f.reads.Load() > 0 })
}

// standIn returns f with only those of its methods that the reader has.
func (f *fence) standIn() any {
	type (
		readerAt interface {
			io.ReadSeeker
			io.ReaderAt
		}
		writerTo interface {
			io.ReadSeeker
			io.WriterTo
		}
	)
	_, readsAt := f.r.(readerAt)
	_, writes := f.r.(writerTo)
	_, closes := f.r.(io.Closer)
	switch {
	case readsAt && writes && closes:
		return f
	case readsAt && writes:
		return struct {
			readerAt
			io.WriterTo
		}{f, f}
	case readsAt && closes:
		return struct {
			readerAt
			io.Closer
		}{f, f}
	case writes && closes:
		return struct {
			writerTo
			io.Closer
		}{f, f}
	case readsAt:
		return struct{ readerAt }{f}
	case writes:
		return struct{ writerTo }{f}
	case closes:
		return struct{ io.ReadSeekCloser }{f}
	}
	return struct{ io.ReadSeeker }{f}
}
