package retrygrpc

import (
	"context"
	"errors"
	"strconv"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/retrygen/retrygen/runtime/internal/classify"
	"github.com/retrygen/retrygen/runtime/internal/layers"
	"github.com/retrygen/retrygen/runtime/retry"
)

const pushbackTrailer = "grpc-retry-pushback-ms"

// withPushback adds to err what the server's trailer says about retrying it.
func withPushback(ctx context.Context, err error, trailer metadata.MD) error {
	values := trailer[pushbackTrailer]
	if len(values) == 0 {
		return err
	}
	wait, ok := parsePushback(values)
	switch {
	case !ok:
		if classify.IsTransient(err) {
			layers.GiveUp(ctx) // a service with no wrapper of its own passes the word on too
		}
		return keepStatus(err, classify.Forbid(err))
	case classify.IsTransient(err):
		return keepStatus(err, retry.After(err, wait))
	case status.Code(err) == codes.ResourceExhausted, status.Code(err) == codes.Aborted: // the wait says that it passes
		return keepStatus(err, retry.After(retry.Transient(err), wait))
	}
	return err
}

// parsePushback returns the wait that the server asked for. As in gRPC's own
// retries, anything but one count of milliseconds is a refusal.
func parsePushback(values []string) (wait time.Duration, ok bool) {
	ms, err := strconv.ParseInt(values[0], 10, 64)
	if err != nil || ms < 0 || len(values) > 1 {
		return 0, false
	}
	return classify.Scale(float64(ms), time.Millisecond), true
}

// A statusError puts a status at the top of an error. From any deeper,
// status.FromError would replace its message with the whole error's text.
type statusError struct {
	err    error
	status *status.Status
}

func (e *statusError) Error() string              { return e.err.Error() }
func (e *statusError) Unwrap() error              { return e.err }
func (e *statusError) GRPCStatus() *status.Status { return e.status }

// keepStatus returns wrapped with the status of the original, if that has one.
func keepStatus(original, wrapped error) error {
	if s, ok := status.FromError(original); ok {
		return &statusError{wrapped, s}
	}
	return wrapped
}

// withCode gives a status to a wrapper's stop that has none, which gRPC would
// send as Unknown.
func withCode(err error) error {
	var stop *retry.Error
	if _, hasStatus := status.FromError(err); hasStatus || !errors.As(err, &stop) {
		return err
	}
	return &statusError{err, status.New(codeOf(stop), err.Error())}
}
