package retry_test

import (
	"context"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

// A lasting is a context that never ends, and counts the contexts registered with it.
type lasting struct {
	context.Context
	done     chan struct{}
	children atomic.Int32
}

func newLasting() *lasting { return &lasting{Context: context.Background(), done: make(chan struct{})} }

func (l *lasting) Done() <-chan struct{} { return l.done }

func (l *lasting) AfterFunc(func()) (stop func() bool) {
	l.children.Add(1)
	return func() bool { l.children.Add(-1); return true }
}

func get(ctx context.Context, m *retry.Method, s *httptest.Server) (*http.Response, error) {
	return fetch(ctx, m, func(ctx context.Context) (*http.Response, error) {
		return s.Client().Do(must(http.NewRequestWithContext(ctx, http.MethodGet, s.URL, nil)))
	})
}

// hold returns result from a call under a timeout and a deadline, with its attempt's context.
func hold[T any](parent context.Context, result T) (held T, attempt context.Context) {
	held = must(retry.Call(parent, outliving(retry.WithTimeout(time.Minute), retry.WithDeadline(time.Hour)), func(ctx context.Context) (T, error) {
		attempt = ctx
		ctx.Done() // which links it to its parent
		retrywrap.Hold(ctx, &result)
		return result, nil
	}))
	return held, attempt
}

// streaming starts a server that sends its headers at once and its body when told to.
func streaming(t *testing.T) (s *httptest.Server, sendBody chan struct{}) {
	sendBody = make(chan struct{})
	return serve(t, func(_ int, w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		select {
		case <-sendBody:
			_, _ = io.WriteString(w, "late")
		case <-r.Context().Done():
		}
	}), sendBody
}

func TestBodyCanBeReadAfterTheTimeoutHasPassed(t *testing.T) {
	const timeout = 100 * ms
	s, sendBody := streaming(t)
	parent := newLasting()
	// On a slow machine the opening itself may time out, and is then tried again.
	resp, err := get(parent, outliving(retry.WithTimeout(timeout), retry.WithMaxAttempts(99), retry.WithBreaker(nil)), s)
	time.AfterFunc(2*timeout, func() { close(sendBody) })
	echoed(t, resp, err, "late")
	equal(t, "contexts left with the parent", parent.children.Load(), 0)
}

func TestCallersCancellationStillEndsAHeldBody(t *testing.T) {
	s, _ := streaming(t)
	ctx, cancel := context.WithCancel(t.Context())
	resp := must(get(ctx, outliving(retry.WithTimeout(time.Minute)), s))
	defer resp.Body.Close()
	cancel()
	_, err := io.ReadAll(resp.Body)
	matches(t, err, context.Canceled)
}

func TestTimeoutBoundsTheOpening(t *testing.T) {
	s, parent := serve(t, func(_ int, _ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }), newLasting()
	_, err := get(parent, outliving(retry.WithTimeout(10*ms)), s)
	stopped(t, err, retry.ErrExhausted, 3)
	matches(t, err, context.DeadlineExceeded)
	equal(t, "contexts left with the parent", parent.children.Load(), 0)
}

func TestContextLastsUntilItsResultIsFinishedWith(t *testing.T) {
	for name, open := range map[string]func(context.Context) (attempt context.Context, finish func()){
		"response": func(parent context.Context) (context.Context, func()) {
			resp, ctx := hold(parent, response(200, newBody("")))
			return ctx, func() { resp.Body.Close() }
		},
		"ReadCloser": func(parent context.Context) (context.Context, func()) {
			r, ctx := hold[io.ReadCloser](parent, newBody(""))
			return ctx, func() { r.Close(); r.Close() }
		},
		"Reader": func(parent context.Context) (context.Context, func()) {
			r, ctx := hold[io.Reader](parent, struct{ io.Reader }{strings.NewReader("data")})
			return ctx, func() { readAll(r) }
		},
		"Reader that can be closed": func(parent context.Context) (context.Context, func()) {
			r, ctx := hold[io.Reader](parent, newBody("data"))
			return ctx, func() { r.(io.Closer).Close() }
		},
		"HoldFunc": func(parent context.Context) (attempt context.Context, release func()) {
			_ = retry.Do(parent, outliving(retry.WithTimeout(time.Minute)), func(ctx context.Context) error {
				attempt, release = ctx, retrywrap.HoldFunc(ctx, newBody(""))
				return nil
			})
			return attempt, release
		},
	} {
		bubble(t, name, func(t *testing.T) {
			parent := newLasting()
			ctx, finish := open(parent)
			ctx.Done()
			time.Sleep(24 * time.Hour)
			_, bounded := ctx.Deadline()
			equal(t, "has a deadline", bounded, false)
			equal(t, "error while in use", ctx.Err(), nil)
			equal(t, "contexts with the parent", parent.children.Load(), 1)
			finish()
			equal(t, "error afterwards", ctx.Err(), context.Canceled)
			equal(t, "contexts left with the parent", parent.children.Load(), 0)
		})
	}
}

func TestContextLastsUntilEveryResultIsFinishedWith(t *testing.T) {
	var stdout, stderr io.ReadCloser = newBody(""), newBody("")
	ctx := must(retry.Call(t.Context(), outliving(retry.WithTimeout(time.Minute)), func(ctx context.Context) (context.Context, error) {
		retrywrap.Hold(ctx, &stdout)
		retrywrap.Hold(ctx, &stderr)
		return ctx, nil
	}))
	stdout.Close()
	stdout.Close()
	equal(t, "error after one", ctx.Err(), nil)
	stderr.Close()
	equal(t, "error after both", ctx.Err(), context.Canceled)
}

func TestFunctionThatIsNoIteratorMayBeCalledAgain(t *testing.T) {
	next, ctx := hold(t.Context(), func(...int) bool { return true })
	equal(t, "result", next(1, 2), true)
	equal(t, "error", ctx.Err(), nil)
}

func TestEmptyResultHoldsNothing(t *testing.T) {
	parent := newLasting()
	hold[*http.Response](parent, nil)
	hold[io.ReadCloser](parent, nil)
	hold[iter.Seq[int]](parent, nil)
	hold[chan int](parent, nil)
	hold(parent, response(204, http.NoBody))
	equal(t, "contexts left with the parent", parent.children.Load(), 0)
}

func TestGarbageResultLeavesNothingWithTheParent(t *testing.T) {
	type rows struct{ ctx context.Context }
	parent := newLasting()
	kept, keptCtx := hold(parent, make(chan int))

	hold(parent, make(<-chan int))
	hold(parent, struct{ Rows *rows }{&rows{}})
	hold(parent, response(200, newBody("never closed")))
	hold(parent, slices.Values([]string{"never run"}))
	must(retry.Call(parent, outliving(retry.WithTimeout(time.Minute)), func(ctx context.Context) (*rows, error) {
		r := &rows{ctx}
		retrywrap.Hold(ctx, &r)
		return r, nil
	}))
	for patience := time.Now().Add(20 * time.Second); parent.children.Load() > 1 && time.Now().Before(patience); time.Sleep(ms) {
		runtime.GC()
	}
	equal(t, "contexts left with the parent", parent.children.Load(), 1)
	equal(t, "error of the result in use", keptCtx.Err(), nil)
	runtime.KeepAlive(kept)
}

func TestResultWhoseContextDiedIsClosedAndNotReturned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send, bodies := answering(200)
		resp, err := fetch(t.Context(), outliving(retry.WithTimeout(time.Second)), func(ctx context.Context) (*http.Response, error) {
			<-ctx.Done()
			return send(ctx)
		})
		equal(t, "response", resp, nil)
		stopped(t, err, retry.ErrExhausted, 3)
		matches(t, err, context.DeadlineExceeded)
		equal(t, "closes", closes(bodies), "[1 1 1]")
	})
}

func TestAHeldReaderCanStillSeek(t *testing.T) {
	rc := must(retry.Call(t.Context(), outliving(retry.WithTimeout(time.Minute)), func(ctx context.Context) (io.ReadCloser, error) {
		var rc io.ReadCloser = struct {
			io.ReadSeeker
			io.Closer
		}{strings.NewReader("text"), io.NopCloser(nil)}
		retrywrap.Hold(ctx, &rc)
		return rc, nil
	}))
	defer rc.Close()
	equal(t, "size", must(rc.(io.Seeker).Seek(0, io.SeekEnd)), 4)
}
