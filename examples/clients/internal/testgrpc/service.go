// Package testgrpc runs a gRPC server on loopback that a test can stop and start again.
package testgrpc

import (
	"context"
	"errors"
	"net"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"
)

// A Service is a name that leads to whichever server was started last.
type Service struct {
	t        *testing.T
	register func(server *grpc.Server, upTo int64)

	mu      sync.Mutex
	server  *grpc.Server
	address string // "" while it is down
}

// New starts a service, and returns a connection to it. Both end with the test. register
// sets up each server, which is to serve its stream as far as upTo.
func New(t *testing.T, upTo int64, register func(server *grpc.Server, upTo int64)) (*Service, *grpc.ClientConn) {
	s := &Service{t: t, register: register}
	s.Start(upTo)
	t.Cleanup(s.Stop)
	conn, err := grpc.NewClient("passthrough:service",
		grpc.WithContextDialer(s.dial),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: time.Millisecond, MaxDelay: time.Millisecond},
			MinConnectTimeout: time.Minute,
		}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return s, conn
}

// Start starts a new server.
func (s *Service) Start(upTo int64) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.t.Error(err)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.server, s.address = grpc.NewServer(), listener.Addr().String()
	s.register(s.server, upTo)
	go s.server.Serve(listener) //nolint:errcheck // it ends when the server is stopped
}

// Stop stops the server, and breaks its streams.
func (s *Service) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.server.Stop()
	s.address = ""
}

func (s *Service) dial(ctx context.Context, _ string) (net.Conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.address == "" {
		return nil, errors.New("no server")
	}
	return new(net.Dialer).DialContext(ctx, "tcp", s.address)
}
