package retryhttp_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryhttp"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// method returns a method of three attempts that does not back off.
func method(safety retry.Safety, opts ...retry.Option) *retry.Method {
	return retry.New(retry.Policy{Name: "Test", Safety: safety, Backoff: retry.Fixed{}}, opts...)
}

// A server counts the requests that reach its handler.
type server struct {
	*httptest.Server
	hits atomic.Int32
}

func serve(t *testing.T, handle http.HandlerFunc) *server {
	s := new(server)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.hits.Add(1)
		handle(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

// answer and hangUp read the whole request first. Otherwise the client's error would depend on
// whether it was still writing.
func answer(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(code)
	}
}

func hangUp(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	panic(http.ErrAbortHandler)
}

// deadAddr returns an address that refuses connections. It is the near end of an
// open connection, so nothing else can start listening there.
func deadAddr(t *testing.T) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	conn, err := net.Dial("tcp", l.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn.LocalAddr().String()
}

func newClient(t *testing.T, base http.RoundTripper) *http.Client {
	client := &http.Client{Transport: retryhttp.Transport{Base: base}}
	t.Cleanup(client.CloseIdleConnections)
	return client
}

// post makes one request, as a client's method would.
func post(ctx context.Context, client *http.Client, url string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader("write"))
	if err != nil {
		return err
	}
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return retryhttp.CheckResponse(resp)
}

// call runs post under m, and counts the attempts.
func call(ctx context.Context, m *retry.Method, client *http.Client, url string) (attempts int, err error) {
	err = retry.Do(ctx, m, func(ctx context.Context) error {
		attempts++
		return post(ctx, client, url)
	})
	return attempts, err
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
