package retrywrap_test

import (
	"context"
	"io"
	"net/http"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"
	"weak"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

var outliving = retry.New(retry.Policy{Timeout: time.Minute, Outlives: true})

// open makes a call that holds what result returns.
func open[T any](ctx context.Context, result func(context.Context) T) T {
	v, _ := retry.Call(ctx, outliving, func(ctx context.Context) (T, error) {
		v := result(ctx)
		retrywrap.Hold(ctx, &v)
		return v, nil
	})
	return v
}

type (
	tx      struct{ ctx context.Context }
	request struct{ tx *tx }
	key     struct{}
)

type closer struct {
	io.Reader
	close func()
}

func (c *closer) Close() error { c.close(); return nil }

func collected[T any](p weak.Pointer[T]) bool {
	for range 200 {
		if runtime.GC(); p.Value() == nil {
			return true
		}
		time.Sleep(time.Millisecond)
	}
	return false
}

func TestNothingOfAFinishedRequestStaysAlive(t *testing.T) {
	sharedTx, sharedResponse := new(tx), &http.Response{Body: &closer{}}
	for name, call := range map[string]func(context.Context, *request){
		"a result in the context": func(ctx context.Context, r *request) {
			r.tx = open(ctx, func(ctx context.Context) *tx { return &tx{ctx} })
		},
		"a shared result": func(ctx context.Context, _ *request) { open(ctx, func(context.Context) *tx { return sharedTx }) },
		"a shared body": func(ctx context.Context, _ *request) {
			open(ctx, func(context.Context) *http.Response { return sharedResponse })
		},
	} {
		for _, ends := range []bool{true, false} {
			ctx, cancel := context.WithCancel(context.Background())
			r := new(request)
			gone := weak.Make(r)
			if call(context.WithValue(ctx, key{}, r), r); ends {
				cancel()
			}
			if !collected(gone) {
				t.Errorf("%s keeps its request; the context has ended: %v", name, ends)
			}
			cancel()
		}
	}
	runtime.KeepAlive(sharedTx)
	runtime.KeepAlive(sharedResponse)
}

func TestSharedBodyIsWrappedOnce(t *testing.T) {
	resp := &http.Response{Body: &closer{close: func() {}}}
	var inner context.Context
	open(t.Context(), func(ctx context.Context) *http.Response {
		return open(ctx, func(ctx context.Context) *http.Response { inner = ctx; return resp })
	})
	body := resp.Body
	if open(t.Context(), func(context.Context) *http.Response { return resp }); resp.Body != body {
		t.Error("a later call wrapped the body again")
	}
	if body.Close(); inner.Err() == nil {
		t.Errorf("after Close the context has %v", inner.Err())
	}
}

func TestCancellationReachesWhoeverKeepsOnlyAPartOfAResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var done <-chan struct{}
	called := make(chan struct{})
	open(ctx, func(ctx context.Context) *tx { done = ctx.Done(); return &tx{} })
	open(ctx, func(ctx context.Context) *tx { context.AfterFunc(ctx, func() { close(called) }); return &tx{} })
	for range 3 {
		collected(weak.Make(new(tx)))
	}
	cancel()
	for _, c := range []<-chan struct{}{done, called} {
		select {
		case <-c:
		case <-time.After(20 * time.Second):
			t.Error("it did not arrive")
		}
	}
}

func TestResultMayLieOutsideTheHeap(t *testing.T) {
	address := uintptr(1) << 24 // stands for C's memory, and is never read
	want := *(**int64)(unsafe.Pointer(&address))
	if got := open(t.Context(), func(context.Context) *int64 { return want }); got != want {
		t.Errorf("got %p", got)
	}
}

func TestHeldReaderKeepsItsMethodsAndItsContext(t *testing.T) {
	type seeker struct{ io.ReadSeeker }
	text := strings.NewReader("text")
	for _, r := range []io.Reader{text, seeker{text}, io.NopCloser(text), os.Stdin, io.NewSectionReader(text, 0, 4), struct {
		*strings.Reader
		io.Closer
	}{Reader: text}} {
		held := open(t.Context(), func(context.Context) io.Reader { return r })
		for i := range reflect.TypeOf(r).NumMethod() {
			m := reflect.TypeOf(r).Method(i)
			if _, ok := reflect.TypeOf(held).MethodByName(m.Name); !ok && m.Name != "Reset" {
				t.Errorf("a %T has lost %s", r, m.Name)
			}
		}
	}
	var attempt context.Context
	held := open(t.Context(), func(ctx context.Context) io.Reader { attempt = ctx; return seeker{text} })
	if _, err := io.ReadAll(held); err != nil || attempt.Err() != nil {
		t.Errorf("a reader that can seek back has %v at its end, and its context %v", err, attempt.Err())
	}
}

func TestKeepsContextShowsItsDeadlineAndThenOutlastsIt(t *testing.T) {
	for _, p := range []retry.Policy{{Timeout: time.Second}, {Deadline: time.Second}, {Safety: retry.Idempotent, Hedge: time.Second}} {
		synctest.Test(t, func(t *testing.T) {
			p.KeepsContext = true
			attempt, _ := retry.Hedge(t.Context(), retry.New(p), func(ctx context.Context) (context.Context, error) {
				if _, bounded := ctx.Deadline(); bounded != (p.Hedge == 0) {
					t.Errorf("%+v: the attempt has a deadline: %v", p, bounded)
				}
				return ctx, nil
			})
			time.Sleep(time.Hour)
			if _, bounded := attempt.Deadline(); attempt.Err() != nil || bounded {
				t.Errorf("%+v: the context has %v; it has a deadline: %v", p, attempt.Err(), bounded)
			}
		})
	}
}
