package replay

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/facade"
)

// stallTime is how long a read may go on after Close before the reader is closed in
// earnest. A client closes a body to interrupt a read, but also when it has merely
// lost interest, and a reader that has been closed cannot be sent again.
const stallTime = 50 * time.Millisecond

var (
	errStalled      = errors.New("it was closed to interrupt a read")
	errStillReading = errors.New("the failed attempt is still reading it")
)

// A seeker rewinds an io.ReadSeeker. Each attempt reaches it through a fence,
// which is shut before the rewind, and which puts off Close until the call is over.
type seeker[T any] struct {
	slot     *T
	original T
	offset   int64
	source
}

// A source is what the fences of one call stand before.
type source struct {
	r io.ReadSeeker

	mu        sync.Mutex
	latest    *fence // nil before the first attempt, and once the fallback has r
	wantClose bool   // the latest attempt has called Close
	closed    bool   // r itself
	over      bool   // Close is put off no longer
}

// newSeeker returns a seeker if a stand-in can take r's place unnoticed. Otherwise the
// first attempt gets r itself, and nothing can keep it from reading on under a retry.
func newSeeker[T any](slot *T, r io.ReadSeeker) replayer {
	offset, err := r.Seek(0, io.SeekCurrent)
	if err != nil { // a pipe or a terminal
		return spent{err}
	}
	standIn := facade.New(r, &fence{})
	if _, fits := standIn.(T); !fits || !facade.Serves(standIn, r) {
		return newTwins(slot, r, offset)
	}
	return &seeker[T]{slot: slot, original: *slot, offset: offset, source: source{r: r}}
}

func (s *seeker[T]) Start() {
	f := &fence{source: &s.source}
	s.mu.Lock()
	s.latest, s.wantClose, s.over = f, false, false
	s.mu.Unlock()
	*s.slot = facade.New(s.r, f).(T)
}

func (s *seeker[T]) Settle(ctx context.Context) {
	if s.latest != nil {
		s.latest.gate.drain(ctx)
	}
}

func (s *seeker[T]) Rewind() error {
	if s.latest != nil && !s.latest.gate.close() {
		return errStillReading
	}
	s.mu.Lock()
	closed := s.closed
	s.mu.Unlock()
	if closed {
		return errStalled
	}
	_, err := s.r.Seek(s.offset, io.SeekStart)
	return err
}

func (s *seeker[T]) Finish(fallback bool) {
	*s.slot = s.original
	_ = s.closeIf(func() bool {
		if s.over = !fallback; fallback {
			s.latest = nil
		}
		return s.over && s.wantClose
	})
}

// closeIf closes the reader, once, if due says so. due runs under the lock.
func (s *source) closeIf(due func() bool) error {
	s.mu.Lock()
	now := due() && !s.closed
	s.closed = s.closed || now
	s.mu.Unlock()
	if !now {
		return nil
	}
	return s.r.(io.Closer).Close()
}

// A fence has every method that moves or closes a reader. Its attempt sees only those
// that the reader has.
type fence struct {
	*source
	gate gate
}

// through runs use unless the attempt is over.
func through[N any](f *fence, use func() (N, error)) (n N, err error) {
	if !f.gate.enter() {
		return n, errAttemptOver
	}
	defer f.gate.leave()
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

func (f *fence) ReadByte() (byte, error) { return through(f, f.r.(facade.Scanner).ReadByte) }

func (f *fence) ReadRune() (r rune, size int, err error) {
	size, err = through(f, func() (size int, err error) {
		r, size, err = f.r.(facade.Scanner).ReadRune()
		return size, err
	})
	return r, size, err
}

func (f *fence) UnreadByte() error { return f.unread(f.r.(facade.Scanner).UnreadByte) }
func (f *fence) UnreadRune() error { return f.unread(f.r.(facade.Scanner).UnreadRune) }

func (f *fence) unread(unread func() error) error {
	_, err := through(f, func() (struct{}, error) { return struct{}{}, unread() })
	return err
}

// Close closes the reader when the call is over, or sooner if a read is stalled.
func (f *fence) Close() error {
	return f.closeIf(func() bool {
		if f.latest != f {
			return false
		}
		_, isFile := f.r.(*os.File) // whose reads Close does not interrupt
		if f.gate.busy() && !isFile && !f.over {
			time.AfterFunc(stallTime, f.interrupt)
		}
		f.wantClose = true
		return f.over
	})
}

func (f *fence) interrupt() { _ = f.closeIf(f.gate.busy) }
