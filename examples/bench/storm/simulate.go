// Package storm runs the libraries against failing servers, on a virtual clock.
package storm

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/examples/bench/internal/report"
	"github.com/retrygen/retrygen/examples/bench/peers"
)

// A storm is a stream of calls, and what the server does to them.
type storm struct {
	rate    float64 // calls a second, arriving as a Poisson process
	length  time.Duration
	fault   fault
	timeout time.Duration // for each attempt

	clients int // wrappers that share the calls, if more than one
	batch   int // calls that arrive together, if more than one

	// With workers, the calls are a list of jobs, and each worker takes the next when it is free.
	workers int
	between time.Duration // its other work for each job

	unmarked bool

	// Callers' own deadlines: a share of them has hurry, and the rest patience. Zero is none.
	hurried         float64
	hurry, patience time.Duration

	// Sick calls go to a method of their own, or name a partition of their own.
	sickMethod, sickPartition bool
}

// A span is a stretch of time, counted from the start of a storm.
type span struct{ from, to time.Duration }

func seconds(from, to float64) span {
	return span{time.Duration(from * float64(time.Second)), time.Duration(to * float64(time.Second))}
}

func (s span) holds(at time.Duration) bool { return s.from <= at && at < s.to }

// A call is the record of one call. Only its own goroutine writes to it.
type call struct {
	began    time.Duration
	took     time.Duration
	deadline time.Duration // 0 if it has none
	sick     bool
	client   int
	attempts int
	ok       bool
	luck     rand.PCG // its own, so that every library meets the same faults
}

// A history is all that happened in a storm.
type history struct {
	calls []call
	load  map[int]int // attempts that reached the server in each second
}

// plan draws the storm's calls.
func (s storm) plan(seed uint64) (calls []call) {
	r, batch := rand.New(rand.NewPCG(seed, 0)), max(s.batch, 1)
	gap := func() time.Duration { return seconds(0, r.ExpFloat64()*float64(batch)/s.rate).to }
	for at := gap(); at < s.length; at += gap() {
		client := r.IntN(max(s.clients, 1))
		for range batch {
			c := call{began: at, deadline: s.patience, sick: r.Float64() < s.fault.sick, client: client, luck: *rand.NewPCG(r.Uint64(), r.Uint64())}
			if r.Float64() < s.hurried {
				c.deadline = s.hurry
			}
			calls = append(calls, c)
		}
	}
	return calls
}

// run plays the storm against a library. The seed fixes the arrivals and the
// faults; each library's jitter is its own.
func (s storm) run(t *testing.T, library peers.Library, seed uint64) history {
	h := history{calls: s.plan(seed), load: map[int]int{}}
	config := peers.Config{Timeout: s.timeout, Unmarked: s.unmarked}
	if s.sickPartition {
		config.Partition = func(id int) bool { return h.calls[id].sick }
	}
	synctest.Test(t, func(*testing.T) {
		start := time.Now()
		server := &server{history: h, fault: s.fault, start: start}
		clients := make([]peers.Service, max(s.clients, 1))
		for i := range clients {
			clients[i] = library.Wrap(server, config)
		}
		play := func(id, client int) {
			c := &h.calls[id]
			c.began = time.Since(start)
			c.ok = s.call(clients[client], id, c) == nil
			c.took = time.Since(start) - c.began
		}
		if s.workers > 0 {
			s.pool(len(h.calls), play)
		} else {
			crowd(h.calls, play)
		}
		time.Sleep(time.Minute) // go-resiliency's open breaker leaves a goroutine asleep
	})
	return h
}

// crowd starts each call at its time.
func crowd(calls []call, play func(id, client int)) {
	var running sync.WaitGroup
	start := time.Now()
	for id := range calls {
		time.Sleep(calls[id].began - time.Since(start))
		running.Go(func() { play(id, calls[id].client) })
	}
	running.Wait()
}

// pool has the workers make each call once.
func (s storm) pool(calls int, play func(id, client int)) {
	var running sync.WaitGroup
	var taken atomic.Int64
	for worker := range s.workers {
		running.Go(func() {
			for id := taken.Add(1); id <= int64(calls); id = taken.Add(1) {
				play(int(id-1), worker%max(s.clients, 1))
				time.Sleep(s.between)
			}
		})
	}
	running.Wait()
}

func (s storm) call(service peers.Service, id int, c *call) (err error) {
	ctx := context.Background()
	if c.deadline > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.deadline)
		defer cancel()
	}
	if c.sick && s.sickMethod {
		_, _, _, err = service.List(ctx, id)
	} else {
		_, err = service.Get(ctx, id)
	}
	return err
}

// A score sums up the calls begun in a span.
type score struct {
	success  float64 // percent of the calls that are not sick
	attempts float64 // for each call
}

func (h history) score(judged span) score {
	var calls, well, ok, attempts float64
	for _, c := range h.calls {
		if !judged.holds(c.began) {
			continue
		}
		calls++
		attempts += float64(c.attempts)
		if c.sick {
			continue
		}
		well++
		if c.ok {
			ok++
		}
	}
	return score{100 * ok / well, attempts / calls}
}

// median returns the median time of the calls begun in a span that succeeded, or 0.
func (h history) median(judged span) time.Duration {
	var times []time.Duration
	for _, c := range h.calls {
		if c.ok && judged.holds(c.began) {
			times = append(times, c.took)
		}
	}
	if times == nil {
		return 0
	}
	return report.Median(times)
}
