package retryredis_test

import (
	"flag"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// The tests of this file run real processes against a real Redis. Ordinarily they are
// short, give Redis long to answer, and assert only what holds on a busy machine.
var measure = flag.Bool("measure", false, "run the fleets at length with the real wait for Redis, and check rates and times")

func pick[T any](ordinary, measured T) T {
	if *measure {
		return measured
	}
	return ordinary
}

// A vendor is the dependency. It notes when requests arrive, and from whom.
type vendor struct {
	url       string
	mu        sync.Mutex
	arrivals  []time.Time
	processes map[string]bool
}

func startVendor(t *testing.T, handle http.HandlerFunc) *vendor {
	v := &vendor{processes: map[string]bool{}}
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v.mu.Lock()
		v.arrivals, v.processes[r.FormValue("process")] = append(v.arrivals, time.Now()), true
		v.mu.Unlock()
		handle(w, r)
	}))
	t.Cleanup(s.Close)
	v.url = s.URL
	return v
}

func healthy(http.ResponseWriter, *http.Request)  {}
func dead(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }

// flaky fails the first attempt of every tenth call.
func flaky(w http.ResponseWriter, r *http.Request) {
	if strings.HasSuffix(r.FormValue("call"), "9") && r.FormValue("attempt") == "1" {
		dead(w, r)
	}
}

func (v *vendor) awaitProcesses(t *testing.T, n int) {
	eventually(t, "every process calls", func() bool {
		v.mu.Lock()
		defer v.mu.Unlock()
		return len(v.processes) == n
	})
}

// count waits until to, and returns the requests that arrived from from until then.
func (v *vendor) count(from, to time.Time) (n int) {
	time.Sleep(time.Until(to))
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, at := range v.arrivals {
		if !at.Before(from) && at.Before(to) {
			n++
		}
	}
	return n
}

// expectRate checks that the fleet sends 200 requests a second. A busy machine may send
// fewer, and may hold up a request of each of the callers until the count has begun.
func (v *vendor) expectRate(t *testing.T, when string, callers int) {
	t.Helper()
	start, length := time.Now(), pick(time.Second, 10*time.Second)
	rate := float64(v.count(start, start.Add(length))) / length.Seconds()
	t.Logf("%s: %.1f requests a second", when, rate)
	eventually(t, "requests go on", func() bool { return v.count(start, time.Now()) >= 20 })
	if rate < pick(0.0, 190) || rate > pick(240+float64(callers), 210) {
		t.Errorf("%s: %.1f requests a second, want 200", when, rate)
	}
}

func TestProcessesShareARateLimitAndAPause(t *testing.T) {
	var throttle atomic.Bool
	throttled := make(chan time.Time, 1)
	v := startVendor(t, func(w http.ResponseWriter, _ *http.Request) {
		if throttle.Swap(false) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
			throttled <- time.Now()
		}
	})
	s := startRedis(t)
	f := job{Redis: s.addr, URL: v.url, Rate: 200, Callers: 2}.start(t, 8)
	v.awaitProcesses(t, 8)
	v.expectRate(t, "8 processes", 16)

	throttle.Store(true)
	at := <-throttled
	rdb := s.client()
	eventually(t, "the pause is in Redis", func() bool {
		paused, _ := rdb.HGet(t.Context(), "retrygen:v1:{shop}:rate:Get", "paused").Float64()
		return paused > 0
	})
	noticed := pick(time.Now(), at).Add(100 * time.Millisecond)
	before, during := v.count(at, noticed), v.count(noticed, at.Add(time.Second))
	t.Logf("Retry-After of 1s: %d requests in its first %v, and %d in the rest", before, noticed.Sub(at), during)
	if during > pick(16, 0) {
		t.Errorf("%d requests during the pause", during)
	}
	v.expectRate(t, "after the pause", 16)
	if r := f.finish(t); r.Failed > 0 {
		t.Errorf("%d calls failed", r.Failed)
	}
}

func TestProcessesKeepToTheirSharesWithoutRedis(t *testing.T) {
	s, v := startRedis(t), startVendor(t, healthy)
	f := job{Redis: s.addr, URL: v.url, Rate: 200, Callers: 2}.start(t, 8)
	v.awaitProcesses(t, 8)
	time.Sleep(pick(2*time.Second, 5*time.Second)) // the first to start had it all, which takes a while to forget

	s.kill()
	f.awaitLog(t, lostLine)
	v.expectRate(t, "Redis killed", 16+pick(200, 0))
	s.start()
	f.awaitLog(t, backLine)
	v.expectRate(t, "Redis restarted empty", 16)
	if r := f.finish(t); r.Failed > 0 {
		t.Errorf("%d calls failed", r.Failed)
	}
}

func TestProcessesThatLiveBrieflyShareABudget(t *testing.T) {
	run := func(redis string, clients, atOnce int) float64 {
		j, total := job{Redis: redis, URL: startVendor(t, dead).url, Calls: 5, NoBackoff: !*measure}, report{}
		for range clients / atOnce {
			total.add(j.start(t, atOnce).finish(t))
		}
		perCall := float64(total.Attempts) / float64(total.Calls)
		t.Logf("%d clients, %d at a time, shared %t: %.3f attempts a call", clients, atOnce, redis != "", perCall)
		return perCall
	}
	if got := run("", 10, 10); got != 3 {
		t.Errorf("%v attempts a call with nothing shared, want 3", got)
	}
	// The budget has 100 tokens, and gains one each second.
	start, clients := time.Now(), pick(40, 200)
	retries := math.Round((run(startRedis(t).addr, clients, 10) - 1) * float64(5*clients))
	if most := 100 + time.Since(start).Seconds(); retries < 100 || retries > pick(most, 200) {
		t.Errorf("%v retries, want 100 to %.0f", retries, most)
	}
	// So many starts starve a small machine's Redis, and each client retries until it has an answer.
	if *measure && run(startRedis(t).addr, 200, 50) >= 3 {
		t.Error("a slow Redis saved no attempt")
	}
}

func TestProcessesTellANewOneOfAnOpenBreaker(t *testing.T) {
	j := job{Redis: startRedis(t).addr, URL: startVendor(t, dead).url, Failures: 9, Calls: 5, NoBackoff: true}
	first := j.start(t, 1).finish(t)
	second := j.start(t, 1).finish(t)
	t.Logf("the first process made %d attempts, and the next %d", first.Attempts, second.Attempts)
	if first.Attempts != 9 || second.Attempts != 1 || second.Refused != 5 {
		t.Errorf("the first process: %+v; the next: %+v", first, second)
	}
}

func TestProcessesOutliveRedis(t *testing.T) {
	for _, c := range []struct {
		name          string
		fail, recover func(*server)
	}{
		{"killed and restarted empty", (*server).kill, (*server).start},
		{"stalled", (*server).stall, (*server).resume},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, v := startRedis(t), startVendor(t, flaky)
			// The limit is far off, so what a call spends outside its attempts is for Redis.
			f := job{Redis: s.addr, URL: v.url, Rate: 100_000, NoBackoff: true, Rest: 10 * time.Millisecond, Patience: time.Second}.
				start(t, pick(2, 8))
			v.awaitProcesses(t, len(f))
			phase := pick(200*time.Millisecond, 4*time.Second)
			time.Sleep(phase)

			c.fail(s)
			f.awaitLog(t, lostLine)
			lost := time.Now()
			time.Sleep(phase)
			eventually(t, "calls go on", func() bool { return v.count(lost, time.Now()) > 30 })
			c.recover(s)
			recovered := time.Now()
			f.awaitLog(t, backLine)
			rejoining := time.Since(recovered)
			time.Sleep(phase)

			r := f.finish(t)
			_, warnings := f.logged(lostLine)
			t.Logf("%d of %d calls failed; the longest wait was %v; %d warnings from %d processes; all rejoined in %v",
				r.Failed, r.Calls, r.Slowest.Round(100*time.Microsecond), warnings, len(f), rejoining.Round(time.Millisecond))
			if r.Failed > 0 || *measure && (warnings != len(f) || r.Slowest > 50*time.Millisecond) {
				t.Fail()
			}
		})
	}
}

func TestProcessesLoadRedisWithFailuresAndNotWithCalls(t *testing.T) {
	s, calls := startRedis(t), pick(200, 2000)
	r := job{Redis: s.addr, URL: startVendor(t, healthy).url, Calls: calls}.start(t, 4).finish(t)
	stats, err := s.client().Info(t.Context(), "stats").Result()
	check(t, err)
	t.Logf("healthy: %d round trips for %d calls", r.Trips, r.Calls)
	if r.Trips > 0 || !strings.Contains(stats, "total_connections_received:1\r") {
		t.Errorf("successes made %d round trips, or connected:\n%s", r.Trips, stats)
	}

	start := time.Now()
	r = job{Redis: s.addr, URL: startVendor(t, flaky).url, Calls: calls, NoBackoff: true}.start(t, 4).finish(t)
	failures := r.Attempts - r.Calls
	t.Logf("flaky: %d round trips for %d calls with %d failures", r.Trips, r.Calls, failures)
	if payments := 4 * int(time.Since(start)/time.Second); r.Failed > 0 || r.Trips > 3*failures+payments {
		t.Fail()
	}

	start = time.Now()
	r = job{Redis: s.addr, URL: startVendor(t, healthy).url, Calls: calls, Callers: 4, Rate: 100_000}.start(t, 4).finish(t)
	each := float64(r.Trips) / 4 / time.Since(start).Seconds()
	t.Logf("under a rate limit: %d round trips for %d calls, %.0f a second from each process", r.Trips, r.Calls, each)
	if r.Failed > 0 || *measure && r.Trips > r.Calls/2 { // a slow machine makes too few calls to batch
		t.Fail()
	}
}
