package classify

import (
	"cmp"
	"context"
	"reflect"
	"strings"

	"github.com/retrygen/retrygen/runtime/internal/layers"
)

// A Header is an http.Header.
type Header = map[string][]string

// A Reply is what a client has kept of an HTTP response. What it has not kept is zero.
type Reply struct {
	Status int
	Header Header
	Holder reflect.Value // the struct that has the header, or a pointer to it
}

// ReplyIn finds the HTTP response in a client's result or error: an *http.Response,
// or a struct that keeps a status and headers.
func ReplyIn(v reflect.Value) (r Reply) {
	for _, p := range shapeOf(v).holders {
		holder := Field(v, p...)
		if header := Field(holder, headerMember); header.IsValid() {
			r.Status = integer(cmp.Or(Field(holder, "StatusCode"), Field(holder, "Code")))
			r.Header, _ = as[Header](header.Convert(reflect.TypeFor[Header]()))
			r.Holder = holder
			break
		}
	}
	return r
}

// Tries returns how many tries an SDK had made with the request of r, or 0 if it does not say.
func (r Reply) Tries() int {
	h, ok := as[interface{ Get(string) string }](Field(r.Holder, "Request", headerMember))
	if !ok {
		return 0
	}
	retries := count(h.Get("X-Stainless-Retry-Count"))
	attempt := count(wordAfter(h.Get("Amz-Sdk-Request"), "attempt="))
	return int(max(retries+1, attempt))
}

func failing(status int) bool { return 400 <= status && status < 600 }

// Verdict judges r by its status, its headers and the trace of its request.
func (r Reply) Verdict() Verdict { return r.judge(noWait) }

// judge is Verdict for an error that may name a wait outside its headers.
func (r Reply) judge(w wait) Verdict {
	if !failing(r.Status) { // success, or no status at all: the fault lies deeper
		return unknown
	}
	w = max(w, headerWait(r.Status, r.Header))
	v := ofStatus(r.Status, w >= 0)
	request, ok := as[interface{ Context() context.Context }](Field(r.Holder, "Request"))
	if ok && r.Status == 429 && layers.Refused(request.Context()) {
		v.Class = NotApplied
	}
	v.Hint = max(w, 0)
	v.Final = ForbidsRetry(r.Header)
	return v
}

// ofStatus judges a failing status. Some can mean "not now", and a wait says that they do.
func ofStatus(status int, hasWait bool) Verdict {
	switch status {
	case 429:
		return throttled
	case 408, 421, 425, 449: // the last is Cosmos DB's "retry with"
		return transient
	case 403, 413, 420:
		if hasWait {
			return throttled
		}
	case 409, 423, 424:
		if hasWait {
			return transient
		}
	case 501, 505, 506, 508, 510, 511, 526: // not supported, or set up wrongly
		return permanent
	}
	if status < 500 {
		return permanent
	}
	return transient
}

// byStatus judges an error by its failing status, unless the verdict on its code says more:
// AWS throttles with 400 and Google with 403, and OpenAI's 429 may mean a spent quota.
func (n *node) byStatus(r Reply, w wait, code Verdict) Verdict {
	v := r.judge(w)
	if code.basis != serverCode && n.below.basis == serverCode {
		code = n.below
	}
	if code.basis == serverCode && r.Status != 404 && r.Status != 410 && max(code.Class, v.Class) == Permanent {
		v.Class, v.basis = code.Class, serverCode
	}
	return v.and(code)
}

// status returns the failing status that the error shows, or 0.
func (n *node) status() int {
	if e, ok := n.err.(interface{ StatusCode() int }); ok && failing(e.StatusCode()) {
		return e.StatusCode() // the commonest form, for which a call by reflection would allocate
	}
	for _, p := range n.statuses {
		if status := integer(Field(n.value, p...)); failing(status) {
			return status
		}
	}
	return 0
}

// ForbidsRetry reports whether a response with this header asks not to be retried.
func ForbidsRetry(h Header) bool {
	return strings.EqualFold(cmp.Or(first(h, layers.ShouldRetryHeader), first(h, "Stripe-Should-Retry")), "false")
}
