package retryhttp

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/classify"
	"github.com/retrygen/retrygen/runtime/internal/response"
)

// bodyTime is how long the body of a failure is worth reading.
const bodyTime = time.Second

// CheckResponse returns nil if resp's status is below 400, and leaves its body
// alone. Otherwise it returns an error with a method StatusCode() int.
//
// To a wrapper that error is transient for 408, 421, 425, 429 and every 5xx but
// those that mean "never", such as 501, unless a directive or a classifier says
// otherwise. A [Transport] can prove that a 429 was not applied. The wrapper waits
// as Retry-After and its kin ask, and does not retry after "X-Should-Retry: false".
//
// On a failure CheckResponse reads the body, for at most 64 KiB and one second,
// and closes it. resp.Body then holds what was read, for a caller that wants the
// server's explanation, and need not be closed.
func CheckResponse(resp *http.Response) error {
	if resp.StatusCode < 400 {
		return nil
	}
	if resp.Body != nil {
		var read bytes.Buffer
		response.Drain(&read, resp.Body, bodyTime)
		resp.Body = io.NopCloser(&read)
	}
	return &statusError{Response: resp}
}

// A statusError carries no marker, which would outrank the user's directives. The
// built-in classes judge it, and find the headers through the field's name.
type statusError struct{ Response *http.Response }

func (e *statusError) Error() string { return response.StatusText(e.StatusCode()) }

func (e *statusError) StatusCode() int { return e.Response.StatusCode }

var errNoRetry = classify.Forbid(errors.New("the server asked for no retry"))

// Unwrap makes the server's refusal hold also for a status that only a directive
// calls transient.
func (e *statusError) Unwrap() error {
	if classify.ForbidsRetry(e.Response.Header) {
		return errNoRetry
	}
	return nil
}
