package retry

import (
	"cmp"
	"time"

	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/runtime/internal/classify"
	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// RateLimitConfig configures a [RateLimit].
type RateLimitConfig struct {
	Count float64       // attempts in each Per
	Per   time.Duration // default 1s
	Burst int           // attempts that may start at once after a lull; default 1

	// Wait is the longest that an attempt waits for its turn. Zero is as long as the
	// call's deadline allows, and a negative value is not at all.
	Wait time.Duration
}

// A RateLimit spaces attempts out, first come first served. Make one with
// [NewRateLimit]. It is safe for concurrent use.
//
// A wait that cannot fit ends the call at once with [ErrRateLimited]. A server's hint
// pauses the limit for all its callers, and no turns are saved up meanwhile.
type RateLimit struct {
	config RateLimitConfig
	guard  *guard.RateLimit
}

// NewRateLimit returns a rate limit. It panics on a bad value.
func NewRateLimit(c RateLimitConfig) *RateLimit {
	require(c.Count > 0, "a rate limit needs a positive Count")
	require(c.Per >= 0 && c.Burst >= 0, "a rate limit's Per and Burst must not be negative")
	c.Per = cmp.Or(c.Per, time.Second)
	c.Burst = cmp.Or(c.Burst, setting.RateLimitBurst)
	interval := classify.Scale(1/c.Count, c.Per)
	return &RateLimit{c, guard.NewRateLimit(interval, c.Burst, max(cmp.Or(c.Wait, forever), 0))}
}

// Config returns what l was made with, and the defaults.
func (l *RateLimit) Config() RateLimitConfig { return l.config }
