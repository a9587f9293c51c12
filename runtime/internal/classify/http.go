package classify

import (
	"strings"

	"github.com/retrygen/retrygen/runtime/internal/layers"
)

// Verdict judges r by its status, its headers and the trace of its request.
func (r Reply) Verdict() Verdict { return r.verdict(wait{}) }

// verdict is Verdict for an error that may name a wait outside its headers.
func (r Reply) verdict(w wait) (v Verdict) {
	code := r.Status
	if !failing(code) { // success, or no status at all: the fault lies deeper
		return v
	}
	w = w.or(headerWait(code, r.Header))
	v = Verdict{Class: Permanent, Hint: w.length, Final: ForbidsRetry(r.Header)}
	switch code {
	case 408, 421, 425:
		v.Class = Transient
	case 429:
		v.Class, v.Throttled = Transient, true
		if r.request != nil && layers.Refused(r.request.Context()) {
			v.Class = NotApplied
		}
	case 403, 409, 413, 420, 423, 424: // these can mean "not now", and a wait says that they do
		if w.named {
			v.Class, v.Throttled = Transient, code == 403 || code == 413 || code == 420
		}
	case 501, 505, 506, 508, 510, 511, 526: // not supported, or set up wrongly
	default:
		if code >= 500 {
			v.Class = Transient
		}
	}
	return v
}

func failing(code int) bool { return 400 <= code && code < 600 }

// service judges the answer of an HTTP or RPC service, by its status and its code.
func service(n node) finding {
	named, code := n.byCode(), n.http.Status
	if !failing(code) {
		return named
	}
	w := n.detailWait()
	if d := n.retryAfter(); d > 0 {
		w = w.or(wait{d, true})
	}
	f := finding{Verdict: n.http.verdict(w)}
	if named.basis != serverCode && n.below.basis == serverCode {
		named = n.below
	}
	// AWS throttles with 400 and Google with 403, and OpenAI's 429 may mean a spent quota.
	if named.basis == serverCode && code != 404 && code != 410 && (named.Class == Permanent || f.Class == Permanent) {
		f.Class, f.basis = named.Class, serverCode
	}
	return f.and(named)
}

// statusCode returns the HTTP status that the error shows, or 0. A bare Code is
// not one: SMTP and AMQP use the same numbers for other things.
func (n node) statusCode() int {
	if e, ok := n.err.(interface{ StatusCode() int }); ok && failing(e.StatusCode()) {
		return e.StatusCode() // the commonest form, for which a call by reflection would allocate
	}
	for _, g := range n.statuses {
		shown := n.get(g)
		if s := objectOf(shown); s.has("Code", "Details") && g.method.IsValid() { // Kubernetes
			return integer(s.field("Code"))
		}
		if code := integer(shown); 100 <= code && code < 600 {
			return code
		}
	}
	return n.http.Status
}

// ForbidsRetry reports whether a response with this header asks not to be retried.
func ForbidsRetry(h Header) bool {
	return strings.EqualFold(first(h, layers.ShouldRetryHeader), "false") ||
		strings.EqualFold(first(h, "Stripe-Should-Retry"), "false")
}
