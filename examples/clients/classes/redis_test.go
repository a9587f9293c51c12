package classes

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/retrygen/retrygen/examples/clients/internal/testserver"
	"github.com/retrygen/retrygen/runtime/retry"
)

func dialRedis(t *testing.T, dsn string, opts redis.Options) *redis.Client {
	opts.Addr = strings.TrimPrefix(dsn, "redis://")
	client := redis.NewClient(&opts)
	t.Cleanup(func() { client.Close() })
	return client
}

func oneAttempt() redis.Options { return redis.Options{MaxRetries: -1, DialerRetries: 1} }

func wantReply(t *testing.T, err error, prefix string, class retry.Class) {
	t.Helper()
	if !redis.HasErrorPrefix(err, prefix) {
		t.Fatalf("got %v, want %s", err, prefix)
	}
	wantClass(t, err, class)
}

func TestRedisAnswersArePermanent(t *testing.T) {
	c, ctx := dialRedis(t, testserver.Redis(t).DSN, oneAttempt()), t.Context()
	wantReply(t, c.Get(ctx, "missing").Err(), redis.Nil.Error(), permanent)
	must(t, c.Set(ctx, "text", "a", 0).Err())
	wantReply(t, c.LPush(ctx, "text", "b").Err(), "WRONGTYPE", permanent)
}

func TestRedisFailoverRepliesAreTransient(t *testing.T) {
	c, ctx := dialRedis(t, testserver.Redis(t).DSN, oneAttempt()), t.Context()

	must(t, c.ConfigSet(ctx, "min-replicas-to-write", "1").Err())
	wantReply(t, c.Set(ctx, "k", "v", 0).Err(), "NOREPLICAS", transient)
	must(t, c.ConfigSet(ctx, "min-replicas-to-write", "0").Err())

	primary := testserver.Redis(t)
	primary.Stop()
	host, port, err := net.SplitHostPort(primary.Addr)
	must(t, err)
	must(t, c.Do(ctx, "REPLICAOF", host, port).Err())
	wantReply(t, c.Set(ctx, "k", "v", 0).Err(), "READONLY", transient)

	must(t, c.ConfigSet(ctx, "replica-serve-stale-data", "no").Err())
	wantReply(t, c.Get(ctx, "k").Err(), "MASTERDOWN", transient)
}

func TestRedisClusterWithoutSlotsIsTransient(t *testing.T) {
	c := dialRedis(t, testserver.Redis(t, "--cluster-enabled", "yes").DSN, oneAttempt())
	wantReply(t, c.Get(t.Context(), "k").Err(), "CLUSTERDOWN", transient)
}

// These pass too quickly to be caught, or race with a hang-up, so a script sends them.
func TestRedisFleetingRepliesAreTransient(t *testing.T) {
	c := dialRedis(t, testserver.Redis(t).DSN, oneAttempt())
	for _, text := range []string{"LOADING the data", "TRYAGAIN later", "ERR max number of clients reached"} {
		err := c.Eval(t.Context(), "return redis.error_reply(ARGV[1])", nil, text).Err()
		wantReply(t, err, strings.TrimPrefix(text, "ERR "), transient)
	}
}

func TestRedisBusyScriptIsTransientAndBusyGroupIsNot(t *testing.T) {
	s, ctx := testserver.Redis(t, "--lua-time-limit", "10"), t.Context()
	c := dialRedis(t, s.DSN, oneAttempt())
	must(t, c.XGroupCreateMkStream(ctx, "stream", "group", "$").Err())
	wantReply(t, c.XGroupCreateMkStream(ctx, "stream", "group", "$").Err(), "BUSYGROUP", permanent)

	go dialRedis(t, s.DSN, oneAttempt()).Eval(ctx, "while true do end", nil)
	testserver.Await(t, "the script", func() bool { return c.Get(ctx, "k").Err() != redis.Nil })
	defer c.ScriptKill(ctx)
	wantReply(t, c.Get(ctx, "k").Err(), "BUSY ", transient)
}

func TestRedisPoolTimeoutIsTransient(t *testing.T) {
	opts := oneAttempt()
	opts.PoolSize, opts.PoolTimeout = 1, time.Millisecond
	c := dialRedis(t, testserver.Redis(t).DSN, opts)
	held := c.Conn()
	defer held.Close()
	must(t, held.Ping(t.Context()).Err())
	err := c.Ping(t.Context()).Err()
	if err != redis.ErrPoolTimeout {
		t.Fatalf("got %v, want ErrPoolTimeout", err)
	}
	wantClass(t, err, transient)
}

func TestRedisStoppedServerIsTransient(t *testing.T) {
	s := testserver.Redis(t)
	s.Stop()
	wantClass(t, dialRedis(t, s.DSN, oneAttempt()).Ping(t.Context()).Err(), transient)
}

func TestRedisLostReplyIsABareEOFAndHiddenRetriesCanBeTurnedOff(t *testing.T) {
	s := testserver.Redis(t)
	lossy, direct := s.LoseReplies("incr", testserver.Always), dialRedis(t, s.DSN, oneAttempt())
	for want, opts := range map[string]redis.Options{"4": {}, "1": oneAttempt()} {
		err := dialRedis(t, lossy, opts).Incr(t.Context(), "n").Err()
		if err != io.EOF {
			t.Errorf("got %v, want a bare io.EOF", err)
		}
		if got := direct.GetDel(t.Context(), "n").Val(); got != want {
			t.Errorf("one INCR was applied %s times, want %s", got, want)
		}
	}
}

func TestRedisFullPoolIsTransient(t *testing.T) {
	opts := oneAttempt()
	opts.MaxActiveConns = 1
	c := dialRedis(t, testserver.Redis(t).DSN, opts)
	held := c.Conn()
	defer held.Close()
	must(t, held.Ping(t.Context()).Err())
	err := c.Ping(t.Context()).Err()
	if err != redis.ErrPoolExhausted {
		t.Fatalf("got %v, want ErrPoolExhausted", err)
	}
	wantClass(t, err, transient)
}

func TestRedisWatchIsRetriedWhenADirectiveCallsItNotApplied(t *testing.T) {
	c := dialRedis(t, testserver.Redis(t).DSN, oneAttempt())
	m := retry.New(retry.Policy{Safety: retry.Atomic, Rules: []retry.Rule{{Class: notApplied, Match: retry.Is(redis.TxFailedErr)}}})
	must(t, retry.Do(t.Context(), m, func(ctx context.Context) error {
		return c.Watch(ctx, func(tx *redis.Tx) error {
			c.SetNX(ctx, "n", 10, 0) // another client, which only the first attempt notices
			_, err := tx.TxPipelined(ctx, func(p redis.Pipeliner) error { return p.Incr(ctx, "n").Err() })
			return err
		}, "n")
	}))
	if n := c.Get(t.Context(), "n").Val(); n != "11" {
		t.Errorf("n is %s, want 11", n)
	}
}

func TestRedisTransactions(t *testing.T) {
	c, ctx := dialRedis(t, testserver.Redis(t).DSN, oneAttempt()), t.Context()
	incr := func(p redis.Pipeliner) error { return p.Incr(ctx, "n").Err() }

	err := c.Watch(ctx, func(tx *redis.Tx) error {
		must(t, c.Set(ctx, "n", 10, 0).Err())
		_, err := tx.TxPipelined(ctx, incr)
		return err
	}, "n")
	wantReply(t, err, redis.TxFailedErr.Error(), transient)

	_, err = c.TxPipelined(ctx, func(p redis.Pipeliner) error { return p.Do(ctx, "INCR").Err() }) // with no key
	wantReply(t, err, "EXECABORT", permanent)

	// The server becomes a replica between MULTI and EXEC.
	conn := c.Conn()
	defer conn.Close()
	must(t, conn.Do(ctx, "MULTI").Err())
	must(t, conn.Do(ctx, "INCR", "n").Err())
	primary := testserver.Redis(t)
	primary.Stop()
	host, port, err := net.SplitHostPort(primary.Addr)
	must(t, err)
	must(t, c.Do(ctx, "REPLICAOF", host, port).Err())
	wantReply(t, conn.Do(ctx, "EXEC").Err(), "EXECABORT", transient)

	// If it was one before, EXEC answers as for a bad command. Only the command tells why.
	cmds, err := c.TxPipelined(ctx, incr)
	wantReply(t, err, "EXECABORT Transaction discarded because of previous errors", permanent)
	wantReply(t, cmds[0].Err(), "READONLY", transient)
}
