package main

import (
	"context"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	quota    = 1000 // requests a second
	latency  = 10 * time.Millisecond
	uptime   = 250 * time.Millisecond // before the restart
	downtime = 1500 * time.Millisecond
)

// bad reports whether the server always fails on the record.
func bad(record int) bool { return record%100 == 50 }

// A server throttles requests over its quota, and fails on bad records.
type server struct {
	mu       sync.Mutex
	second   time.Time // when the current one began
	requests int       // in that second
}

// admit counts a request, and reports whether it is within the quota.
func (s *server) admit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.second) >= time.Second {
		s.second, s.requests = time.Now(), 0
	}
	s.requests++
	return s.requests <= quota
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	time.Sleep(latency)
	record, err := strconv.Atoi(r.URL.Path[1:])
	switch {
	case !s.admit():
		w.WriteHeader(http.StatusTooManyRequests)
	case err != nil || bad(record):
		w.WriteHeader(http.StatusInternalServerError)
	}
}

// serveWithRestart serves until ctx ends, and restarts once on the same port.
func serveWithRestart(ctx context.Context, listener net.Listener) error {
	beforeRestart, cancel := context.WithTimeout(ctx, uptime)
	defer cancel()
	serve(beforeRestart, listener)

	time.Sleep(downtime)
	listener, err := net.Listen("tcp", listener.Addr().String())
	if err != nil {
		return err
	}
	serve(ctx, listener)
	return nil
}

// serve closes the listener and every connection when ctx ends.
func serve(ctx context.Context, listener net.Listener) {
	s := &http.Server{Handler: new(server)}
	context.AfterFunc(ctx, func() { _ = s.Close() })
	_ = s.Serve(listener)
}
