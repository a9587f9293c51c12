package setting

import (
	"cmp"
	"time"
)

// The defaults.
const (
	MaxAttempts = 3
	MaxHint     = 30 * time.Second

	BackoffBase       = 100 * time.Millisecond
	BackoffCap        = 5 * time.Second
	BackoffMultiplier = 2
	ThrottleBase      = time.Second // of the default backoff, after a throttle that names no wait

	BreakerRate     = 0.8
	BreakerMin      = 20
	BreakerWindow   = 2 * time.Second
	BreakerCooldown = time.Second
	BreakerProbes   = 1

	BudgetRatio = 0.2
	BudgetBurst = 100

	RateLimitBurst = 1
	MaxPartitions  = 10_000
)

// BackoffBounds fills in a missing base or cap so that it agrees with the other.
func BackoffBounds(base, limit time.Duration) (time.Duration, time.Duration) {
	limit = cmp.Or(limit, max(BackoffCap, base))
	return cmp.Or(base, min(BackoffBase, limit)), limit
}
