package retryhttp

import (
	"net/http"
	"strings"
)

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
	for name, values := range req.Header {
		if strings.EqualFold(name, keyHeader) && len(values) > 0 && values[0] != "" {
			return true
		}
	}
	return false
}
