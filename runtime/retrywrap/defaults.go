package retrywrap

import (
	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/runtime/retry"
)

// DefaultSettings are the values that the zero fields of a [retry.Policy] and of
// its guards stand for.
type DefaultSettings struct {
	Policy    retry.Policy      // MaxAttempts, MaxHint and MaxPartitions
	Backoff   retry.Exponential // Linear and Decorrelated have the same Base and Cap
	Breaker   retry.BreakerConfig
	Budget    retry.BudgetConfig
	RateLimit retry.RateLimitConfig // Burst
}

// Defaults returns the runtime's defaults, for tools that explain a policy.
func Defaults() DefaultSettings {
	return DefaultSettings{
		Policy:  retry.Policy{MaxAttempts: setting.MaxAttempts, MaxHint: setting.MaxHint, MaxPartitions: setting.MaxPartitions},
		Backoff: retry.Exponential{Base: setting.BackoffBase, Cap: setting.BackoffCap, Multiplier: setting.BackoffMultiplier},
		Breaker: retry.BreakerConfig{
			Rate: setting.BreakerRate, Min: setting.BreakerMin, Window: setting.BreakerWindow,
			Cooldown: setting.BreakerCooldown, Probes: setting.BreakerProbes,
		},
		Budget:    retry.BudgetConfig{Ratio: setting.BudgetRatio, Burst: setting.BudgetBurst},
		RateLimit: retry.RateLimitConfig{Burst: setting.RateLimitBurst},
	}
}
