package retrywrap

import (
	"cmp"
	"context"
	"io"
	"runtime"

	"github.com/retrygen/retrygen/runtime/internal/hold"
	"github.com/retrygen/retrygen/runtime/retry"
)

// A puller is the part that readers and receivers share. Its Close may come from any goroutine.
type puller struct {
	flow    *flow
	unwatch func() bool
}

// watch has the end of the caller's context end a call that nobody is reading.
func (p *puller) watch(f *flow) {
	p.flow, p.unwatch = f, func() bool { return false }
	if f.loop == nil || f.ctx.Done() == nil { // the shortcut holds nothing
		return
	}
	p.unwatch = context.AfterFunc(f.ctx, func() {
		f.turn.Lock()
		defer f.turn.Unlock()
		f.cancelled = f.quit()
	})
	runtime.AddCleanup(p, func(unwatch func() bool) { unwatch() }, p.unwatch) // if the stream is dropped
}

// recover takes the error that the current source has given. It returns nil if another
// source has taken its place, and otherwise the error for the caller.
func (p *puller) recover(err error) error {
	f := p.flow
	f.turn.Lock()
	defer f.turn.Unlock()
	if !f.over && !isEOF(err) && f.interrupt.Load() == nil {
		f.needLoop()
		scope := new(hold.Scope)
		f.loop.SetContext(scope.Bound(f.ctx, 0, false))
		scope.Keep()
		scope.End()
		f.interrupt.Store(scope)
	}
	if stop, ok := f.cancelled.(*retry.Error); ok && !isEOF(err) { //nolint:errorlint // the loop's own
		late := *stop
		late.Err = err
		return &late
	}
	if f.closed.Load() {
		_ = f.quit()
	}
	again, err := f.broke(err)
	if again {
		err = f.resume()
	}
	if f.over {
		p.unwatch()
	}
	if err == errEnd { //nolint:errorlint // returned bare
		f.lost, err = io.EOF, io.EOF
	}
	return err
}

// close ends the call, and calls end with the current source unless that has been closed.
func (p *puller) close(end func(source any)) {
	f := p.flow
	f.closed.Store(true)
	p.unwatch()
	if !f.turn.TryLock() { // a read is reconnecting
		f.interrupt.Load().Cancel()
		f.turn.Lock()
	}
	_ = f.quit()
	f.turn.Unlock()

	s := f.current.Load()
	defer f.interrupt.Load().Cancel()
	defer s.scope.Cancel()
	if !s.discarded.Load() {
		end(s.source)
	}
}

// HoldReader is [HoldSeq] for a reader, which may have Close and Seek. If *body is a field, pass
// its struct as result, and otherwise nil. A download is not resumed if the status, ETag,
// range or length there shows that the new body is not the rest of the old.
func HoldReader[R io.Reader](s *Stream, body *R, result any) {
	s.object = describe(result)
	if isNil(*body) || !adopt[R](s, *body, nil) {
		return
	}
	r := new(reader)
	r.watch(s.flow)
	whole, ok := any(r).(R)
	if !ok {
		seeker := &seekingReader{reader: r}
		seeker.origin, seeker.err = s.source.(io.Seeker).Seek(0, io.SeekCurrent)
		whole = any(seeker).(R)
	}
	*body = whole
}

// A reader is the readers of all attempts as one.
type reader struct {
	puller
	pending error // it came together with bytes, which must not wait for a retry
}

func (r *reader) Read(p []byte) (n int, err error) {
	for f := r.flow; f.lost == nil; {
		s := f.current.Load()
		err, r.pending = r.pending, nil
		if err == nil {
			n, err = s.source.(io.Reader).Read(p)
			f.position.count += int64(n)
			if !s.progressed {
				s.passed(f.position.count - int64(n))
			}
		}
		if n > 0 && !isEOF(err) && s.cause == nil {
			err, r.pending = nil, err
		}
		if err == nil {
			return n, nil
		}
		if err = r.recover(err); err != nil {
			return n, err
		}
	}
	return 0, r.flow.lost
}

func (r *reader) Close() (err error) {
	r.close(func(source any) {
		if c, ok := source.(io.Closer); ok {
			err = c.Close()
		}
	})
	return err
}

// A seekingReader keeps the first attempt's positions. A later source may have the same, or
// may count from the offset at which it was opened.
type seekingReader struct {
	*reader
	origin int64 // where the first source began
	err    error // why that is not known
}

func (r *seekingReader) Seek(offset int64, whence int) (int64, error) {
	f := r.flow
	if f.lost != nil && !isEOF(f.lost) {
		return 0, f.lost
	}
	source, p := f.current.Load().source.(io.Seeker), &f.position
	at, err := source.Seek(0, io.SeekCurrent)
	if err = cmp.Or(err, r.err); err != nil {
		return 0, err
	}
	shift := r.origin + p.count - at
	if whence == io.SeekStart {
		offset -= shift
	}
	to, err := source.Seek(offset, whence)
	if err != nil {
		return 0, err
	}
	p.count += to - at
	f.lost = nil
	return to + shift, nil
}
