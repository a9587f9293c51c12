package bytestream_test

import (
	"context"
	"io"
	"slices"
	"testing"
	"time"

	pb "google.golang.org/genproto/googleapis/bytestream"
	"google.golang.org/grpc"

	"github.com/retrygen/retrygen/examples/clients/bytestream"
	"github.com/retrygen/retrygen/examples/clients/internal/testgrpc"
	"github.com/retrygen/retrygen/runtime/retry"
)

const blob = "0123456789abcdefghijklmnopqrst"

// A store sends the blob four bytes at a time, and hangs when it comes to the offset upTo.
type store struct {
	pb.UnimplementedByteStreamServer
	upTo int64
}

func (s *store) Read(req *pb.ReadRequest, stream pb.ByteStream_ReadServer) error {
	end := int64(len(blob))
	if req.ReadLimit > 0 {
		end = min(end, req.ReadOffset+req.ReadLimit)
	}
	for data := range slices.Chunk([]byte(blob[req.ReadOffset:min(end, s.upTo)]), 4) {
		if err := stream.Send(&pb.ReadResponse{Data: data}); err != nil {
			return err
		}
	}
	if end >= s.upTo {
		<-stream.Context().Done()
	}
	return stream.Context().Err()
}

func newService(t *testing.T) (*testgrpc.Service, bytestream.Blobs) {
	s, conn := testgrpc.New(t, 10, func(server *grpc.Server, upTo int64) {
		pb.RegisterByteStreamServer(server, &store{upTo: upTo})
	})
	return s, bytestream.NewRetryingBlobs(pb.NewByteStreamClient(conn), retry.WithBackoff(retry.Fixed{Wait: 10 * time.Millisecond}))
}

func TestReadGoesOnAcrossRestarts(t *testing.T) {
	restarts := map[int64]int64{10: 20, 20: 99} // where a server hangs, and where the next one does
	for name, c := range map[string]struct {
		offset, limit int64
		want          string
	}{
		"everything":              {0, 0, blob},
		"an offset":               {3, 0, blob[3:]},
		"an offset and a limit":   {3, 22, blob[3:25]},
		"a restart at the limit":  {3, 7, blob[3:10]}, // a limit of 0 would ask for all the rest
		"a limit beyond the blob": {3, 99, blob[3:]},
	} {
		t.Run(name, func(t *testing.T) {
			service, client := newService(t)
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			req := &pb.ReadRequest{ResourceName: "blob", ReadOffset: c.offset, ReadLimit: c.limit}
			stream, err := client.Read(ctx, req)
			var got []byte
			for err == nil {
				var res *pb.ReadResponse
				res, err = stream.Recv()
				got = append(got, res.GetData()...)
				if upTo, ok := restarts[c.offset+int64(len(got))]; ok && err == nil {
					service.Stop()
					service.Start(upTo)
				}
			}
			if string(got) != c.want || err != io.EOF {
				t.Errorf("got %q, %v; want %q, io.EOF", got, err, c.want)
			}
			if req.ReadOffset != c.offset || req.ReadLimit != c.limit {
				t.Errorf("the caller's request is now %v", req)
			}
		})
	}
}
