package retrygrpc_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/retrygen/retrygen/runtime/retry"
)

// pushBack fails with err and the given values of the trailer.
func pushBack(err error, values ...string) handler {
	return func(ctx context.Context) error {
		_ = grpc.SetTrailer(ctx, metadata.MD{"grpc-retry-pushback-ms": values})
		return err
	}
}

func TestPushbackSetsTheWait(t *testing.T) {
	bothKinds(t, func(t *testing.T, send rpc) {
		for _, code := range []codes.Code{codes.Unavailable, codes.ResourceExhausted} {
			ctx, cancel := context.WithCancel(t.Context())
			var wait time.Duration
			m := method(retry.Idempotent, retry.WithObserver(func(_ context.Context, e retry.Event) {
				if e.Kind == retry.EventWait {
					wait = e.Wait
					cancel()
				}
			}))
			_, err := send.under(ctx, m, dial(t, serve(t, pushBack(status.Error(code, "busy"), "5000")).addr))
			if cancel(); wait < 5*time.Second || wait > 6*time.Second {
				t.Errorf("%v: a wait of %v, want 5s and at most a fifth more: %v", code, wait, err)
			}
		}
	})
}

func TestPushbackDecidesWhetherToRetry(t *testing.T) {
	for _, tt := range []struct {
		code     codes.Code
		values   []string
		attempts int
		reason   error // nil if the error is permanent
	}{
		{codes.Unavailable, nil, 3, retry.ErrExhausted},
		{codes.Unavailable, []string{"0"}, 3, retry.ErrExhausted},
		{codes.Unavailable, []string{"-1"}, 1, retry.ErrExhausted},
		{codes.Unavailable, []string{""}, 1, retry.ErrExhausted},
		{codes.Unavailable, []string{"1.5"}, 1, retry.ErrExhausted},
		{codes.Unavailable, []string{"1", "1"}, 1, retry.ErrExhausted},
		{codes.Unavailable, []string{"9223372036854775807"}, 1, retry.ErrDeadline},
		{codes.ResourceExhausted, nil, 3, retry.ErrExhausted},
		{codes.ResourceExhausted, []string{"1"}, 3, retry.ErrExhausted},
		{codes.ResourceExhausted, []string{"-1"}, 1, retry.ErrExhausted},
		{codes.Aborted, nil, 1, nil},
		{codes.Aborted, []string{"1"}, 3, retry.ErrExhausted},
		{codes.NotFound, []string{"1"}, 1, nil},
		{codes.NotFound, []string{"-1"}, 1, nil},
	} {
		t.Run(tt.code.String()+" "+strings.Join(tt.values, ","), func(t *testing.T) {
			sent, _ := status.New(tt.code, "as sent").WithDetails(&healthpb.HealthCheckRequest{Service: "detail"})
			client := dial(t, serve(t, pushBack(sent.Err(), tt.values...)).addr)
			wantStatus := func(t *testing.T, err error) {
				t.Helper()
				if got, ok := status.FromError(err); !ok || !proto.Equal(got.Proto(), sent.Proto()) || !errors.Is(err, sent.Err()) {
					t.Errorf("the status is %v, want %v", got, sent)
				}
			}
			bothKinds(t, func(t *testing.T, send rpc) {
				wantStatus(t, send(t.Context(), client))

				attempts, err := send.under(t.Context(), method(retry.Idempotent), client)
				var reason error
				var stop *retry.Error
				if errors.As(err, &stop) {
					reason, err = stop.Reason, stop.Err
				}
				if attempts != tt.attempts || reason != tt.reason {
					t.Errorf("%d attempts and reason %v, want %d and %v", attempts, reason, tt.attempts, tt.reason)
				}
				wantStatus(t, err)
			})
		})
	}
}

func TestPushbackCannotMakeAnUnsafeRetryHappen(t *testing.T) {
	bothKinds(t, func(t *testing.T, send rpc) {
		_ = wantMaybeApplied(t, send, dial(t, serve(t, pushBack(errDown, "1")).addr))
	})
}
