package retryredis_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryredis"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

// exercise has two processes share each kind of guard under several names.
func exercise(t *testing.T, round string, connect func() redis.UniversalClient) {
	var log journal
	clients := []redis.UniversalClient{connect(), connect()}
	for _, rdb := range clients {
		defer rdb.Close()
	}
	for _, name := range []string{"a", "b", "c", "{d}", "}", "f"} {
		var limited, guarded [2]*retry.Method
		for i, rdb := range clients {
			option := retryredis.SharePatiently(rdb, round+name, patience)
			limited[i] = method(retry.Policy{RateLimit: hourly(1)}, option, log.option())
			guarded[i] = method(retry.Policy{Breaker: opensAfter(2, time.Hour)}, option, log.option())
		}
		for _, value := range []string{"", "{x}", "}{"} {
			expect(t, limited[0], nil, 1, nil, retrywrap.Partition(value))
			expect(t, limited[1], nil, 0, retry.ErrRateLimited, retrywrap.Partition(value))
		}
		expect(t, guarded[0], failing(5), 2, retry.ErrBreakerOpen)
		expect(t, guarded[1], failing(5), 1, retry.ErrBreakerOpen)
	}
	if log.count(lostLine) > 0 {
		t.Errorf("Redis was lost:\n%s", &log)
	}
}

func expectKeysOnEach(t *testing.T, servers []*server) {
	for i, s := range servers {
		if len(s.keys()) == 0 {
			t.Errorf("server %d has no keys", i)
		}
	}
}

func TestCluster(t *testing.T) {
	var nodes []*server
	for i := range 3 {
		bus := freePort(t)
		node := startRedis(t, "--cluster-enabled", "yes", "--cluster-port", bus)
		rdb := node.client()
		check(t, rdb.ClusterAddSlotsRange(t.Context(), i*16384/3, (i+1)*16384/3-1).Err())
		for _, other := range nodes {
			check(t, other.client().Do(t.Context(), "cluster", "meet", "127.0.0.1", node.port, bus).Err())
		}
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		rdb := node.client()
		eventually(t, "the cluster forms", func() bool { return strings.Contains(rdb.ClusterInfo(t.Context()).Val(), "cluster_state:ok") })
	}
	exercise(t, "", func() redis.UniversalClient {
		return redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{nodes[0].addr}, RouteRandomly: true})
	})
	expectKeysOnEach(t, nodes)
}

func TestRing(t *testing.T) {
	shards := []*server{startRedis(t), startRedis(t)}
	exercise(t, "", func() redis.UniversalClient {
		return redis.NewRing(&redis.RingOptions{Addrs: map[string]string{"one": shards[0].addr, "two": shards[1].addr}})
	})
	expectKeysOnEach(t, shards)
}

func TestFailoverClient(t *testing.T) {
	sentinel := startSentinel(t, startRedis(t))
	exercise(t, "", func() redis.UniversalClient {
		return redis.NewFailoverClient(&redis.FailoverOptions{MasterName: "main", SentinelAddrs: []string{sentinel.addr}})
	})
}

func TestEitherProtocol(t *testing.T) {
	s := startRedis(t)
	for _, protocol := range []int{2, 3} {
		exercise(t, fmt.Sprint(protocol), func() redis.UniversalClient {
			return redis.NewClient(&redis.Options{Addr: s.addr, Protocol: protocol, ContextTimeoutEnabled: true})
		})
	}
}

func TestScriptsAreLoadedAgainAfterAFlush(t *testing.T) {
	var log journal
	rdb := startRedis(t).client()
	m := method(retry.Policy{RateLimit: hourly(3)}, share(rdb), log.option())
	for range 3 {
		expect(t, m, nil, 1, nil)
		check(t, rdb.ScriptFlush(t.Context()).Err())
	}
	expect(t, method(retry.Policy{RateLimit: hourly(3)}, share(rdb), log.option()), nil, 0, retry.ErrRateLimited)
	if log.count(lostLine) > 0 {
		t.Errorf("Redis was lost:\n%s", &log)
	}
}

func TestARedisThatRefusesFailsNoCall(t *testing.T) {
	for _, c := range []struct {
		name, logged string
		harm, mend   []any
	}{
		{"out of memory", "OOM", []any{"config", "set", "maxmemory", 1}, []any{"config", "set", "maxmemory", 0}},
		{"no scripts allowed", "NOPERM", []any{"acl", "setuser", "default", "-@scripting"}, []any{"acl", "setuser", "default", "+@all"}},
		{"a foreign key", "WRONGTYPE", []any{"set", "retrygen:v1:{shop}:rate:shop.Store.Get", "x"}, []any{"flushall"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var log journal
			rdb := startRedis(t).client()
			m := method(retry.Policy{RateLimit: perSecond(1000)}, share(rdb), log.option())
			check(t, rdb.Do(t.Context(), c.harm...).Err())
			for range 20 {
				expect(t, m, failing(1), 2, nil)
			}
			check(t, rdb.Do(t.Context(), c.mend...).Err())
			eventually(t, "it rejoins", func() bool { return admitted(m, 1) == 1 && log.count(backLine) > 0 })
			if log.count(c.logged) == 0 {
				t.Errorf("the log does not say why:\n%s", &log)
			}
		})
	}
}
