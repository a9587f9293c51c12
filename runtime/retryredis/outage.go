package retryredis

import (
	"context"
	"errors"
	"log/slog"
	"time"
	"weak"

	"github.com/redis/go-redis/v9"
)

const (
	// A lost link is probed this often. The pause doubles if it is lost again within
	// steadyAfter, so that a Redis which comes and goes delays few calls.
	minProbePause = 250 * time.Millisecond
	maxProbePause = 4 * time.Second
	steadyAfter   = 10 * time.Second

	// maxOwed bounds the news that is kept for Redis while it is away.
	maxOwed = 10_000
)

// lose puts the link down.
func (l *link) lose(logger *slog.Logger, err error) {
	l.mu.Lock()
	if !l.down.Swap(true) {
		if time.Since(l.rejoined) > steadyAfter {
			l.pause = 0
		}
		l.pause = min(max(2*l.pause, minProbePause), maxProbePause)
		l.probeLater()
	}
	first := !l.warned
	l.warned = true
	l.mu.Unlock()
	if first {
		logger.Warn("redis is unavailable; using local guards", "fleet", l.name, "error", err)
	}
}

// mayTry reports whether a round trip for which nobody waits may go while the link is down.
func (l *link) mayTry() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.tried) < minProbePause {
		return false
	}
	l.tried = time.Now()
	return true
}

// owe has pay run when the link is up again, in place of whatever p owed before.
func (l *link) owe(p *peer, pay func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.up():
		go pay()
	case l.owed == nil:
		l.owed = map[*peer]func(){p: pay}
	case len(l.owed) < maxOwed:
		l.owed[p] = pay
	}
}

// probeLater probes l until it is up, its client is closed, or no wrapper has it. It needs mu.
func (l *link) probeLater() {
	ref := weak.Make(l)
	l.prober = time.AfterFunc(l.pause, func() {
		l := ref.Value()
		if l == nil {
			return
		}
		// The probe writes, since a replica or a server that is out of memory still reads. It waits
		// for a late answer, so that probes do not pile up, but gives up on a dead connection.
		rdb, key, start := l.rdb, l.prefix+"probe", time.Now()
		err := within(abandonAfter, func(ctx context.Context) error { return rdb.Set(ctx, key, 1, time.Second).Err() })
		if l = ref.Value(); l == nil || errors.Is(err, redis.ErrClosed) {
			return
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		if err != nil || time.Since(start) > l.maxWait/2 {
			l.probeLater()
			return
		}
		l.down.Store(false)
		go func(owed map[*peer]func()) {
			for _, pay := range owed {
				pay()
			}
		}(l.owed)
		l.rejoined, l.lag, l.owed, l.prober = time.Now(), 0, nil, nil
	})
}
