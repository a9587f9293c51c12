package retryredis

import (
	"runtime"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/retrygen/retrygen/runtime/retry"
)

// SharePatiently is Share with a longer wait for Redis, so that a busy machine does not
// pass for an outage.
func SharePatiently(rdb redis.UniversalClient, name string, wait time.Duration) retry.Option {
	l := linkFor(rdb, name)
	defer runtime.KeepAlive(l)
	if l.maxWait != wait {
		l.maxWait = wait
	}
	return Share(rdb, name)
}

// Remembers reports whether anything is kept for a client and a name.
func Remembers(rdb redis.UniversalClient, name string) bool {
	sharing.Lock()
	defer sharing.Unlock()
	_, ok := links[linkKey{rdb, name}]
	return ok
}
