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
	ms, malformed := strconv.ParseInt(values[0], 10, 64)
	wait := classify.Scale(float64(ms), time.Millisecond)
	switch code := status.Code(err); {
	case malformed != nil || ms < 0 || len(values) > 1: // a refusal, as in gRPC's own retries
		if classify.IsTransient(err) {
			layers.GiveUp(ctx) // a service with no wrapper of its own passes the word on too
		}
		return keepStatus(err, classify.Forbid(err))
	case classify.IsTransient(err):
		return keepStatus(err, retry.After(err, wait))
	case code == codes.ResourceExhausted, code == codes.Aborted: // the wait says that it passes
		return keepStatus(err, retry.After(retry.Transient(err), wait))
	}
	return err
}

// A statusError puts a status at the top of an error. From any deeper,
// status.FromError would replace its message with the whole error's text.
type statusError struct {
	error
	status *status.Status
}

func (e *statusError) Unwrap() error              { return e.error }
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

// WithStatusErrors returns an option under which a wrapper's give-ups have the
// status that callers of a bare gRPC client expect from [status.Code]:
//
//   - Canceled or DeadlineExceeded, if the context or the call's deadline ended it;
//   - otherwise that of the last attempt, with its message and details;
//   - Unavailable, if a guard refused the call before any attempt.
//
// The error still wraps the [*retry.Error]. The option is a [retry.WithErrorMap],
// and replaces any other.
func WithStatusErrors() retry.Option {
	return retry.WithErrorMap(func(stop *retry.Error) error {
		s, ok := status.FromError(stop.Err)
		if !ok || stop.Err == nil || stop.Interrupted {
			s = status.New(codeOf(stop), stop.Error())
		}
		return &statusError{stop, s}
	})
}

// codeOf returns the code of a give-up, leaving aside any status that it holds.
func codeOf(stop *retry.Error) codes.Code {
	switch {
	case errors.Is(stop.Reason, context.Canceled):
		return codes.Canceled
	case stop.Attempts == 0 && !errors.Is(stop.Reason, retry.ErrDeadline): // a refusal
		return codes.Unavailable
	case errors.Is(stop, context.DeadlineExceeded):
		return codes.DeadlineExceeded
	}
	return codes.Unavailable
}
