package retryhttp_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryhttp"
)

type body struct {
	io.Reader
	closes int
}

func (b *body) Close() error { b.closes++; return nil }

// check runs CheckResponse under m, and counts the attempts.
func check(t *testing.T, m *retry.Method, code int, header http.Header) (attempts int, err error) {
	err = retry.Do(t.Context(), m, func(context.Context) error {
		attempts++
		return retryhttp.CheckResponse(&http.Response{StatusCode: code, Header: header})
	})
	return attempts, err
}

func TestStatusBelow400LeavesTheBodyAlone(t *testing.T) {
	for _, code := range []int{101, 200, 304, 399} {
		content := strings.NewReader("content")
		b := &body{Reader: content}
		resp := &http.Response{StatusCode: code, Body: b}
		if err := retryhttp.CheckResponse(resp); err != nil || resp.Body != b || b.closes != 0 || content.Len() != 7 {
			t.Errorf("%d: error %v, %d closes, %d bytes left", code, err, b.closes, content.Len())
		}
	}
}

func TestOnlyPassingStatusesAreRetried(t *testing.T) {
	for code := 400; code < 600; code++ {
		want := 1
		if slices.Contains([]int{408, 421, 425, 429, 449}, code) ||
			code >= 500 && !slices.Contains([]int{501, 505, 506, 508, 510, 511, 526}, code) {
			want = 3
		}
		attempts, err := check(t, method(retry.Idempotent), code, nil)
		var status interface{ StatusCode() int }
		if attempts != want || !errors.As(err, &status) || status.StatusCode() != code {
			t.Errorf("%d: %d attempts, want %d: %v", code, attempts, want, err)
		}
	}
}

func TestHintSetsTheWait(t *testing.T) {
	for name, header := range map[string]http.Header{
		"seconds":      {"Retry-After": {"5"}},
		"milliseconds": {"Retry-After-Ms": {"5000"}},
		"date":         {"Retry-After": {"Mon, 02 Jan 2006 15:04:10 GMT"}, "Date": {"Mon, 02 Jan 2006 15:04:05 GMT"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			_, _ = check(t, method(retry.Idempotent, retry.WithMaxAttempts(2)), 503, header)
			if waited := time.Since(start); waited < 5*time.Second || waited > 6*time.Second {
				t.Errorf("%s: waited %v, want 5s and at most a fifth more", name, waited)
			}
		})
	}
}

func TestServersRefusalStopsRetries(t *testing.T) {
	attempts, err := check(t, method(retry.Idempotent), 503, http.Header{"X-Should-Retry": {"False"}})
	if attempts != 1 || !errors.Is(err, retry.ErrExhausted) {
		t.Errorf("%d attempts: %v", attempts, err)
	}
}

func TestServerCannotMakeAnUnsafeRetryHappen(t *testing.T) {
	attempts, err := check(t, method(retry.Atomic), 503, http.Header{"X-Should-Retry": {"true"}})
	if attempts != 1 || !errors.Is(err, retry.ErrUnsafe) {
		t.Errorf("%d attempts: %v", attempts, err)
	}
}

func TestDirectivesOutrankTheStatusButNotARefusal(t *testing.T) {
	for _, tt := range []struct {
		class  retry.Class
		code   int
		header http.Header
		want   int
	}{
		{retry.ClassPermanent, 503, nil, 1},
		{retry.ClassTransient, 409, nil, 3},
		{retry.ClassTransient, 409, http.Header{"X-Should-Retry": {"false"}}, 1},
	} {
		m := retry.New(retry.Policy{
			Safety: retry.Idempotent, Backoff: retry.Fixed{},
			Rules: []retry.Rule{{Class: tt.class, Match: func(error) bool { return true }}},
		})
		if attempts, _ := check(t, m, tt.code, tt.header); attempts != tt.want {
			t.Errorf("%+v: %d attempts", tt, attempts)
		}
	}
}

func TestFailuresBodyIsClosedAndKeptWithinABound(t *testing.T) {
	for size, want := range map[int]int{100: 100, 1 << 20: 64 << 10} {
		content := strings.NewReader(strings.Repeat("x", size))
		b := &body{Reader: content}
		resp := &http.Response{StatusCode: 503, Body: b}
		err := retryhttp.CheckResponse(resp)
		kept, _ := io.ReadAll(resp.Body)
		if len(kept) != want || content.Len() != size-want || b.closes != 1 {
			t.Errorf("of %d bytes %d were read and %d kept, with %d closes", size, size-content.Len(), len(kept), b.closes)
		}
		if err.Error() != "HTTP 503 Service Unavailable" {
			t.Errorf("the message is %q", err)
		}
	}
}

func TestStalledBodyIsClosedAfterASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stalled, _ := io.Pipe()
		start := time.Now()
		err := retryhttp.CheckResponse(&http.Response{StatusCode: 503, Body: stalled})
		if err == nil || time.Since(start) != time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}

func TestRetriesReuseTheConnection(t *testing.T) {
	peers := make(chan string, 3)
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		peers <- r.RemoteAddr
		http.Error(w, strings.Repeat("x", 10_000), http.StatusServiceUnavailable)
	})
	// With one connection allowed, a retry waits for it unless it has been closed.
	attempts, err := call(t.Context(), method(retry.Idempotent), newClient(t, &http.Transport{MaxConnsPerHost: 1}), s.URL)
	if attempts != 3 {
		t.Fatalf("%d attempts: %v", attempts, err)
	}
	if a, b, c := <-peers, <-peers, <-peers; a != b || b != c {
		t.Errorf("the requests came from %s, %s and %s", a, b, c)
	}
}
