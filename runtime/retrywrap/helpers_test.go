package retrywrap_test

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/retrygen/retrygen/runtime/retry"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const text = "abcdefgh"

var (
	errBoom      = errors.New("boom") // which nothing recognises
	errTransient = retry.Transient(errBoom)
)

// A plan is what one opening does. The zero plan sends the rest of text.
type plan struct {
	refuse error         // the opening fails with this
	slow   time.Duration // the opening takes this long
	send   int           // if err is set, this much is sent before it
	idle   time.Duration // and then this much time passes
	err    error
}

func cut(after int) plan { return plan{send: after, err: errTransient} }

var hang = plan{idle: 1000 * time.Hour, err: errBoom}

// A server follows its plans in turn, and then always.
type server struct {
	plans  []plan
	always plan

	mu       sync.Mutex
	openings []*source
}

// A source is one opening.
type source struct {
	plan
	ctx    context.Context
	at     time.Time
	rest   string
	opened bool
	closes atomic.Int32
}

func (s *server) open(ctx context.Context, offset int) (*source, error) {
	s.mu.Lock()
	src := &source{plan: s.always, ctx: ctx, at: time.Now(), rest: text[offset:]}
	if n := len(s.openings); n < len(s.plans) {
		src.plan = s.plans[n]
	}
	s.openings = append(s.openings, src)
	s.mu.Unlock()
	if err := src.wait(src.slow); err != nil {
		return nil, err
	}
	if src.opened = src.refuse == nil; !src.opened {
		return nil, src.refuse
	}
	return src, nil
}

func (s *source) wait(d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-s.ctx.Done():
		}
	}
	return s.ctx.Err()
}

func (s *source) Recv() (byte, error) {
	switch {
	case s.ctx.Err() != nil:
		return 0, s.ctx.Err()
	case s.err != nil && (s.send == 0 || s.rest == ""):
		if err := s.wait(s.idle); err != nil {
			return 0, err
		}
		return 0, s.err
	case s.rest == "":
		return 0, io.EOF
	}
	b := s.rest[0]
	s.rest, s.send = s.rest[1:], s.send-1
	return b, nil
}

// Read gives up to three bytes, and an error together with the last of them.
func (s *source) Read(p []byte) (n int, err error) {
	for ; n < min(len(p), 3) && (n == 0 || s.idle == 0); n++ {
		if p[n], err = s.Recv(); err != nil {
			break
		}
	}
	return n, err
}

func (s *source) Close() error {
	s.closes.Add(1)
	return nil
}

func (s *source) all(yield func(byte, error) bool) {
	defer s.Close()
	for {
		if b, err := s.Recv(); err == io.EOF || !yield(b, err) || err != nil {
			return
		}
	}
}

// gaps returns the time from each opening to the next.
func (s *server) gaps() (gaps []time.Duration) {
	for i := 1; i < len(s.openings); i++ {
		gaps = append(gaps, s.openings[i].at.Sub(s.openings[i-1].at))
	}
	return gaps
}

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

// expectReleased checks that every opening has been closed once and that each but the last, whose
// context may outlast its stream, has lost its context.
func (s *server) expectReleased(t fataler) {
	t.Helper()
	for i, src := range s.openings {
		if src.ctx.Err() == nil && i < len(s.openings)-1 || src.opened && src.closes.Load() != 1 {
			t.Fatalf("opening %d has the context error %v, and was closed %d times", i+1, src.ctx.Err(), src.closes.Load())
		}
	}
}

// A method has waits of 1s, 2s, 4s and so on, and notes how its calls end.
type method struct {
	*retry.Method
	mu   sync.Mutex
	ends []retry.Event
}

func newMethod(opts ...retry.Option) *method {
	m := new(method)
	policy := retry.Policy{Name: "Get", Safety: retry.Idempotent, Backoff: retry.Exponential{Base: time.Second, Jitter: retry.NoJitter}}
	m.Method = retry.New(policy, append(opts, retry.WithObserver(func(_ context.Context, e retry.Event) {
		if e.Kind == retry.EventSuccess || e.Kind == retry.EventStop {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.ends = append(m.ends, e)
		}
	}))...)
	return m
}

// expectEnd checks that one call has ended: with a success, or else with a stop that matches why.
func (m *method) expectEnd(t fataler, why error) {
	t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.ends) != 1 || (m.ends[0].Kind == retry.EventSuccess) != (why == nil) || why != nil && !errors.Is(errors.Join(m.ends[0].Reason, m.ends[0].Err), why) {
		t.Fatalf("the call ended with %+v, want one end for %v", m.ends, why)
	}
}

func expect(t fataler, got string, err error, want string, wantErr error) {
	t.Helper()
	if got != want || !errors.Is(err, wantErr) {
		t.Fatalf("got %q, %v; want %q, %v", got, err, want, wantErr)
	}
}
