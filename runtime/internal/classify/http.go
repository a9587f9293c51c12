package classify

import (
	"cmp"
	"strings"

	"github.com/retrygen/retrygen/runtime/internal/layers"
)

var statuses = newTable(`
	transient 408|421|425|449 // 449 is Cosmos DB's "retry with"
	throttled 429
	throttled 403|413|420 if wait // these can mean "not now", and a wait says that they do
	transient 409|423|424 if wait
	permanent 501|505|506|508|510|511|526 // not supported, or set up wrongly
	permanent 4 // any other, by its first digit
	transient 5`)

// Verdict judges r by its status, its headers and the trace of its request.
func (r Reply) Verdict() Verdict { return r.judge(noWait).Verdict }

// judge is Verdict for an error that may name a wait outside its headers.
func (r Reply) judge(w wait) finding {
	if !failing(r.Status) { // success, or no status at all: the fault lies deeper
		return unknown
	}
	w = max(w, headerWait(r.Status, r.Header))
	with := ""
	if w >= 0 {
		with = "wait"
	}
	f := statuses.number(r.Status, with).or(statuses.number(r.Status/100, ""))
	if r.Status == 429 && r.request != nil && layers.Refused(r.request.Context()) {
		f.Class = NotApplied
	}
	f.Hint, f.Final = max(w, 0), ForbidsRetry(r.Header)
	return f
}

func failing(code int) bool { return 400 <= code && code < 600 }

// service judges the answer of an HTTP or RPC service, by its status and its code.
func service(n node) finding {
	named, code := n.byCode(), n.http.Status
	if !failing(code) {
		return named
	}
	f := n.http.judge(max(n.detailWait(), n.retryAfter()))
	if named.basis != serverCode && n.below.basis == serverCode {
		named = n.below
	}
	// AWS throttles with 400 and Google with 403, and OpenAI's 429 may mean a spent quota.
	if named.basis == serverCode && code != 404 && code != 410 && (named.Class == Permanent || f.Class == Permanent) {
		f.Class, f.basis = named.Class, serverCode
	}
	return f.and(named)
}

// statusCode returns the HTTP status that o shows, or 0.
func (o object) statusCode() int {
	if e, ok := as[interface{ StatusCode() int }](o.value); ok && failing(e.StatusCode()) {
		return e.StatusCode() // the commonest form, for which a call by reflection would allocate
	}
	if s := o.child("Status()"); s.has("Code", "Details") { // Kubernetes
		return s.integer("Code")
	}
	for _, name := range o.statuses {
		if code := o.integer(name); 100 <= code && code < 600 {
			return code
		}
	}
	return 0
}

// ForbidsRetry reports whether a response with this header asks not to be retried.
func ForbidsRetry(h Header) bool {
	return strings.EqualFold(cmp.Or(first(h, layers.ShouldRetryHeader), first(h, "Stripe-Should-Retry")), "false")
}
