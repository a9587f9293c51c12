package replay

import (
	"context"
	"errors"
	"io"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/callctx"
	"github.com/retrygen/retrygen/runtime/internal/guard"
	"github.com/retrygen/retrygen/runtime/internal/hold"
)

var errStillReading = errors.New("the failed attempt is still reading it")

// newSeeker returns the replayer for r, and whether that has to cancel attempts.
func newSeeker[T any](slot *T, r io.ReadSeeker) (_ arg.Replayer, cancels bool) {
	offset, err := r.Seek(0, io.SeekCurrent)
	if err != nil { // a pipe or a terminal
		return arg.Check(func() error { return err }), false
	}
	if _, fits := standIn(r, nil).(T); fits {
		return &fenced[T]{slot: slot, original: *slot, offset: offset, shared: shared{r: r}}, false
	}
	return &seeker{r: r, offset: offset}, true
}

// quietTime is how long a seeker must stand still to count as let go of.
const quietTime = 10 * time.Millisecond

// A seeker goes to every attempt as itself, and is sought back once the failed one has let go of it.
type seeker struct {
	arg.Check
	r      io.ReadSeeker
	offset int64

	sent    bool
	scope   *hold.Scope  // of the latest attempt; nil if its context ends when it returns
	writing atomic.Int32 // requests of net/http
}

func (s *seeker) Start(ctx context.Context) context.Context {
	s.sent, s.scope = true, callctx.Scope(ctx)
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteHeaders: func() { s.writing.Add(1) },
		WroteRequest: func(httptrace.WroteRequestInfo) { s.writing.Add(-1) },
	})
}

// Rewind is called again after the backoff, when it sees whether the reader has moved.
func (s *seeker) Rewind(ctx context.Context) (err error) {
	if s.sent {
		s.sent = false
		err = s.seekBack(ctx)
	}
	if err == nil && !s.standsAt(s.offset) {
		err = errStillReading
	}
	return err
}

func (s *seeker) seekBack(ctx context.Context) error {
	for s.writing.Load() > 0 && ctx.Err() == nil {
		s.scope.Cancel()
		guard.Sleep(ctx, time.Millisecond, nil)
	}
	if s.writing.Load() > 0 {
		return errStillReading
	}
	at, err := s.r.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	guard.Sleep(ctx, quietTime, nil)
	if !s.standsAt(at) {
		return errStillReading
	}
	_, err = s.r.Seek(s.offset, io.SeekStart)
	return err
}

func (s *seeker) standsAt(position int64) bool {
	if s.writing.Load() > 0 {
		return false
	}
	at, err := s.r.Seek(0, io.SeekCurrent)
	return err == nil && at == position
}
