package retryredis_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryredis"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

// Processes of different releases meet in these keys, so they must never change.
func TestKeysAreAsDocumentedAndExpire(t *testing.T) {
	s := startRedis(t)
	rdb := s.client()
	m := method(retry.Policy{RateLimit: hourly(5), Breaker: opensAfter(2, time.Hour)}, retryredis.SharePatiently(rdb, "a {b}:c", patience))
	expect(t, m, failing(5), 2, retry.ErrBreakerOpen)
	expect(t, m, nil, 1, nil, retrywrap.Partition("acme"))
	expect(t, m, nil, 1, nil, retrywrap.Partition(7))

	const prefix = "retrygen:v1:{a+%7Bb%7D%3Ac}:"
	want := map[string][]string{
		"breaker:shop.Store.Get":                          {"cooldown", "ends", "since"},
		"budget:shop.Store.Get":                           {"at", "full", "tokens"},
		"rate:shop.Store.Get":                             {"last", "paused", "total"},
		"members:shop.Store.Get":                          nil,
		"rate:shop.Store.Get:db9abb849309a5740b4b2996":    {"last", "paused", "total"},
		"members:shop.Store.Get:db9abb849309a5740b4b2996": nil,
		"rate:shop.Store.Get:18a9bda9ffd31e3809082b6c":    {"last", "paused", "total"},
		"members:shop.Store.Get:18a9bda9ffd31e3809082b6c": nil,
	}
	for _, key := range s.keys() {
		fields, known := want[strings.TrimPrefix(key, prefix)]
		delete(want, strings.TrimPrefix(key, prefix))
		if got := slices.Sorted(slices.Values(rdb.HKeys(t.Context(), key).Val())); !known || !slices.Equal(got, fields) {
			t.Errorf("unexpected key %s with the fields %v", key, got)
		}
		if ttl := rdb.PTTL(t.Context(), key).Val(); ttl == -1 || ttl > 30*time.Hour {
			t.Errorf("%s expires in %v", key, ttl)
		}
	}
	delete(want, "budget:shop.Store.Get") // it lasts for two seconds, which a busy machine may have taken
	if len(want) > 0 {
		t.Errorf("missing keys: %v", want)
	}
}

// store returns a wrapper whose methods have one limit for each of the groups.
func store(rdb redis.UniversalClient, groups []string, opts ...retry.Option) map[string]*retry.Method {
	policies := map[string]retry.Policy{}
	for _, group := range groups {
		limit := hourly(3)
		for name := range strings.FieldsSeq(group) {
			policies[name] = retry.Policy{Safety: retry.Idempotent, RateLimit: limit}
		}
	}
	return retry.NewMethods("shop.Store", policies, append(opts, share(rdb))...)
}

func TestALimitIsNamedAfterItsMethods(t *testing.T) {
	s := startRedis(t)
	rdb := s.client()
	for _, c := range []struct{ groups, want []string }{
		{[]string{"Get", "Put"}, []string{"shop.Store.Get", "shop.Store.Put"}},
		{[]string{"Put Get", "List"}, []string{"shop.Store.*", "shop.Store.List"}},
		{[]string{"Put Add", "List Get"}, []string{"shop.Store.Add+", "shop.Store.Get+"}},
	} {
		check(t, rdb.FlushAll(t.Context()).Err())
		for _, m := range store(rdb, c.groups) {
			expect(t, m, nil, 1, nil)
		}
		var got []string
		for _, key := range s.keys() {
			if name, ok := strings.CutPrefix(key, "retrygen:v1:{shop}:rate:"); ok {
				got = append(got, name)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q has the keys %q, want %q", c.groups, got, c.want)
		}
	}
}

func TestAnInterfacesLimitIsOneAcrossMethodsProcessesAndVersions(t *testing.T) {
	s := startRedis(t)
	older, newer := store(s.client(), []string{"Get Put"}), store(s.client(), []string{"Add Put Get"})
	for _, args := range [][]retry.Arg{nil, {retrywrap.Partition("a")}, {retrywrap.Partition("b")}} {
		expect(t, older["Get"], nil, 1, nil, args...)
		expect(t, newer["Add"], nil, 1, nil, args...)
		expect(t, older["Put"], nil, 1, nil, args...)
		expect(t, newer["Get"], nil, 0, retry.ErrRateLimited, args...)
	}
}

func TestAGuardFromAnOptionIsOneForAllMethodsAndPartitions(t *testing.T) {
	s := startRedis(t)
	wrapper := func() map[string]*retry.Method {
		policies := map[string]retry.Policy{"Get": {Safety: retry.Idempotent}, "Put": {Safety: retry.Idempotent}}
		return retry.NewMethods("shop.Store", policies, share(s.client()), retry.WithBreaker(opensAfter(2, time.Hour)), retry.WithBackoff(retry.Fixed{}))
	}
	expect(t, wrapper()["Get"], failing(5), 2, retry.ErrBreakerOpen, retrywrap.Partition("a"))
	expect(t, wrapper()["Put"], failing(5), 1, retry.ErrBreakerOpen, retrywrap.Partition("b"))
}

func TestNamesAreApart(t *testing.T) {
	rdb := startRedis(t).client()
	for _, name := range []string{"a", "a ", "a+", "A", "{a}", "}", "\xff"} {
		if got := admitted(method(retry.Policy{RateLimit: hourly(1)}, retryredis.SharePatiently(rdb, name, patience)), 2); got != 1 {
			t.Errorf("%q admitted %d calls, want 1", name, got)
		}
	}
}

type account int

func (account) String() string { return "(hidden)" }

// partitions are values that must all be told apart, and must not show in a key.
func partitions() (args []retry.Arg) {
	long := strings.Repeat("secret", 10_000)
	for _, text := range []string{"", "secret", "Secret", "{secret}", "}{", "a:b", "\x00\xff\r\n", long, long + "!"} {
		args = append(args, retrywrap.Partition(text))
	}
	return append(args, retrywrap.Partition(account(1)), retrywrap.Partition(account(2)))
}

func TestAnyValueIsAPartition(t *testing.T) {
	s := startRedis(t)
	for process, want := range []int{1, 0} {
		m := method(retry.Policy{RateLimit: hourly(1)}, share(s.client()))
		for i, partition := range partitions() {
			if got := admitted(m, 2, partition); got != want {
				t.Errorf("process %d admitted %d calls for value %d, want %d", process, got, i, want)
			}
		}
	}
	for _, key := range s.keys() {
		if len(key) > 100 || strings.Contains(key, "secret") {
			t.Errorf("the key %.200q shows its value", key)
		}
	}
}

func TestAForgottenPartitionKeepsItsLimit(t *testing.T) {
	m := method(retry.Policy{RateLimit: hourly(1), MaxPartitions: 1}, share(startRedis(t).client()))
	expect(t, m, nil, 1, nil, retrywrap.Partition("a"))
	expect(t, m, nil, 1, nil, retrywrap.Partition("b"))
	expect(t, m, nil, 0, retry.ErrRateLimited, retrywrap.Partition("a"))
}

func TestBadArgumentsPanicAtOnce(t *testing.T) {
	rdb := redis.NewClient(&redis.Options{Dialer: neverAnswer})
	defer rdb.Close()
	for want, f := range map[string]func(){
		"retryredis: Share needs a client": func() { retryredis.Share((*redis.Client)(nil), "shop") },
		"retryredis: Share needs a name":   func() { retryredis.Share(rdb, "") },
	} {
		func() {
			defer func() {
				if got := recover(); got != want {
					t.Errorf("got %v, want %s", got, want)
				}
			}()
			f()
		}()
	}
}
