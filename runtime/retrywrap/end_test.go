package retrywrap_test

import (
	"context"
	"errors"
	"io"
	"iter"
	"net/url"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

// The states in which a stream may be ended from outside, half a second after it began.
var stalls = map[string][]plan{
	"in a read":     {{send: 2, idle: time.Hour, err: errBoom}},
	"in a wait":     {{send: 2, err: retry.After(errBoom, 20*second)}},
	"in an opening": {cut(2), {slow: time.Hour}},
}

func TestCancellationReleasesEverything(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		for _, plans := range stalls {
			s, m, start := &server{plans: plans}, newMethod(retry.WithBackoff(retry.Fixed{})), time.Now()
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(second, cancel)
			got, err := read(ctx, s, m.Method)
			if expect(t, got, err, "ab", context.Canceled); time.Since(start) != second {
				t.Errorf("returned after %v", time.Since(start))
			}
			s.expectReleased(t)
			m.expectEnd(t, context.Canceled)
		}
	})
}

func TestCloseFromAnotherGoroutineReleasesEverything(t *testing.T) {
	for name, plans := range stalls {
		synctest.Test(t, func(t *testing.T) {
			s, m, start := &server{plans: plans}, newMethod(retry.WithBackoff(retry.Fixed{})), time.Now()
			r, _ := s.reader(t.Context(), m.Method)
			time.AfterFunc(second, func() { r.Close() })
			got, err := io.ReadAll(r)
			if expect(t, string(got), err, "ab", context.Canceled); time.Since(start) != second {
				t.Errorf("%s: returned after %v", name, time.Since(start))
			}
			synctest.Wait()
			s.expectReleased(t)
			m.expectEnd(t, map[bool]error{true: context.Canceled}[name != "in a read"])
		})
	}
}

func TestCloseRacesWithReads(t *testing.T) {
	for i := range 500 {
		s, m := &server{always: cut(1)}, newMethod(retry.WithBackoff(retry.Fixed{}))
		r, _ := s.reader(t.Context(), m.Method)
		closed := make(chan struct{})
		go func() {
			for range i % 5 {
				runtime.Gosched()
			}
			r.Close()
			close(closed)
		}()
		got, _ := io.ReadAll(r)
		if <-closed; string(got) != text[:len(got)] || len(m.ends) != 1 {
			t.Fatalf("read %q, and ended %d times", got, len(m.ends))
		}
		s.expectReleased(t)
	}
}

func TestBreakingOutReleasesEverything(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, m := &server{plans: []plan{cut(1)}}, newMethod()
		for b := range s.seq(t.Context(), m.Method, retrywrap.ByField) { //nolint:errcheck // the end is checked below
			if b == 'c' {
				break
			}
		}
		s.expectReleased(t)
		m.expectEnd(t, nil)
	})
}

func TestTheEndIsReportedWhenItComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMethod()
		ctx, cancel := context.WithCancel(t.Context())
		s := new(server)
		r, _ := s.reader(ctx, m.Method)
		if _, err := r.Read(make([]byte, 1)); err != nil || m.ends != nil {
			t.Fatalf("an open stream gave %v, and reported %v", err, m.ends)
		}
		cancel() // with nobody reading
		synctest.Wait()
		m.expectEnd(t, context.Canceled)

		_, err := r.Read(make([]byte, 1))
		if e := new(retry.Error); !errors.As(err, &e) || e.Reason != context.Canceled {
			t.Errorf("a later read gave %v", err)
		}
		r.Close()
		s.expectReleased(t)
		m.expectEnd(t, context.Canceled)
	})
}

func TestAPermanentErrorComesBackAsItIs(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		for _, last := range []plan{{send: 1, err: retry.Permanent(errBoom)}, {refuse: errBoom}} {
			if _, err := read(t.Context(), &server{plans: []plan{cut(1), last}}, newMethod().Method); err != errBoom {
				t.Errorf("got %v", err)
			}
		}
	})
}

// net/http's error for a server that hangs up matches io.EOF, which callers take for the end.
func TestAFailureToReopenIsNeverEOF(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, refusal := range []error{io.EOF, &url.Error{Op: "Get", Err: io.EOF}} {
			got, err := shapes["reader"](t.Context(), &server{plans: []plan{cut(2)}, always: plan{refuse: refusal}}, newMethod().Method)
			if expect(t, got, err, "ab", io.ErrUnexpectedEOF); errors.Is(err, io.EOF) {
				t.Errorf("%v matches io.EOF", err)
			}
		}
	})
}

func TestAnIteratorGoesOnAfterAnErrorIfTheCallerDoes(t *testing.T) {
	m, got := newMethod(), ""
	for b, err := range retrywrap.OpenSeq(t.Context(), m.Method, retrywrap.NoResume, func(ctx context.Context, s *retrywrap.Stream) iter.Seq2[byte, error] {
		seq := func(yield func(byte, error) bool) {
			_ = yield('a', nil) && yield('b', errBoom) && yield('c', ctx.Err())
		}
		retrywrap.HoldSeq(s, &seq, nil)
		return seq
	}) {
		if got += string(b); err != nil {
			got += "!"
		}
	}
	expect(t, got, nil, "ab!c", nil)
	m.expectEnd(t, errBoom)
}

func TestASecondLoopOverAResumedIteratorIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		seq := (&server{plans: []plan{cut(3)}}).seq(t.Context(), newMethod().Method, retrywrap.ByField)
		got, err := collect(seq)
		expect(t, got, err, text, nil)
		got, err = collect(seq)
		expect(t, got, err, "", retry.ErrUnsafe)
	})
}

func TestASinksOwnErrorEndsTheCall(t *testing.T) {
	s, breaker := new(server), hairTrigger(1)
	m := newMethod(retry.WithBreaker(breaker))
	if err := s.sink(t.Context(), m.Method, func(byte) error { return io.ErrUnexpectedEOF }); err != io.ErrUnexpectedEOF || len(s.openings) != 1 || breaker.State() != retry.BreakerClosed {
		t.Errorf("got %v after %d openings, with the breaker %v", err, len(s.openings), breaker.State())
	}
	m.expectEnd(t, io.ErrUnexpectedEOF)
}

func TestAnAttemptThatHasReturnedIsCutOffFromTheSink(t *testing.T) {
	var failed *retrywrap.Stream
	err := retrywrap.Feed(t.Context(), newMethod(retry.WithBackoff(retry.Fixed{})).Method, retrywrap.ByCount, func(_ context.Context, s *retrywrap.Stream) error {
		if failed == nil {
			failed = s
			return errTransient
		}
		if failed.DeliverWhile(func() bool { t.Error("the sink was called"); return true }) {
			t.Error("the attempt was told to go on")
		}
		return nil
	})
	expect(t, "", err, "", nil)
}
