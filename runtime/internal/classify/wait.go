package classify

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// A wait is how long a server asked to be left alone. It may name a length of 0.
type wait struct {
	length time.Duration
	named  bool
}

func (w wait) or(other wait) wait { return wait{max(w.length, other.length), w.named || other.named} }

// headerWait returns the wait that the headers of a response with this status ask for.
func headerWait(code int, h Header) wait {
	for _, name := range [...]string{"Retry-After-Ms", "X-Ms-Retry-After-Ms", "X-Amz-Retry-After"} {
		if n, ok := parseCount(first(h, name)); ok {
			return wait{Scale(n, time.Millisecond), true}
		}
	}
	if text := first(h, "Retry-After"); text != "" {
		if n, ok := parseCount(text); ok {
			return wait{Scale(n, time.Second), true}
		}
		if at, ok := parseTime(text); ok {
			return until(at, h)
		}
	}
	// The end of a rate limit's window comes with every response, spent or not.
	left := cmp.Or(first(h, "X-Ratelimit-Remaining"), first(h, "Ratelimit-Remaining"))
	if spent := code == 403 && left == "0" || code == 429 && (left == "0" || left == ""); !spent {
		return wait{}
	}
	n, ok := parseCount(cmp.Or(first(h, "X-Ratelimit-Reset"), first(h, "Ratelimit-Reset")))
	switch {
	case !ok:
		return wait{}
	case n >= 1e11: // Unix time in milliseconds
		return until(time.Unix(0, int64(Scale(n, time.Millisecond))), h)
	case n >= 1e8: // Unix time in seconds, since no window lasts three years
		return until(time.Unix(0, int64(Scale(n, time.Second))), h)
	}
	return wait{Scale(n, time.Second), true}
}

// until reads a time on the server's clock, which need not agree with ours.
func until(at time.Time, h Header) wait {
	now, ok := parseTime(first(h, "Date"))
	if !ok {
		now = time.Now()
	}
	return wait{max(at.Sub(now), 0), true}
}

// first is Header.Get for a name that is canonical already, which Get would check again.
func first(h Header, name string) string {
	if values := h[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// parseTime reads the three forms of a date that HTTP allows.
func parseTime(text string) (time.Time, bool) {
	for _, layout := range [...]string{"Mon, 02 Jan 2006 15:04:05 GMT", time.RFC850, time.ANSIC} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

func parseCount(text string) (float64, bool) {
	if text == "" {
		return 0, false
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return n, (err == nil || errors.Is(err, strconv.ErrRange)) && n >= 0
}

// Scale returns n units, or the longest duration if that would overflow.
func Scale(n float64, unit time.Duration) time.Duration {
	if d := n * float64(unit); d < math.MaxInt64 {
		return time.Duration(d)
	}
	return math.MaxInt64
}

// retryAfter returns the duration in a method or field of that name, or 0.
func (n node) retryAfter() time.Duration {
	for _, g := range n.waits {
		if d, _ := as[time.Duration](reflect.Indirect(n.get(g))); d > 0 {
			return d
		}
	}
	return 0
}

// detailWait returns the wait that an error names among its details.
func (n node) detailWait() wait {
	details := n.field("Details") // Google, over HTTP
	if s := n.rpc; s.value.IsValid() {
		if decoded := s.get(s.details); decoded.Kind() != reflect.Slice || decoded.Len() > 0 { // Proto makes a copy
			details = Field(s.get(s.proto), "Details")
		}
	} else if !details.IsValid() {
		details = n.get(n.details) // connect
	}
	for _, detail := range elements(details) {
		if w := retryInfo(detail); w.named {
			return w
		}
	}
	if seconds := integer(Field(Field(n.get(n.status), "Details"), "RetryAfterSeconds")); seconds > 0 { // Kubernetes
		return wait{Scale(float64(seconds), time.Second), true}
	}
	// Once go-github knows that its quota is spent it sends nothing, so there are no headers.
	if rate := objectOf(n.field("Rate")); rate.has("Remaining") && integer(rate.field("Remaining")) == 0 {
		at, _ := as[time.Time](Field(rate.field("Reset"), "Time"))
		if !at.IsZero() && n.http.Holder.IsValid() {
			return until(at, n.http.Header)
		}
	}
	return wait{}
}

// retryInfo returns the wait in a detail that is a google.rpc.RetryInfo.
func retryInfo(detail reflect.Value) wait {
	const name = "google.rpc.RetryInfo"
	if members, ok := as[map[string]any](detail); ok {
		kind, _ := members["@type"].(string)
		delay, _ := members["retryDelay"].(string)
		seconds, ok := parseCount(strings.TrimSuffix(delay, "s"))
		if !ok || !strings.HasSuffix(kind, name) {
			return wait{}
		}
		return wait{Scale(seconds, time.Second), true}
	}
	var encoded reflect.Value
	switch d := objectOf(detail); {
	case strings.HasSuffix(cmp.Or(str(d.field("TypeUrl")), str(d.field("Type"))), name): // gRPC, connect v2
		encoded = d.field("Value")
	case detail.Kind() == reflect.Pointer && str(d.get(d.typeName)) == name: // connect v1
		encoded = d.get(d.bytes)
	}
	info, ok := as[[]byte](encoded)
	return wait{retryDelay(info), ok}
}

// retryDelay decodes RetryInfo{1: Duration{1: seconds, 2: nanos}}. The client's
// own decoder works only in programs that link the message's package.
func retryDelay(info []byte) time.Duration {
	const delayTag, secondsTag, nanosTag = 1<<3 | 2, 1 << 3, 2 << 3
	if len(info) < 2 || info[0] != delayTag {
		return 0
	}
	var seconds, nanos int64
	for rest := info[2:]; len(rest) > 1; { // a Duration's length fits one byte
		n, size := binary.Uvarint(rest[1:])
		if size <= 0 {
			return 0
		}
		switch rest[0] {
		case secondsTag:
			seconds = int64(n)
		case nanosTag:
			nanos = int64(n)
		}
		rest = rest[1+size:]
	}
	return Scale(max(float64(seconds)*1e9+float64(nanos), 0), time.Nanosecond)
}
