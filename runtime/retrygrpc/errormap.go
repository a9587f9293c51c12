package retrygrpc

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/retrygen/retrygen/runtime/retry"
)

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
	return retry.WithErrorMap(func(stop *retry.Error) error { return &statusError{stop, statusOf(stop)} })
}

func statusOf(stop *retry.Error) *status.Status {
	if stop.Err != nil && !stop.Interrupted {
		if s, ok := status.FromError(stop.Err); ok {
			return s
		}
	}
	return status.New(codeOf(stop), stop.Error())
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
