package replay

import (
	"context"
	"errors"
	"io"
	"net/http/httptrace"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/callctx"
	"github.com/retrygen/retrygen/runtime/internal/guard"
)

var errStillReading = errors.New("the failed attempt is still reading it")

// newSeeker puts r behind a fence if a stand-in can take its place in slot. Otherwise it
// watches r, and then has to cancel attempts.
func newSeeker(slot reflect.Value, r io.ReadSeeker) (_ arg.Replayer, cancels bool) {
	offset, err := r.Seek(0, io.SeekCurrent)
	if err != nil { // a pipe or a terminal
		return arg.Check(func() error { return err }), false
	}
	f := &fence{r: r}
	t := reflect.TypeOf(f.standIn())
	if t.NumMethod() == reflect.TypeOf(r).NumMethod() && t.AssignableTo(slot.Type()) {
		return &fencedSeeker{fence: f, slot: slot, offset: offset}, false
	}
	return &watchedSeeker{r: r, offset: offset}, true
}

// awaitZero waits until the failed attempt has no reads or requests in progress.
func awaitZero(ctx context.Context, inProgress *atomic.Int32) error {
	for inProgress.Load() > 0 {
		if ctx.Err() != nil {
			return errStillReading
		}
		guard.Sleep(ctx, time.Millisecond, nil)
	}
	return nil
}

// quietTime is how long a seeker must stand still to count as let go of.
const quietTime = 10 * time.Millisecond

// A watchedSeeker goes to every attempt as itself, and is sought back once the failed one has let go of it.
type watchedSeeker struct {
	arg.Check
	r      io.ReadSeeker
	offset int64

	cancel  func()       // ends the latest attempt; nil once r has been sought back
	writing atomic.Int32 // requests of net/http
}

func (s *watchedSeeker) Start(ctx context.Context) context.Context {
	s.cancel = callctx.Scope(ctx).Cancel
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteHeaders: func() { s.writing.Add(1) },
		WroteRequest: func(httptrace.WroteRequestInfo) { s.writing.Add(-1) },
	})
}

// Rewind is called again after the backoff, when it only sees whether the reader has moved.
func (s *watchedSeeker) Rewind(ctx context.Context) error {
	if s.cancel == nil {
		return s.checkStill(s.offset)
	}
	if s.writing.Load() > 0 {
		s.cancel()
	}
	if err := awaitZero(ctx, &s.writing); err != nil {
		return err
	}
	position, err := s.r.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	guard.Sleep(ctx, quietTime, nil)
	if err := s.checkStill(position); err != nil {
		return err
	}
	s.cancel = nil
	_, err = s.r.Seek(s.offset, io.SeekStart)
	return err
}

// checkStill returns an error unless the reader stands at position, and net/http is not reading it.
func (s *watchedSeeker) checkStill(position int64) error {
	if s.writing.Load() > 0 {
		return errStillReading
	}
	now, err := s.r.Seek(0, io.SeekCurrent)
	if err == nil && now != position {
		return errStillReading
	}
	return err
}
