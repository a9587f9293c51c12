package storm

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/retrygen/retrygen/examples/bench/peers"
)

const usualLatency = 5 * time.Millisecond

// A fault is how a server misbehaves. The zero value is a healthy one.
type fault struct {
	share    float64 // of attempts that fail
	deadKeys bool    // odd keys always fail
	sick     float64 // share of calls whose attempts always meet symptom
	symptom  symptom
	cached   float64 // share of attempts that are answered at once, whatever else happens

	down      span          // every attempt meets downWith
	downEvery time.Duration // if that comes again
	downWith  symptom

	// From slowFrom on, an attempt's time is lognormal, not usualLatency.
	latency  time.Duration // the median
	sigma    float64
	slowFrom time.Duration

	// With a capacity, attempts wait in one queue, which stands still during the stall.
	// The server finishes them all, even those whose callers have left, unless it skips.
	capacity float64 // attempts a second
	stall    span
	slump    span // the capacity is 40% of itself
	skips    bool // those that it could not answer in time

	// Past a quota, attempts are throttled. It is a token bucket that holds quotaSpan's
	// worth, or else a count that starts again each quotaSpan.
	quota       float64 // attempts a second
	quotaSpan   time.Duration
	quotaResets bool
}

// A symptom is a way for an attempt to fail.
type symptom int

const (
	fails symptom = iota
	hangs
	throttled
)

// A server is a peers.Service whose keys are the numbers of calls.
type server struct {
	peers.Service // storms do not use Ping
	history
	fault
	start time.Time

	mu      sync.Mutex
	free    time.Duration // when the queue will be empty
	spent   float64       // of the quota
	counted time.Duration // when that was last brought up to date
}

func (s *server) List(ctx context.Context, id int) ([]peers.User, int, bool, error) {
	_, err := s.Get(ctx, id)
	return nil, 0, false, err
}

func (s *server) Get(ctx context.Context, id int) (peers.User, error) {
	c, now := &s.calls[id], time.Since(s.start)
	c.attempts++
	luck, took, err := rand.New(&c.luck), usualLatency, error(nil)
	if s.latency > 0 && now >= s.slowFrom {
		took = time.Duration(float64(s.latency) * math.Exp(s.sigma*luck.NormFloat64()))
	}
	if luck.Float64() < s.share || s.deadKeys && id%2 == 1 {
		err = peers.ErrUnavailable
	}
	symptom, ill := s.symptom, c.sick
	if s.isDown(now) {
		symptom, ill = s.downWith, true
	}

	hit := s.cached > 0 && luck.Float64() < s.cached
	queued, admitted := s.enqueue(ctx, now, took, hit)
	switch {
	case hit:
		took, err = time.Millisecond, nil
	case !admitted, ill && symptom == throttled:
		took, err = usualLatency, peers.ErrThrottled
	case ill && symptom == hangs:
		took, err = time.Minute, peers.ErrUnavailable
	case ill:
		err = peers.ErrUnavailable
	}
	select {
	case <-time.After(queued + took):
		return peers.User{ID: id}, err
	case <-ctx.Done():
		return peers.User{}, ctx.Err()
	}
}

func (f *fault) isDown(now time.Duration) bool {
	if f.downEvery > 0 {
		now %= f.downEvery
	}
	return f.down.holds(now)
}

// enqueue counts an attempt, and returns how long it spends in the queue if it is
// within the quota.
func (s *server) enqueue(ctx context.Context, now, work time.Duration, hit bool) (queued time.Duration, admitted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.load[int(now/time.Second)]++
	if hit {
		return 0, true
	}
	if s.quota > 0 && !s.spend(now) {
		return 0, false
	}
	if s.capacity == 0 {
		return 0, true
	}
	done, capacity := max(s.free, now), s.capacity
	if s.stall.holds(done) {
		done = s.stall.to
	}
	if s.slump.holds(done) {
		capacity *= 0.4
	}
	done += time.Duration(float64(time.Second) / capacity)
	if deadline, ok := ctx.Deadline(); !s.skips || !ok || s.start.Add(done+work).Before(deadline) {
		s.free = done
	}
	return done - now, true
}

func (s *server) spend(now time.Duration) bool {
	if !s.quotaResets {
		s.spent = max(s.spent-s.quota*(now-s.counted).Seconds(), 0)
	} else if now/s.quotaSpan != s.counted/s.quotaSpan {
		s.spent = 0
	}
	if s.counted = now; s.spent+1 > max(s.quota*s.quotaSpan.Seconds(), 1) {
		return false
	}
	s.spent++
	return true
}
