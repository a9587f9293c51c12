// Batch runs one job four ways, against an HTTP server on loopback that restarts,
// throttles, and always fails on one record in a hundred.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v7"
)

const workers = 32

func main() {
	const row = "%-26v %10v %12v %6v\n"
	fmt.Printf(row, "", "good lost", "bad dropped", "time")
	for _, way := range []struct {
		name string
		wrap func(Store) Store
	}{
		{"no retries", func(s Store) Store { return s }},
		{"cenkalti, 3 tries", func(s Store) Store { return loop{s, backoff.WithMaxTries(3)} }},
		{"cenkalti, for up to 5s", func(s Store) Store { return loop{s, backoff.WithMaxElapsedTime(5 * time.Second)} }},
		{"retrygen, wait-out 1m", generated},
	} {
		r, err := measure(4000, way.wrap)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf(row, way.name, r.lost, r.dropped, r.took.Round(100*time.Millisecond))
	}
}

func generated(s Store) Store { return NewRetryingStore(s) }

// loop retries with cenkalti/backoff's default backoff.
type loop struct {
	next  Store
	limit backoff.RetryOption
}

func (l loop) Put(ctx context.Context, record int) error {
	_, err := backoff.Retry(ctx, func() (any, error) { return nil, l.next.Put(ctx, record) }, l.limit)
	return err
}

// job puts every record, and counts the good and the bad ones that failed.
func job(ctx context.Context, store Store, records int) (lost, dropped int64) {
	queue := make(chan int)
	var pool sync.WaitGroup
	for range workers {
		pool.Go(func() {
			for record := range queue {
				err := store.Put(ctx, record)
				if err != nil && bad(record) {
					atomic.AddInt64(&dropped, 1)
				} else if err != nil {
					atomic.AddInt64(&lost, 1)
				}
			}
		})
	}
	for record := range records {
		queue <- record
	}
	close(queue)
	pool.Wait()
	return lost, dropped
}

type result struct {
	lost, dropped int64
	took          time.Duration
}

// measure runs the job against a new server.
func measure(records int, wrap func(Store) Store) (result, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return result{}, err
	}
	ctx, stop := context.WithTimeout(context.Background(), 20*time.Second)
	served := make(chan error)
	go func() { served <- serveWithRestart(ctx, listener) }()

	transport := &http.Transport{MaxIdleConnsPerHost: workers}
	store := wrap(client{"http://" + listener.Addr().String(), &http.Client{Transport: transport}})
	began := time.Now()
	lost, dropped := job(ctx, store, records)
	took := time.Since(began)

	stop()
	return result{lost, dropped, took}, <-served
}
