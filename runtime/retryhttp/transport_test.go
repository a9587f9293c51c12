package retryhttp_test

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/retrygen/retrygen/runtime/retry"
)

// wantNotApplied checks that an atomic method repeats a request to url.
func wantNotApplied(t *testing.T, client *http.Client, url string) error {
	t.Helper()
	attempts, err := call(t.Context(), method(retry.Atomic), client, url)
	if attempts != 3 || !errors.Is(err, retry.ErrExhausted) || retry.MaybeApplied(err) {
		t.Errorf("%d attempts, MaybeApplied %v; want 3 that were not applied: %v", attempts, retry.MaybeApplied(err), err)
	}
	return err
}

// wantMaybeApplied checks that an atomic method stops after one request to url.
func wantMaybeApplied(t *testing.T, client *http.Client, url string) error {
	t.Helper()
	attempts, err := call(t.Context(), method(retry.Atomic), client, url)
	if attempts != 1 || !errors.Is(err, retry.ErrUnsafe) || !retry.MaybeApplied(err) {
		t.Errorf("%d attempts, MaybeApplied %v; want 1 that may have been applied: %v", attempts, retry.MaybeApplied(err), err)
	}
	return err
}

func wantDialError(t *testing.T, err error) {
	t.Helper()
	if op := new(net.OpError); !errors.As(err, &op) || op.Op != "dial" {
		t.Errorf("got %v, want a dial error", err)
	}
}

func TestTransportDoesNotRetry(t *testing.T) {
	s := serve(t, answer(503))
	if err := post(t.Context(), newClient(t, nil), s.URL); err == nil || s.hits.Load() != 1 {
		t.Errorf("%d requests, error %v", s.hits.Load(), err)
	}
}

func TestRefusedDialIsNotApplied(t *testing.T) {
	wantDialError(t, wantNotApplied(t, newClient(t, nil), "http://"+deadAddr(t)))
}

func TestRefusedDialProvesNothingWithoutTheTransport(t *testing.T) {
	wantDialError(t, wantMaybeApplied(t, new(http.Client), "http://"+deadAddr(t)))
}

func TestLostReplyMayHaveBeenApplied(t *testing.T) {
	_ = wantMaybeApplied(t, newClient(t, nil), serve(t, hangUp).URL)
}

func TestRefusedDialAfterARedirectMayHaveBeenApplied(t *testing.T) {
	for _, code := range []int{303, 307} {
		s := serve(t, http.RedirectHandler("http://"+deadAddr(t), code).ServeHTTP)
		wantDialError(t, wantMaybeApplied(t, newClient(t, nil), s.URL))
	}
}

func TestTooManyRequestsIsNotApplied(t *testing.T) {
	_ = wantNotApplied(t, newClient(t, nil), serve(t, answer(429)).URL)
}

func TestTooManyRequestsAfterARedirectMayHaveBeenApplied(t *testing.T) {
	s := serve(t, http.RedirectHandler(serve(t, answer(429)).URL, http.StatusSeeOther).ServeHTTP)
	_ = wantMaybeApplied(t, newClient(t, nil), s.URL)
}

// net/http sends a request with a key again when a reused connection breaks.
func TestReplayByNetHTTPMayHaveBeenApplied(t *testing.T) {
	for name, next := range map[string]string{"refused": deadAddr(t), "429": serve(t, answer(429)).Listener.Addr().String()} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/write" {
					hangUp(w, r)
				}
			})
			var dials atomic.Int32
			client := newClient(t, &http.Transport{DialContext: func(ctx context.Context, network, addr string) (net.Conn, error) {
				if dials.Add(1) > 1 {
					addr = next
				}
				return new(net.Dialer).DialContext(ctx, network, addr)
			}})
			resp, err := client.Get(s.URL) // leaves a connection to reuse
			if err != nil {
				t.Fatal(err)
			}
			resp.Body.Close()

			keyed := &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
				return client.Transport.RoundTrip(r.WithContext(retry.WithIdempotencyKey(r.Context(), "k")))
			})}
			_ = wantMaybeApplied(t, keyed, s.URL+"/write")
			if s.hits.Load() != 2 || dials.Load() != 2 {
				t.Errorf("%d requests and %d dials, so net/http did not replay", s.hits.Load(), dials.Load())
			}
		})
	}
}

func TestBaseThatIgnoresTheTraceProvesNothing(t *testing.T) {
	client := newClient(t, roundTripper(func(r *http.Request) (*http.Response, error) {
		resp, err := http.DefaultTransport.RoundTrip(r.WithContext(t.Context()))
		if err == nil {
			resp.Request = r
		}
		return resp, err
	}))
	_ = wantMaybeApplied(t, client, "http://"+deadAddr(t))
	_ = wantMaybeApplied(t, client, serve(t, answer(429)).URL)
}

func TestProxy(t *testing.T) {
	through := func(proxy string) *http.Client {
		return newClient(t, &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: proxy})})
	}
	origin := serve(t, answer(200))
	t.Run("that is down has sent nothing", func(t *testing.T) {
		_ = wantNotApplied(t, through(deadAddr(t)), origin.URL)
	})
	t.Run("that fails may have passed the request on", func(t *testing.T) {
		_ = wantMaybeApplied(t, through(serve(t, answer(502)).Listener.Addr().String()), origin.URL)
	})
}

func TestHTTP2(t *testing.T) {
	start := func(handle http.HandlerFunc) (*http.Client, string) {
		s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.ProtoMajor != 2 {
				t.Errorf("the request came over %s", r.Proto)
			}
			handle(w, r)
		}))
		s.EnableHTTP2 = true
		s.StartTLS()
		t.Cleanup(s.Close)
		return newClient(t, s.Client().Transport), s.URL
	}
	t.Run("429 is not applied", func(t *testing.T) {
		client, url := start(answer(429))
		_ = wantNotApplied(t, client, url)
	})
	t.Run("a reset stream may have been applied", func(t *testing.T) {
		client, url := start(hangUp)
		_ = wantMaybeApplied(t, client, url)
	})
}

func TestUntrustedCertificateStaysPermanent(t *testing.T) {
	s := httptest.NewUnstartedServer(answer(200))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	attempts, err := call(t.Context(), method(retry.Idempotent), newClient(t, nil), s.URL)
	if !errors.As(err, new(*tls.CertificateVerificationError)) || attempts != 1 {
		t.Errorf("%d attempts: %v", attempts, err)
	}
}

func TestDialTimeoutIsNotAppliedAndStillATimeout(t *testing.T) {
	expired := &net.Dialer{Timeout: -1}
	err := wantNotApplied(t, newClient(t, &http.Transport{DialContext: expired.DialContext}), "http://"+deadAddr(t))
	if u := new(url.Error); !errors.As(err, &u) || !u.Timeout() {
		t.Errorf("%v is no timeout", err)
	}
}

func TestCallersOwnTraceStillRuns(t *testing.T) {
	conns := 0
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { conns++ }})
	if err := post(ctx, newClient(t, nil), serve(t, answer(200)).URL); err != nil || conns != 1 {
		t.Errorf("%d connections seen, error %v", conns, err)
	}
}

type idler struct {
	http.RoundTripper
	closed bool
}

func (i *idler) CloseIdleConnections() { i.closed = true }

func TestCloseIdleConnectionsReachesBase(t *testing.T) {
	base := new(idler)
	if newClient(t, base).CloseIdleConnections(); !base.closed {
		t.Error("Base was not told")
	}
}

func TestARefusedRetryOfTheAWSSDKProvesNothing(t *testing.T) {
	client, url := newClient(t, nil), "http://"+deadAddr(t)
	for label, want := range map[string]bool{"attempt=1; max=3": false, "attempt=2; max=3": true, "ttl=x; attempt=10": true} {
		err := retry.Do(t.Context(), method(retry.Atomic), func(ctx context.Context) error {
			req, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
			req.Header.Set("Amz-Sdk-Request", label)
			_, err := client.Do(req)
			return err
		})
		if wantDialError(t, err); retry.MaybeApplied(err) != want {
			t.Errorf("%q: MaybeApplied is %v", label, !want)
		}
	}
}
