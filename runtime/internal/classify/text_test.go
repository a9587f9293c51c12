package classify_test

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/classify"
)

func TestTextThatStatesAPassingFailure(t *testing.T) {
	for text := range strings.SplitSeq(`unexpected status 503
503 Service Unavailable
HTTP 502
get "a": HTTP/1.1 504
order 500 failed: status code: 503.
couldn't list: StatusCode=500, body: ""
HTTP error 529
status 502: invalid character '<' looking for beginning of value
dial tcp 127.0.0.1:443: connect: connection refused
read tcp 127.0.0.1:1->127.0.0.1:2: read: connection reset by peer
listing: Get "http://a/b": EOF
Get "https://a": net/http: TLS handshake timeout
Get "https://a": local error: tls: bad record MAC
socks connect tcp 127.0.0.1:1080->a:80: unknown error connection refused
wsarecv: An existing connection was forcibly closed by the remote host.`, "\n") {
		wantVerdict(t, text, errors.New(text), transient)
	}
	wantVerdict(t, "429", errors.New("429 Too Many Requests"), throttle(0))
	if !classify.Of(errors.New("unexpected status 409"), nil).Conflict {
		t.Error("409 is no conflict")
	}
}

func TestTextNeverRetriesAPermanentError(t *testing.T) {
	for text := range strings.SplitSeq(`user "status 503" not found
user status 503 not found
no user called "my status 503"
no user called 'HTTP 503'
duplicate title "a \" status 503 b"
invalid port 503
invalid status 503
status 503 must be one of 1, 2
order 500 failed
500 internal users
503
exit status 503
status 5030
status 503.5
status 550 mailbox unavailable
status 501
404 Not Found: 503 Service Unavailable
HTTP 404: upstream said status 503
422 Unprocessable Entity: status 503
server said 410: HTTP 503
status 400: dial tcp: connect: connection refused
status 429: insufficient_quota
open /srv/status/503: no such file or directory
lookup a.invalid: no such host
listen tcp 127.0.0.1:80: bind: cannot assign requested address
tls: failed to verify certificate: x509: certificate signed by unknown authority
strconv.Atoi: parsing "HTTP 503": invalid syntax
pq: duplicate key value violates unique constraint "status 503"
Error 1062 (23000): Duplicate entry 'status 503' for key 'name'
unknown topic: "i/o timeout"
Get "http://a/status/503": context canceled
decode: EOF`, "\n") {
		wantVerdict(t, text, errors.New(text), unknown)
	}
	wantVerdict(t, "a known status", apiError{Status: 404, Message: "status 503"}, permanent)
	wantVerdict(t, "a known refusal", apiError{Code: "NoSuchKey", Message: "status 503"}, unknown)
	if classify.Of(panicker{}, nil).Malformed {
		t.Error("an error whose text panics is malformed")
	}
}

func TestLongTextIsReadInLinearTime(t *testing.T) {
	for _, part := range []string{`"\"`, "status 5 ", ": ", "500 "} {
		wantVerdict(t, part, errors.New(strings.Repeat(part, 1<<18)), unknown)
	}
}

type (
	swaggerError struct {
		error
		Code int
	}
	cloudError struct {
		statusCode
		RequestHeader, ResponseHeader http.Header
	}
	floodError struct {
		error
		RetryAfter int
	}
	badConn struct{ error }
)

func (swaggerError) IsServerError() bool { return true }
func (badConn) Is(target error) bool     { return target == driver.ErrBadConn }

func TestOtherShapesAndSpellings(t *testing.T) {
	const wait = 7 * time.Second
	hosts := errors.Join(sqlState("28000"), &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED})
	synctest.Test(t, func(t *testing.T) {
		for name, c := range map[string]struct {
			err  error
			want classify.Verdict
		}{
			"go-swagger":  {swaggerError{errFailed, 503}, transient},
			"gophercloud": {cloudError{503, nil, http.Header{"Retry-After": {"7"}}}, after(wait)},
			"seconds":     {floodError{errFailed, 7}, throttle(wait)},
			"Okta":        {answer(429, "X-Rate-Limit-Remaining", "0", "X-Rate-Limit-Reset", "946684807"), throttle(wait)},
			"OpenAI": {answer(429, "x-ratelimit-remaining-tokens", "0", "x-ratelimit-reset-tokens", "7s",
				"x-ratelimit-remaining-requests", "9", "x-ratelimit-reset-requests", "6m0s"), throttle(wait)},
			"IETF":          {answer(429, "RateLimit", `"day";r=9;t=900, "burst";r=0;t=7`), throttle(wait)},
			"UTC":           {answer(503, "Retry-After", "Sat, 01 Jan 2000 00:00:07 UTC"), after(wait)},
			"Winsock":       {syscall.Errno(10054), transient},
			"ErrBadConn":    {badConn{errFailed}, transient},
			"DynamoDB":      {apiError{Code: "TransactionConflictException", Status: 400}, transient},
			"several hosts": {fmt.Errorf("failed to connect to `user=a`: %w", hosts), transient},
			"several steps": {fmt.Errorf("save: %w", hosts), permanent},
		} {
			wantVerdict(t, name, c.err, c.want)
		}
	})
}
