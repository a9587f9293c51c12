package retryredis

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"reflect"
	"runtime"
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
	tried    time.Time        // see mayTry
	pause    time.Duration    // between probes
	prober   *time.Timer      // of the probe that is due or under way; nil while the link is up
	owed     map[*peer]func() // to run when the link is up again
}

type linkKey struct {
	rdb  redis.UniversalClient
	name string
}

// links maps a linkKey to a weak pointer, so that however many options a process makes,
// it finds out once that Redis is down.
var links sync.Map

func linkFor(rdb redis.UniversalClient, name string) *link {
	l := &link{rdb: rdb, name: name, prefix: "retrygen:v1:{" + url.QueryEscape(name) + "}:", maxWait: maxWait}
	if !reflect.ValueOf(rdb).Comparable() {
		return l
	}
	key, ours := linkKey{rdb, name}, weak.Make(l)
	for {
		stored, loaded := links.LoadOrStore(key, ours)
		if !loaded {
			runtime.AddCleanup(l, func(key linkKey) { links.CompareAndDelete(key, ours) }, key)
			return l
		}
		if existing := stored.(weak.Pointer[link]).Value(); existing != nil {
			return existing
		}
		links.CompareAndDelete(key, stored)
	}
}

func (l *link) up() bool { return !l.down.Load() }

// run makes a round trip, and reports whether it was answered in time. If not, the link goes
// down. answer, which may be nil, gets the reply even if that comes late.
func (p *peer) run(s script, keys []string, answer func(reply []int64), args ...any) bool {
	l, logger, start := p.link, cmp.Or(p.logger, slog.Default()), time.Now()
	err := within(l.limit(), func(ctx context.Context) error {
		reply, err := s.lua.Run(ctx, l.rdb, keys, args...).Int64Slice()
		if err != nil || len(reply) != s.replies {
			return cmp.Or(err, fmt.Errorf("a script answered with %d numbers, not %d", len(reply), s.replies))
		}
		if answer != nil {
			answer(reply)
		}
		l.heard(logger, time.Since(start))
		return nil
	})
	if err != nil {
		l.lose(logger, err)
	}
	return err == nil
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

// allowance returns how long a call with so much time left may wait for Redis.
func allowance(remaining time.Duration) time.Duration { return remaining / 4 }

// await runs f, and reports whether it ended before a call with so much time left had to go on.
func await(remaining time.Duration, f func()) bool {
	return within(allowance(remaining), func(context.Context) error {
		f()
		return nil
	}) == nil
}

// heard notes an answer that took so long.
func (l *link) heard(logger *slog.Logger, took time.Duration) {
	l.mu.Lock()
	if l.answered.IsZero() && l.prober != nil && l.prober.Stop() {
		l.prober.Reset(0) // the first trip may have been late only because it had to connect
	}
	back := l.warned && l.up()
	l.answered, l.lag, l.warned = time.Now(), took, l.warned && !back
	l.mu.Unlock()
	if back {
		logger.Info("redis is back; sharing guards again", "fleet", l.name)
	}
}
