package directive

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/retrygen/retrygen/internal/setting"
)

// Settings are the parts of a policy that can also be set while a program runs.
// A zero field has its default.
type Settings struct {
	MaxAttempts int // or Unlimited
	MaxElapsed  time.Duration
	WaitOut     time.Duration
	Backoff     Backoff
	Timeout     time.Duration
	Deadline    time.Duration
	Hedge       time.Duration

	Breaker   *Breaker // nil for the default guard
	Budget    *Budget
	Bulkhead  *Bulkhead
	RateLimit *RateLimit
}

// A Setting is a directive's name, and what follows the name.
type Setting struct{ Name, Value string }

func (s Setting) String() string {
	if s.Value == "" {
		return s.Name
	}
	return s.Name + " " + s.Value
}

// DefaultGuard is the Value of the breaker of a method that has no directive for one.
const DefaultGuard = "default"

// List returns all the settings, with their defaults filled in. The Value is "" for one
// that is not in force, as a backoff is not for a method that is not retried.
func (s Settings) List(retried bool) []Setting {
	var attempts, elapsed, backoff string
	if retried {
		attempts = strconv.Itoa(cmp.Or(s.MaxAttempts, setting.MaxAttempts))
		if s.MaxAttempts == Unlimited {
			attempts = "unlimited"
		}
		elapsed = limitText(s.MaxElapsed)
		backoff = s.Backoff.WithDefaults().text()
		s.Budget = cmp.Or(s.Budget, &Budget{})
	}
	return []Setting{
		{"max-attempts", attempts},
		{"max-elapsed", elapsed},
		{"wait-out", limitText(s.WaitOut)},
		{"backoff", backoff},
		{"timeout", limitText(s.Timeout)},
		{"deadline", limitText(s.Deadline)},
		{"hedge", limitText(s.Hedge)},
		{"breaker", s.Breaker.text()},
		{"budget", s.Budget.text()},
		{"bulkhead", s.Bulkhead.text()},
		{"rate-limit", s.RateLimit.text()},
	}
}

func limitText(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return d.String()
}

var defaultJitters = map[string]string{"fixed": "equal", "decorrelated": "none"}

// WithDefaults fills in what b leaves out.
func (b Backoff) WithDefaults() Backoff {
	b.Kind = cmp.Or(b.Kind, "exponential")
	b.Jitter = cmp.Or(b.Jitter, defaultJitters[b.Kind], "full")
	b.MaxHint = cmp.Or(b.MaxHint, setting.MaxHint)
	if b.Kind != "fixed" {
		b.Base, b.Cap = setting.BackoffBounds(b.Base, b.Cap)
	}
	b.Multiplier = cmp.Or(b.Multiplier, setting.BackoffMultiplier)
	return b
}

// Numbers are printed with %.12g, which drops the noise of a conversion from a ratio.

func (b Backoff) text() string {
	shape := fmt.Sprintf("base=%v cap=%v", b.Base, b.Cap)
	switch b.Kind {
	case "fixed":
		shape = b.Base.String()
	case "exponential":
		shape += fmt.Sprintf(" multiplier=%.12g", b.Multiplier)
	}
	return fmt.Sprintf("%s %s jitter=%s max-hint=%v", b.Kind, shape, b.Jitter, b.MaxHint)
}

func (b *Breaker) text() string {
	switch {
	case b == nil:
		return DefaultGuard
	case b.Off:
		return "off"
	case b.Open:
		return "open"
	}
	trip := fmt.Sprintf("failures=%d", b.Failures)
	if b.Failures == 0 {
		trip = fmt.Sprintf("rate=%.12g%% min=%d window=%v", cmp.Or(b.Percent, 100*setting.BreakerRate),
			cmp.Or(b.Min, setting.BreakerMin), cmp.Or(b.Window, setting.BreakerWindow))
	}
	return fmt.Sprintf("%s cooldown=%v probes=%d", trip,
		cmp.Or(b.Cooldown, setting.BreakerCooldown), cmp.Or(b.Probes, setting.BreakerProbes))
}

func (b *Budget) text() string {
	switch {
	case b == nil:
		return ""
	case b.Off:
		return "off"
	}
	return fmt.Sprintf("ratio=%.12g%% burst=%d",
		cmp.Or(b.Percent, 100*setting.BudgetRatio), cmp.Or(b.Burst, setting.BudgetBurst))
}

func (b *Bulkhead) text() string {
	if b == nil {
		return ""
	}
	return fmt.Sprintf("%d wait=%v", b.Slots, b.Wait)
}

var periodNames = map[time.Duration]string{time.Second: "s", time.Minute: "m", time.Hour: "h"}

func (r *RateLimit) text() string {
	if r == nil {
		return ""
	}
	per := cmp.Or(periodNames[r.Per], r.Per.String())
	text := fmt.Sprintf("%.12g/%s burst=%d", r.Count, per, cmp.Or(r.Burst, setting.RateLimitBurst))
	if r.Wait != 0 {
		text += fmt.Sprintf(" wait=%v", max(r.Wait, 0))
	}
	return text
}
