package classify_test

import (
	"errors"
	"io"
	"math"
	"net/http"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/classify"
	"github.com/retrygen/retrygen/runtime/internal/response"
)

// The ways in which errors show a status.
type (
	statusCode     int
	httpStatusCode int
	httpCode       int
	statusField    struct {
		error
		StatusCode int
	}
	statusGetter    int
	httpStatusField struct {
		error
		HTTPStatusCode int
	}
	shortStatusField struct {
		error
		Status *int32
	}
	responseField struct {
		error
		Response *http.Response
	}
	codeAndHeader struct {
		error
		Code   int
		Header http.Header
	}
)

func (statusCode) Error() string             { return "StatusCode" }
func (c statusCode) StatusCode() int         { return int(c) }
func (httpStatusCode) Error() string         { return "HTTPStatusCode" }
func (c httpStatusCode) HTTPStatusCode() int { return int(c) }
func (httpCode) Error() string               { return "HTTPCode" }
func (c httpCode) HTTPCode() int             { return int(c) }
func (statusGetter) Error() string           { return "GetStatusCode" }
func (c statusGetter) GetStatusCode() int32  { return int32(c) }

var errFailed = errors.New("failed")

func TestEveryStatusInEveryShape(t *testing.T) {
	for code := -1; code < 600; code++ {
		want, short := classify.Permanent, int32(code)
		if code < 400 {
			want = classify.Unknown
		} else if slices.Contains([]int{408, 421, 425, 429, 449}, code) ||
			code >= 500 && !slices.Contains([]int{501, 505, 506, 508, 510, 511, 526}, code) {
			want = classify.Transient
		}
		for _, err := range []error{
			statusCode(code), httpStatusCode(code), httpCode(code),
			&statusField{errFailed, code}, &codeAndHeader{errFailed, code, nil},
			responseField{errFailed, &http.Response{StatusCode: code}},
			statusGetter(code), &httpStatusField{errFailed, code}, shortStatusField{errFailed, &short},
		} {
			wantClass(t, err, want)
		}
	}
}

func TestEveryFormOfRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock starts on Saturday, 1 January 2000
		for _, c := range []struct {
			after, ms, date string
			want            time.Duration
		}{
			{after: "120", want: 2 * time.Minute},
			{after: " 1.5 ", want: 1500 * time.Millisecond},
			{after: "9999999999", want: math.MaxInt64},
			{after: "1e999", want: math.MaxInt64},
			{after: "1", ms: "250", want: 250 * time.Millisecond},
			{after: "1", ms: "soon", want: time.Second},
			{after: "Sat, 01 Jan 2000 00:00:07 GMT", want: 7 * time.Second},
			{after: "Saturday, 01-Jan-00 00:00:07 GMT", want: 7 * time.Second},
			{after: "Sat Jan  1 00:00:07 2000", want: 7 * time.Second},
			{after: "Sat, 01 Jan 2000 05:00:07 GMT", date: "Sat, 01 Jan 2000 05:00:00 GMT", want: 7 * time.Second},
			{after: "Fri, 31 Dec 9999 23:59:59 GMT", want: math.MaxInt64},
			{after: "Fri, 31 Dec 1999 23:59:59 GMT"},
			{after: ""}, {after: "0"}, {after: "-5"}, {after: "NaN"}, {after: "soon"},
		} {
			header := http.Header{"Retry-After": {c.after}, "Retry-After-Ms": {c.ms}, "Date": {c.date}}
			got := classify.Of(responseField{errFailed, &http.Response{StatusCode: 503, Header: header}}, nil).Verdict
			if got != (classify.Verdict{Class: classify.Transient, Hint: c.want}) {
				t.Errorf("%+v: verdict = %+v", c, got)
			}
		}
	})
}

func answer(code int, headers ...string) error {
	header := http.Header{}
	for pair := range slices.Chunk(headers, 2) {
		header.Set(pair[0], pair[1])
	}
	return responseField{errFailed, &http.Response{StatusCode: code, Header: header}}
}

func TestWaitsInOtherHeaders(t *testing.T) {
	const left, reset = "X-RateLimit-Remaining", "X-RateLimit-Reset"
	synctest.Test(t, func(t *testing.T) { // whose clock starts at Unix time 946684800
		for name, c := range map[string]struct {
			err  error
			want classify.Verdict
		}{
			"Azure":                 {answer(503, "x-ms-retry-after-ms", "250"), after(250 * time.Millisecond)},
			"AWS":                   {answer(503, "X-Amz-Retry-After", "250"), after(250 * time.Millisecond)},
			"reset in Unix time":    {answer(403, left, "0", reset, "946684807"), throttle(7 * time.Second)},
			"reset in milliseconds": {answer(429, reset, "946684807000"), throttle(7 * time.Second)},
			"reset in seconds":      {answer(429, left, "0", reset, "7"), throttle(7 * time.Second)},
			"reset that has passed": {answer(403, left, "0", reset, "946684000"), throttle(0)},
			"reset on the server's clock": {
				answer(403, left, "0", reset, "946688407", "Date", "Sat, 01 Jan 2000 01:00:00 GMT"), throttle(7 * time.Second),
			},
			"429 of another limit":  {answer(429, left, "9", reset, "7"), throttle(0)},
			"403 within the limit":  {answer(403, left, "9", reset, "7"), permanent},
			"404 that spent it":     {answer(404, left, "0", reset, "7"), permanent},
			"503 that tells it too": {answer(503, left, "9", reset, "7"), transient},
		} {
			wantVerdict(t, name, c.err, c.want)
		}
	})
}

func TestAWaitMakesAFailureTransientUnlessItIsInvalidOrNotFound(t *testing.T) {
	wantVerdict(t, "413", answer(413, "Retry-After", "2"), throttle(2*time.Second))
	wantVerdict(t, "413 at once", answer(413, "Retry-After", "0"), throttle(0))
	wantVerdict(t, "409", answer(409, "Retry-After", "2"), after(2*time.Second))
	for _, code := range []int{400, 401, 404, 405, 410, 412, 422, 501} {
		// The wait is kept for a directive that names the failure.
		wantVerdict(t, http.StatusText(code), answer(code, "Retry-After", "2"), classify.Verdict{Class: classify.Permanent, Hint: 2 * time.Second})
	}
}

func TestStatusOfAResult(t *testing.T) {
	type result struct {
		StatusCode int
		Header     http.Header
		Body       io.ReadCloser
	}
	r := &result{503, http.Header{"Retry-After": {"2"}}, http.NoBody}
	for _, c := range [][2]int{
		{response.StatusOf(r), 503}, {response.StatusOf(*r), 503}, {response.StatusOf((*result)(nil)), 0},
		{response.StatusOf(statusCode(429)), 429}, {response.StatusOf((*statusCode)(nil)), 0},
		{response.StatusOf(&http.Response{StatusCode: 200}), 200}, {response.StatusOf[error](nil), 0}, {response.StatusOf(503), 0},
	} {
		if c[0] != c[1] {
			t.Errorf("status %d, want %d", c[0], c[1])
		}
	}
	if v := classify.ReplyIn(reflect.ValueOf(r)); v.Header["Retry-After"] == nil {
		t.Errorf("the reply is %+v", v)
	}
}
