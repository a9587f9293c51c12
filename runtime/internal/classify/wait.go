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

// A wait is how long a server asked to be left alone. It is negative if the server did not
// say, since a wait of 0 still means "try again".
type wait = time.Duration

const noWait wait = -1

// headerWait returns the wait that the headers of a response with this status ask for.
func headerWait(code int, h Header) wait {
	if ms := count(cmp.Or(first(h, "Retry-After-Ms"), first(h, "X-Ms-Retry-After-Ms"), first(h, "X-Amz-Retry-After"))); ms >= 0 {
		return Scale(ms, time.Millisecond)
	}
	after := first(h, "Retry-After")
	w := max(Scale(count(after), time.Second), until(parseTime(after), h))
	if w >= 0 || code != 403 && code != 429 {
		return w
	}
	// The end of a rate limit's window comes with every response, spent or not.
	for name := range h {
		if limit, unit, ok := strings.Cut(name, "-Reset"); ok && strings.Contains(limit, "Rate") {
			if left := first(h, limit+"-Remaining"+unit); left == "0" || left == "" && code == 429 {
				w = max(w, reset(first(h, name), h))
			}
		}
	}
	_, spent, _ := strings.Cut(first(h, "Ratelimit"), "r=0") // the IETF's field: "name";r=0;t=30
	return max(w, Scale(count(wordAfter(spent, "t=")), time.Second))
}

// reset reads the end of a window, as a duration, a Unix time, seconds or a date.
func reset(text string, h Header) wait {
	if d, err := time.ParseDuration(text); err == nil {
		return d
	}
	n := count(text)
	if n >= 1e11 { // milliseconds
		n /= 1000
	}
	if n >= 1e8 { // no window lasts three years
		return until(time.Unix(0, int64(Scale(n, time.Second))), h)
	}
	return max(Scale(n, time.Second), until(parseTime(text), h))
}

// until reads a time on the server's clock, which need not agree with ours.
func until(at time.Time, h Header) wait {
	if at.IsZero() {
		return noWait
	}
	return max(at.Sub(cmp.Or(parseTime(first(h, "Date")), time.Now())), 0)
}

// first is Header.Get for a name that is canonical already, which Get would check again.
func first(h Header, name string) string { return cmp.Or(h[name]...) }

// parseTime reads the forms of a date that HTTP allows, and RFC 3339's. Any other gives the zero time.
func parseTime(text string) (at time.Time) {
	if strings.Contains(text, ":") { // a failure to parse allocates
		for _, layout := range []string{time.RFC1123, time.RFC850, time.ANSIC, time.RFC3339} {
			if at, _ = time.Parse(layout, text); !at.IsZero() {
				break
			}
		}
	}
	return at
}

// count returns the number that text is, or -1 if it is none, or is negative.
func count(text string) float64 {
	if text != "" {
		n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if n >= 0 && !errors.Is(err, strconv.ErrSyntax) {
			return n
		}
	}
	return -1
}

// Scale returns n units, or the longest duration if that would overflow.
func Scale(n float64, unit time.Duration) time.Duration {
	if d := n * float64(unit); d < math.MaxInt64 {
		return time.Duration(d)
	}
	return math.MaxInt64
}

// wait returns the wait that the error names outside h, its headers: among its details, or as
// a time, a duration or whole seconds.
func (n *node) wait(h Header) wait {
	for _, detail := range elements(n.first(n.details)) {
		if w := retryInfo(detail); w >= 0 {
			return w
		}
	}
	v := n.first(n.waits)
	if at, ok := as[time.Time](v); ok {
		return until(at, h)
	}
	w, ok := as[wait](v)
	if !ok {
		w = Scale(float64(integer(v)), time.Second)
	}
	return cmp.Or(w, noWait)
}

// retryInfo returns the wait in a detail that is a google.rpc.RetryInfo.
func retryInfo(d reflect.Value) wait {
	if members, ok := as[map[string]any](d); ok {
		delay, _ := members["retryDelay"].(string)
		return reset(delay, nil)
	}
	if !strings.HasSuffix(str(cmp.Or(Field(d, "TypeUrl"), Field(d, "Type"))), "google.rpc.RetryInfo") {
		return noWait
	}
	info, _ := as[[]byte](cmp.Or(Field(d, "Value"), Field(d, "Bytes"))) // the second in connect v1
	// RetryInfo{1: Duration{1: seconds, 2: nanos}} is three pairs of varints: a tag, and a length or a number.
	const secondsTag, nanosTag = 8, 16
	var numbers [256]float64
	for len(info) > 1 {
		n, size := binary.Uvarint(info[1:])
		numbers[info[0]], info = float64(int64(n)), info[1+max(size, 0):]
	}
	return Scale(max(numbers[secondsTag]*1e9+numbers[nanosTag], 0), 1)
}
