package retryhttp

import (
	"maps"
	"net/http"
	"strings"

	"github.com/retrygen/retrygen/runtime/internal/callctx"
	"github.com/retrygen/retrygen/runtime/internal/layers"
	"github.com/retrygen/retrygen/runtime/retry"
)

const keyHeader = "Idempotency-Key"

// Idempotent reports whether req has one of RFC 9110's idempotent methods, or an Idempotency-Key.
// It is for "//retry:idempotent if=retryhttp.Idempotent".
func Idempotent(req *http.Request) bool {
	if req == nil {
		return false
	}
	switch req.Method {
	case "", http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace, http.MethodPut, http.MethodDelete:
		return true
	}
	values := req.Header[keyName(req.Header)]
	return len(values) > 0 && values[0] != ""
}

// keyName returns the name of the key's header as h spells it, since net/http sends any spelling.
func keyName(h http.Header) string {
	for name := range h {
		if strings.EqualFold(name, keyHeader) {
			return name
		}
	}
	return keyHeader
}

// withKey returns the header of req with the call's key, in a copy if that changes it.
func withKey(req *http.Request) http.Header {
	key, ours, name := retry.IdempotencyKey(req.Context()), true, keyName(req.Header)
	values, present := req.Header[name]
	if key == "" || present && len(values) == 0 {
		return req.Header
	}
	if present {
		key, ours = callctx.From(req.Context()).Keys.Replace(values[0], req.Method+" "+req.URL.Path)
	}
	if ours {
		key = layers.EscapeKey(key)
	}
	keyed := http.Header{}
	maps.Copy(keyed, req.Header)
	keyed[name] = []string{key}
	return keyed
}
