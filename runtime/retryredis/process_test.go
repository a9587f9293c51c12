package retryredis_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryhttp"
	"github.com/retrygen/retrygen/runtime/retryredis"
)

// With this variable set, the test binary is one process of a fleet.
const jobVariable = "RETRYREDIS_TEST_JOB"

func TestMain(m *testing.M) {
	redis.SetLogger(silent{})
	text := os.Getenv(jobVariable)
	if text == "" {
		slog.SetDefault(slog.New(slog.DiscardHandler))
		os.Exit(m.Run())
	}
	var j job
	if err := json.Unmarshal([]byte(text), &j); err != nil {
		panic(err)
	}
	if err := json.NewEncoder(os.Stdout).Encode(j.run()); err != nil {
		panic(err)
	}
}

// A job is what a process does: it calls URL through a wrapper.
type job struct {
	Redis, URL string        // with no Redis, nothing is shared
	Patience   time.Duration // for Redis; 0 for the real one
	Rate       float64       // a second; 0 for no limit
	Failures   int           // that open the breaker for a minute; 0 for the default guard
	NoBackoff  bool
	Callers    int
	Calls      int           // for each caller; 0 for until standard input is closed
	Rest       time.Duration // between a caller's calls
}

type report struct {
	Calls, Failed, Refused, Attempts, Trips int           // Refused by a breaker
	Slowest                                 time.Duration // the most that a call spent outside its attempts
}

func (r *report) add(other report) {
	r.Calls, r.Failed, r.Refused = r.Calls+other.Calls, r.Failed+other.Failed, r.Refused+other.Refused
	r.Attempts, r.Trips, r.Slowest = r.Attempts+other.Attempts, r.Trips+other.Trips, max(r.Slowest, other.Slowest)
}

func (j job) run() (total report) {
	policy, scripts := retry.Policy{Name: "Get", Safety: retry.Idempotent}, new(trips)
	options := []retry.Option{retry.WithLogger(slog.New(slog.NewTextHandler(os.Stderr, nil)))}
	if j.Redis != "" {
		rdb := redis.NewClient(&redis.Options{Addr: j.Redis})
		scripts = countTrips(rdb)
		option := retryredis.Share(rdb, "shop")
		if j.Patience > 0 {
			option = retryredis.SharePatiently(rdb, "shop", j.Patience)
		}
		options = append(options, option)
	}
	if j.Rate > 0 {
		policy.RateLimit = perSecond(j.Rate)
	}
	if j.Failures > 0 {
		policy.Breaker = opensAfter(j.Failures, time.Minute)
	}
	if j.NoBackoff {
		policy.Backoff = retry.Fixed{}
	}
	m := retry.New(policy, options...)

	stopped, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		if _, _ = io.Copy(io.Discard, os.Stdin); j.Calls == 0 {
			stop()
		}
	}()
	var callers sync.WaitGroup
	var mu sync.Mutex
	for range max(j.Callers, 1) {
		callers.Go(func() {
			for n := 0; stopped.Err() == nil && (n < j.Calls || j.Calls == 0); n++ {
				r := j.call(m, n)
				mu.Lock()
				total.add(r)
				mu.Unlock()
				time.Sleep(j.Rest)
			}
		})
	}
	callers.Wait()
	total.Trips = int(scripts.Load())
	return total
}

func (j job) call(m *retry.Method, n int) (r report) {
	start := time.Now()
	err := retry.Do(context.Background(), m, func(context.Context) error {
		defer func(began time.Time) { r.Slowest -= time.Since(began) }(time.Now())
		r.Attempts++
		resp, err := http.Get(fmt.Sprintf("%s?process=%d&call=%d&attempt=%d", j.URL, os.Getpid(), n, r.Attempts))
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		return retryhttp.CheckResponse(resp)
	})
	r.Calls, r.Slowest = 1, r.Slowest+time.Since(start)
	if err != nil {
		r.Failed++
	}
	if errors.Is(err, retry.ErrBreakerOpen) {
		r.Refused++
	}
	return r
}

type process struct {
	cmd   *exec.Cmd
	stdin io.Closer
	out   strings.Builder
	log   journal
}

type fleet []*process

// start starts n processes that do j.
func (j job) start(t *testing.T, n int) (f fleet) {
	j.Patience = pick(cmp.Or(j.Patience, patience), 0)
	text, err := json.Marshal(j)
	check(t, err)
	for range n {
		p := &process{cmd: exec.CommandContext(t.Context(), os.Args[0])}
		p.cmd.Env = append(os.Environ(), jobVariable+"="+string(text), "GORACE=atexit_sleep_ms=0")
		p.cmd.Stdout, p.cmd.Stderr, p.cmd.SysProcAttr = &p.out, &p.log, childAttributes
		p.stdin, err = p.cmd.StdinPipe()
		check(t, err)
		check(t, p.cmd.Start())
		f = append(f, p)
	}
	return f
}

// finish waits for the processes, after it has stopped those that would go on for ever.
func (f fleet) finish(t *testing.T) (total report) {
	for _, p := range f {
		check(t, p.stdin.Close())
	}
	for _, p := range f {
		if err := p.cmd.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, &p.log)
		}
		var r report
		check(t, json.Unmarshal([]byte(p.out.String()), &r))
		total.add(r)
	}
	return total
}

// logged returns how many processes have logged s, and how many times they have in all.
func (f fleet) logged(s string) (processes, times int) {
	for _, p := range f {
		n := p.log.count(s)
		processes, times = processes+min(n, 1), times+n
	}
	return processes, times
}

func (f fleet) awaitLog(t *testing.T, s string) {
	eventually(t, "every process logs "+s, func() bool {
		n, _ := f.logged(s)
		return n == len(f)
	})
}
