package rediscache_test

import (
	"context"
	"errors"
	"io"
	"reflect"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/retrygen/retrygen/examples/clients/internal/testserver"
	"github.com/retrygen/retrygen/examples/clients/rediscache"
	"github.com/retrygen/retrygen/runtime/retry"
)

func TestCommandsRepeatALostReadButNotALostIncrement(t *testing.T) {
	ctx, server := t.Context(), testserver.Redis(t)
	err := rediscache.NewRetryingCommands(dial(t, server.LoseReplies("visits", 1))).Incr(ctx, "visits").Err()
	if !errors.Is(err, retry.ErrUnsafe) || !errors.Is(err, io.EOF) {
		t.Errorf("Incr: got %v, want ErrUnsafe and io.EOF", err)
	}
	rdb := rediscache.NewRetryingCommands(dial(t, server.LoseReplies("visits", 2)))
	if value, err := rdb.Get(ctx, "visits").Result(); value != "1" {
		t.Errorf("Get: got %q, %v; want 1", value, err)
	}
}

func TestACommandRidesOutARestart(t *testing.T) {
	server, restarted := testserver.Redis(t), false
	server.Stop()
	rdb := rediscache.NewRetryingCommands(dial(t, server.DSN), beforeWait(func(err error) {
		if errors.Is(err, syscall.ECONNREFUSED) && !restarted {
			server.Start()
			restarted = true
		}
	}))
	if pong, err := rdb.Ping(t.Context()).Result(); pong != "PONG" || !restarted {
		t.Errorf("got %q, %v (restarted: %v); want PONG from the new process", pong, err, restarted)
	}
}

func TestAnswersStayAsTheyAre(t *testing.T) {
	ctx, client := t.Context(), dial(t, testserver.Redis(t).DSN)
	rdb := rediscache.NewRetryingCommands(client, retry.ForMethod("Scan", retry.WithTimeout(time.Minute)))
	if err := rdb.Get(ctx, "absent").Err(); err != redis.Nil {
		t.Errorf("got %v, want redis.Nil itself", err)
	}
	must(t, rdb.MSet(ctx, "a", "x", "b", "y", "c", "z").Err())
	if got, want := rdb.Incr(ctx, "a").Err(), client.Incr(ctx, "a").Err(); got == nil || got != want {
		t.Errorf("got %#v, want the client's own %#v", got, want)
	}
	keys, pages := 0, rdb.Scan(ctx, 0, "*", 1).Iterator()
	for range pages.Vals(ctx) {
		keys++
	}
	if keys != 3 {
		t.Errorf("scanned %d keys: %v", keys, pages.Err())
	}
}

func TestEveryCommandCanCarryARefusal(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	commands := 0
	wrapper := reflect.ValueOf(rediscache.NewRetryingCommands(nil))
	for m := range wrapper.NumMethod() {
		method, call := wrapper.Type().Method(m), wrapper.Method(m)
		if method.Type.NumOut() != 1 || !method.Type.Out(0).Implements(reflect.TypeFor[redis.Cmder]()) || method.Name == "Shutdown" {
			continue
		}
		args := []reflect.Value{reflect.ValueOf(ctx)}
		for i := 1; i < call.Type().NumIn(); i++ {
			if i < call.Type().NumIn()-1 || !call.Type().IsVariadic() {
				args = append(args, reflect.Zero(call.Type().In(i)))
			}
		}
		cmd := call.Call(args)[0].Interface().(redis.Cmder)
		if commands++; !errors.Is(cmd.Err(), context.Canceled) || retry.MaybeApplied(cmd.Err()) {
			t.Errorf("%s: got %v", method.Name, cmd.Err())
		}
		_, _ = cmd.String(), cmd.Name() // a command that was never built must not panic
	}
	if commands < 600 {
		t.Errorf("tried only %d commands", commands)
	}
}
