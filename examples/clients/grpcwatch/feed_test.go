package grpcwatch_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/retrygen/retrygen/examples/clients/grpcwatch"
	"github.com/retrygen/retrygen/examples/clients/grpcwatch/feedpb"
	"github.com/retrygen/retrygen/examples/clients/internal/testgrpc"
	"github.com/retrygen/retrygen/runtime/retry"
)

const lastVersion = 30

// A feed has the events up to some version. It ends its streams only if that is the last.
type feed struct {
	feedpb.UnimplementedFeedServer
	upTo int64
}

func (f feed) Watch(req *feedpb.WatchRequest, stream grpc.ServerStreamingServer[feedpb.Event]) error {
	if req.Topic == "" {
		return status.Error(codes.InvalidArgument, "no topic")
	}
	stream.SetTrailer(metadata.Pairs("up-to", fmt.Sprint(f.upTo)))
	for version := req.After + 1; version <= f.upTo; version++ {
		if err := stream.Send(&feedpb.Event{Topic: req.Topic, Version: version}); err != nil {
			return err
		}
	}
	if f.upTo < lastVersion {
		<-stream.Context().Done()
		return status.Error(codes.Unavailable, "stopping")
	}
	return nil
}

func newService(t *testing.T, opts ...retry.Option) (*testgrpc.Service, grpcwatch.Feed) {
	s, conn := testgrpc.New(t, 10, func(server *grpc.Server, upTo int64) {
		feedpb.RegisterFeedServer(server, feed{upTo: upTo})
	})
	return s, grpcwatch.NewRetryingFeed(feedpb.NewFeedClient(conn), append(opts, retry.WithBackoff(retry.Fixed{Wait: 10 * time.Millisecond}))...)
}

func TestWatchGoesOnAcrossRestarts(t *testing.T) {
	service, client := newService(t)
	req := &feedpb.WatchRequest{Topic: "orders", After: 2}
	stream, err := client.Watch(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	req.Topic = "another call's"

	for want := int64(3); want <= lastVersion; want++ {
		if event, err := stream.Recv(); err != nil || !proto.Equal(event, &feedpb.Event{Topic: "orders", Version: want}) {
			t.Fatalf("got %v, %v; want version %d", event, err, want)
		}
		if want%10 == 0 && want < lastVersion {
			service.Stop()
			time.AfterFunc(100*time.Millisecond, func() { service.Start(want + 10) })
		}
	}
	if _, err := stream.Recv(); err != io.EOF || fmt.Sprint(stream.Trailer()["up-to"]) != "[30]" {
		t.Errorf("the stream ended with %v and the trailer %v, want io.EOF from the last server", err, stream.Trailer())
	}
	if req.After != 2 {
		t.Errorf("the caller's request is now %v", req)
	}
}

func TestCancellationEndsTheWaitForAServer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	service, client := newService(t, retry.WithObserver(func(_ context.Context, e retry.Event) {
		if e.Kind == retry.EventWait && e.Attempt == 5 {
			cancel()
		}
	}))
	stream, err := client.Watch(ctx, &feedpb.WatchRequest{Topic: "orders"})
	for service.Stop(); err == nil; {
		_, err = stream.Recv()
	}
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAnAnswerComesBackAsItIs(t *testing.T) {
	_, client := newService(t)
	stream, err := client.Watch(t.Context(), &feedpb.WatchRequest{})
	if err == nil {
		_, err = stream.Recv()
	}
	if s := status.Convert(err); s.Code() != codes.InvalidArgument || s.Message() != "no topic" {
		t.Errorf("got %v", err)
	}
}
