package retryhttp

import (
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"

	"github.com/retrygen/retrygen/runtime/internal/classify"
	"github.com/retrygen/retrygen/runtime/internal/layers"
	"github.com/retrygen/retrygen/runtime/retry"
)

func init() { layers.EnableTracking() }

// A Transport is an [http.RoundTripper] that sends a call's idempotency key and
// proves when a request was not applied. It never retries. The zero value is
// ready to use, and it is safe for concurrent use.
//
// The key is [retry.IdempotencyKey] of the request's context, with "%" and every
// byte that is not visible ASCII written as %XX. All the requests of one attempt get
// the same key, so a keyed method should make one write. If a request has an Idempotency-Key
// already, every attempt sends the one that the first had, unless the caller chose the call's key.
//
// A request counts as not applied in two cases, and never after a redirect:
//
//   - It failed with a transient error while Base was still looking for its first
//     connection. The error is marked [retry.NotApplied].
//   - It was sent once, and the answer is a 429 with neither an RPC status nor
//     "X-Should-Retry: false", which both can come after the handler has run. To
//     tell, the transport reads ahead in a 429's body, for at most a second.
//
// The proof comes from [httptrace], so it covers whatever Base does underneath,
// such as net/http's replays on a reused connection. A Base that does not report
// to httptrace proves nothing, and its errors pass unchanged.
//
// The proof also covers the other requests made with the attempt's context, such as
// an SDK's own retries. If any of them may have written, the failure is only
// transient. A GET, HEAD or OPTIONS that got its answer has not written.
type Transport struct {
	// Base sends the requests. If nil, it is [http.DefaultTransport].
	Base http.RoundTripper
}

// A trace records what Base did with one request.
type trace struct {
	repeated bool         // an earlier hop or try may have reached a server
	sought   atomic.Bool  // it looked for a connection, so it reports to httptrace
	conns    atomic.Int32 // that the request was given
	refused  atomic.Bool
}

// sentOnce reports whether the request is known to have been sent exactly once, so
// that its response is the whole story.
func (t *trace) sentOnce() bool { return !t.repeated && t.conns.Load() == 1 }

// neverSent reports whether the request is known not to have left the process.
func (t *trace) neverSent() bool { return !t.repeated && t.sought.Load() && t.conns.Load() == 0 }

// RoundTrip implements [http.RoundTripper]. It does not change req.
func (t Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	seen := &trace{repeated: req.Response != nil || isSDKRetry(req.Header)}
	out := req.WithContext(httptrace.WithClientTrace(layers.WithRefusal(ctx, &seen.refused), &httptrace.ClientTrace{
		GetConn: func(string) { seen.sought.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { seen.conns.Add(1) },
	}))
	out.Header = withKey(req)

	request := layers.Begin(ctx)
	resp, err := t.base().RoundTrip(out)
	if err != nil && seen.neverSent() {
		request.WroteNothing()
		if !layers.MayHaveWritten(ctx) && classify.IsTransient(err) {
			err = retry.NotApplied(err)
		}
	}
	if err != nil || resp == nil {
		return resp, err
	}

	var verdict classify.Verdict
	if resp.StatusCode >= http.StatusBadRequest {
		verdict = classify.Reply{Status: resp.StatusCode, Header: resp.Header}.Verdict()
	}
	switch {
	case verdict.Class != classify.Transient:
		switch req.Method {
		case "", http.MethodGet, http.MethodHead, http.MethodOptions:
			request.WroteNothing()
		}
	case verdict.Final:
		layers.GiveUp(ctx) // a service with no wrapper of its own passes the word on too
	case resp.StatusCode == http.StatusTooManyRequests && seen.sentOnce() && !mayBeRPCStatus(resp):
		seen.refused.Store(true)
		request.WroteNothing()
	}
	return resp, nil
}

// CloseIdleConnections closes those of Base, if it can. It is what
// [http.Client.CloseIdleConnections] calls.
func (t Transport) CloseIdleConnections() {
	if base, ok := t.base().(interface{ CloseIdleConnections() }); ok {
		base.CloseIdleConnections()
	}
}

func (t Transport) base() http.RoundTripper {
	if t.Base == nil {
		return http.DefaultTransport
	}
	return t.Base
}

// isSDKRetry reads the headers in which SDKs count their tries: AWS's says
// "attempt=2; max=3", and that of OpenAI and Anthropic counts from 0.
func isSDKRetry(h http.Header) bool {
	aws, count := h.Get("Amz-Sdk-Request"), h.Get("X-Stainless-Retry-Count")
	return aws != "" && !strings.Contains(aws+";", "attempt=1;") || count != "" && count != "0"
}
