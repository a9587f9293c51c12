package retryredis

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/redis/go-redis/v9"
)

const (
	// maxWait is how long a round trip may take. The rest of the promised 50 ms is for
	// timers that fire late.
	maxWait = 40 * time.Millisecond
	// abandonAfter ends the context of a round trip for which nobody waits any more.
	abandonAfter = 2 * time.Second

	// A lost link is probed this often. The pause doubles if it is lost again within
	// steadyAfter, so that a Redis which comes and goes delays few calls.
	minProbePause = 250 * time.Millisecond
	maxProbePause = 4 * time.Second
	steadyAfter   = 10 * time.Second
)

// A link is a process's way to the keys of one name. They lie on one server, so the
// link is up or down for all of them.
//
// A round trip that fails or takes too long puts the link down. Guards then wait for nothing,
// until a probe in the background is answered promptly.
type link struct {
	rdb     redis.UniversalClient
	name    string
	prefix  string // of every key
	maxWait time.Duration
	down    atomic.Bool

	mu       sync.Mutex
	answered time.Time     // when Redis last did; zero if it never has
	lag      time.Duration // how long that took
	warned   bool          // the loss is logged, and the return is not
	rejoined time.Time
	pause    time.Duration // between probes
	prober   *time.Timer   // of the latest probe
}

// limit returns how long the next round trip may take. A call may make several, so one
// that was slow shortens the next.
func (l *link) limit() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.answered) > time.Second {
		return l.maxWait
	}
	return max(l.maxWait-l.lag, l.maxWait/4)
}

// heard notes an answer that took so long.
func (l *link) heard(logger *slog.Logger, took time.Duration) {
	l.mu.Lock()
	down := l.down.Load()
	if down && l.answered.IsZero() { // the first trip may have been late only because it had to connect
		l.prober.Reset(0)
	}
	back := l.warned && !down
	l.answered, l.lag, l.warned = time.Now(), took, down
	l.mu.Unlock()
	if back {
		logger.Info("redis is back; sharing guards again", "fleet", l.name)
	}
}

// lose puts the link down.
func (l *link) lose(logger *slog.Logger, err error) {
	l.mu.Lock()
	if !l.down.Load() {
		if time.Since(l.rejoined) > steadyAfter {
			l.pause = 0
		}
		l.pause = min(max(2*l.pause, minProbePause), maxProbePause)
		ref := weak.Make(l) // so that probing ends when no wrapper has the link
		l.prober = time.AfterFunc(l.pause, func() {
			if l := ref.Value(); l != nil {
				l.probe()
			}
		})
	}
	l.down.Store(true)
	first := !l.warned
	l.warned = true
	l.mu.Unlock()
	if first {
		logger.Warn("redis is unavailable; using local guards", "fleet", l.name, "error", err)
	}
}

// probe puts the link up, or sets the time of the next probe unless the client is closed.
//
// It writes, since a replica or a server that is out of memory still reads. It waits for a
// late answer, so that probes do not pile up, but gives up on a dead connection.
func (l *link) probe() {
	rdb, key, start := l.rdb, l.prefix+"probe", time.Now()
	err := within(abandonAfter, func(ctx context.Context) error { return rdb.Set(ctx, key, 1, time.Second).Err() })
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case err == nil && time.Since(start) <= l.maxWait/2:
		l.down.Store(false)
		l.rejoined, l.lag = time.Now(), 0
	case !errors.Is(err, redis.ErrClosed):
		l.prober.Reset(l.pause)
	}
}

// within runs f in a goroutine of its own, since a client need not obey a context, and waits
// for at most limit.
func within(limit time.Duration, f func(context.Context) error) error {
	result := make(chan error, 1)
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), abandonAfter)
		defer cancel()
		result <- f(ctx)
	}()
	select {
	case err := <-result:
		return err
	case <-time.After(limit):
		return fmt.Errorf("no answer within %v", limit.Round(time.Millisecond))
	}
}

// allowance returns how long a call with so much time left may wait for Redis.
func allowance(remaining time.Duration) time.Duration { return remaining / 4 }

// await runs f, and waits for it for as long as a call with so much time left may.
func await(remaining time.Duration, f func()) {
	_ = within(allowance(remaining), func(context.Context) error {
		f()
		return nil
	})
}

// announce tells the fleet of something that lasts a while, on behalf of a call with so much
// time remaining. Until send reports success, it is tried again each second with what is left.
func announce(remaining, lasts time.Duration, send func(left time.Duration) bool) {
	await(remaining, func() {
		sent := send(lasts)
		if !sent && lasts > time.Second {
			time.AfterFunc(time.Second, func() { announce(0, lasts-time.Second, send) })
		}
	})
}
