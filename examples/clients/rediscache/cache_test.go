package rediscache_test

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/retrygen/retrygen/examples/clients/internal/testserver"
	"github.com/retrygen/retrygen/examples/clients/rediscache"
	"github.com/retrygen/retrygen/runtime/retry"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dial(t *testing.T, dsn string) *redis.Client {
	client := rediscache.NewClient(strings.TrimPrefix(dsn, "redis://"))
	t.Cleanup(func() { client.Close() })
	return client
}

func newCache(t *testing.T, dsn string, opts ...retry.Option) rediscache.Cache {
	return rediscache.NewRetryingCache(rediscache.Store{Client: dial(t, dsn)}, opts...)
}

// beforeWait calls f with the error of each attempt that will be retried.
func beforeWait(f func(error)) retry.Option {
	return retry.WithObserver(func(_ context.Context, e retry.Event) {
		if e.Kind == retry.EventWait {
			f(e.Err)
		}
	})
}

func TestReadRidesOutARestart(t *testing.T) {
	server := testserver.Redis(t)
	restarted := false
	cache := newCache(t, server.DSN, beforeWait(func(err error) {
		if errors.Is(err, syscall.ECONNREFUSED) {
			server.Start()
			restarted = true
		}
	}))
	must(t, cache.Set(t.Context(), "colour", "green"))
	server.Stop()

	if value, err := cache.Get(t.Context(), "colour"); value != "green" || !restarted {
		t.Errorf("got %q, %v (restarted: %v); want green from the new process", value, err, restarted)
	}
}

func TestWriteWaitsForAReplicaToBePromoted(t *testing.T) {
	primary := testserver.Redis(t)
	host, port, err := net.SplitHostPort(primary.Addr)
	must(t, err)
	primary.Stop()
	replica := testserver.Redis(t, "--replicaof", host, port)
	admin := dial(t, replica.DSN)

	var failures []error
	cache := newCache(t, replica.DSN, beforeWait(func(err error) {
		failures = append(failures, err)
		must(t, admin.Do(t.Context(), "REPLICAOF", "NO", "ONE").Err())
	}))
	must(t, cache.Set(t.Context(), "colour", "green"))
	if len(failures) != 1 || !redis.IsReadOnlyError(failures[0]) {
		t.Errorf("attempts failed with %v, want one READONLY", failures)
	}
}

func TestLostReplyRepeatsAReadButNotAnIncrement(t *testing.T) {
	server := testserver.Redis(t)
	_, err := newCache(t, server.LoseReplies("visits", 1)).Incr(t.Context(), "visits")
	if !errors.Is(err, io.EOF) || !retry.MaybeApplied(err) {
		t.Errorf("Incr: got %v, want io.EOF, which may have been applied", err)
	}
	if value, err := newCache(t, server.LoseReplies("visits", 2)).Get(t.Context(), "visits"); value != "1" {
		t.Errorf("Get: got %q, %v; want 1", value, err)
	}
}

func TestMissComesBackBare(t *testing.T) {
	if _, err := newCache(t, testserver.Redis(t).DSN).Get(t.Context(), "absent"); err != redis.Nil {
		t.Errorf("got %v, want redis.Nil itself", err)
	}
}
