package retrygrpc

import (
	"context"
	"io"
	"net"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"

	"github.com/retrygen/retrygen/runtime/internal/classify"
	"github.com/retrygen/retrygen/runtime/internal/layers"
	"github.com/retrygen/retrygen/runtime/retry"
)

const keyMetadata = "idempotency-key"

func init() { layers.EnableTracking() }

// UnaryClientInterceptor returns an interceptor that does three things.
//
// It sends [retry.IdempotencyKey] as the metadata idempotency-key, unless the call
// has that already. "%" and every byte that is not visible ASCII are written as
// %XX. All the RPCs of one attempt get the same key, so a keyed method should make
// one write.
//
// It marks a transient error [retry.NotApplied] if gRPC opened no stream for the
// call, nor for any other made with the attempt's context. So the proof covers
// gRPC's own retries, and those of other interceptors. Put this one last in the chain:
// anywhere else, older releases of gRPC, such as v1.75, give it no proof.
//
// It reads the trailer grpc-retry-pushback-ms. A count of milliseconds is the
// least that a wrapper waits, and makes Aborted, or ResourceExhausted of any kind,
// transient. Any other value stops wrappers from retrying.
func UnaryClientInterceptor() grpc.UnaryClientInterceptor {
	return func(ctx context.Context, method string, req, reply any, cc *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
		t := trace{request: layers.Begin(ctx)}
		err := invoke(withKey(ctx), method, req, reply, cc, t.options(opts)...)
		if err == nil {
			return nil
		}
		return t.explain(ctx, err, invoke)
	}
}

// StreamClientInterceptor returns [UnaryClientInterceptor]'s counterpart for
// streams. Only a failure to open a stream can be not applied. Pushback comes with
// the error that ends the stream, and [io.EOF] is returned as it is.
func StreamClientInterceptor() grpc.StreamClientInterceptor {
	return func(ctx context.Context, desc *grpc.StreamDesc, cc *grpc.ClientConn, method string, open grpc.Streamer, opts ...grpc.CallOption) (grpc.ClientStream, error) {
		t := trace{request: layers.Begin(ctx)}
		stream, err := open(withKey(ctx), desc, cc, method, t.options(opts)...)
		if err != nil {
			return nil, t.explain(ctx, err, open)
		}
		return &clientStream{stream, ctx}, nil
	}
}

func withKey(ctx context.Context) context.Context {
	key := retry.IdempotencyKey(ctx)
	if key == "" {
		return ctx
	}
	if md, _ := metadata.FromOutgoingContext(ctx); len(md[keyMetadata]) > 0 {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, keyMetadata, layers.EscapeKey(key))
}

// A trace records what gRPC did with one call.
type trace struct {
	request layers.Request

	// gRPC fills these in when the call finishes, if any of its tries had a stream.
	peer    peer.Peer
	trailer metadata.MD

	// Without finished, an untouched peer proves nothing: a later interceptor may have
	// dropped the options, or sent the call some other way.
	finished atomic.Bool
}

// noStream is the peer's address until gRPC overwrites it. Nil would not do, since
// a custom dialer's connection may have no address.
var noStream net.Addr = new(net.TCPAddr)

func (t *trace) options(opts []grpc.CallOption) []grpc.CallOption {
	t.peer.Addr = noStream
	return append(slices.Clip(opts),
		grpc.Peer(&t.peer), grpc.Trailer(&t.trailer), grpc.OnFinish(func(error) { t.finished.Store(true) }))
}

func (t *trace) explain(ctx context.Context, err error, next any) error {
	if !t.finished.Load() && !isGRPC(next) {
		return err
	}
	if t.peer.Addr == noStream {
		t.request.WroteNothing()
		if !layers.MayHaveWritten(ctx) && classify.IsTransient(err) {
			return keepStatus(err, retry.NotApplied(err))
		}
	}
	return withPushback(ctx, err, t.trailer)
}

// isGRPC reports whether the rest of a chain of interceptors is gRPC itself, which has then seen
// the options. Older releases do not call OnFinish for a call that opened no stream.
func isGRPC(next any) bool {
	name := runtime.FuncForPC(reflect.ValueOf(next).Pointer()).Name()
	return name == "google.golang.org/grpc.invoke" || name == "google.golang.org/grpc.newClientStream"
}

type clientStream struct {
	grpc.ClientStream
	ctx context.Context // the caller's
}

func (s *clientStream) RecvMsg(m any) error {
	err := s.ClientStream.RecvMsg(m)
	if err == nil || err == io.EOF { //nolint:errorlint // a stream ends with the bare value
		return err
	}
	return withPushback(s.ctx, err, s.Trailer())
}
