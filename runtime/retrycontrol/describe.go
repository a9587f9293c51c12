package retrycontrol

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/runtime/internal/guard"
	"github.com/retrygen/retrygen/runtime/retry"
)

// A Setting is one part of a method's policy.
type Setting struct {
	Text string `json:"text"`           // as a directive, with its defaults filled in
	Line int    `json:"line,omitempty"` // of the live settings; 0 if it is from source, an option or a default
}

var safeties = [...]string{
	retry.Unmarked: "unmarked", retry.Atomic: "atomic", retry.Idempotent: "idempotent",
	retry.KeyAuto: "idempotent key=auto", retry.KeyParam: "idempotent with a key",
}

// describePolicy returns what is in force in p, which the given lines have changed.
func describePolicy(p retry.Policy, lines []*line) (settings []Setting) {
	add := func(name, text string) {
		if l := nearest(lines, name); l != nil {
			settings = append(settings, Setting{cmp.Or(text, name+" off"), l.number})
		} else if text != "" {
			settings = append(settings, Setting{Text: text})
		}
	}
	limit := func(name string, d time.Duration) { add(name, when(d > 0, name+" "+d.String())) }

	if p.Safety != retry.Unmarked {
		add("max-attempts", "max-attempts "+cmp.Or(when(p.MaxAttempts == retry.Unlimited, "unlimited"), strconv.Itoa(p.MaxAttempts)))
		limit("max-elapsed", p.MaxElapsed)
		add("backoff", describeBackoff(&p))
	}
	limit("timeout", p.Timeout)
	limit("deadline", p.Deadline)
	limit("hedge", p.Hedge)

	switch b := p.Breaker.(type) {
	case nil:
		add("breaker", cmp.Or(when(p.NoBreaker, "breaker off"), "default guard"))
	case heldOpen:
		add("breaker", "breaker open")
	case *retry.CircuitBreaker:
		add("breaker", describeBreaker(b))
	default:
		add("breaker", fmt.Sprintf("breaker (a %T)", b))
	}
	switch {
	case p.NoBudget:
		add("budget", "budget off")
	case p.Budget != nil:
		add("budget", describeBudget(p.Budget))
	case p.Safety != retry.Unmarked:
		add("budget", describeBudget(retry.NewBudget(retry.BudgetConfig{})))
	}
	add("bulkhead", describeBulkhead(p.Bulkhead))
	add("rate-limit", describeRateLimit(p.RateLimit))
	return settings
}

func when(condition bool, text string) string {
	if !condition {
		return ""
	}
	return text
}

// decimal prints x with no exponent, and without the noise of its last bits.
func decimal(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 7, 64), 64)
	return strconv.FormatFloat(x, 'f', -1, 64)
}

func describeBackoff(p *retry.Policy) string {
	b := backoffOf(p)
	base, limit := setting.BackoffBounds(b.Base, b.Cap)
	text := fmt.Sprintf("backoff %s base=%v cap=%v", b.Kind, base, limit)
	switch b.Kind {
	case "":
		text = fmt.Sprintf("backoff (a %T)", p.Backoff)
	case "fixed":
		text = "backoff fixed " + b.Base.String()
	}
	return text + when(b.Multiplier != 0, " multiplier="+decimal(b.Multiplier)) + when(b.Jitter != "", " jitter="+b.Jitter) +
		when(b.MaxHint != setting.MaxHint, " max-hint="+b.MaxHint.String())
}

// describeGuard returns the settings of the guard that d makes, or "" if it makes none.
func describeGuard(d *directive.Directive) string {
	switch {
	case d.Off || d.Breaker.Open:
	case d.Name == breakers.name:
		return describeBreaker(breakers.build(d))
	case d.Name == budgets.name:
		return describeBudget(budgets.build(d))
	case d.Name == bulkheads.name:
		return describeBulkhead(bulkheads.build(d))
	case d.Name == rateLimits.name:
		return describeRateLimit(rateLimits.build(d))
	}
	return ""
}

func describeBreaker(b *retry.CircuitBreaker) string {
	c := (*guard.Circuit)(b).Config()
	opens := fmt.Sprintf("rate=%s%% min=%d window=%v", decimal(100*c.Rate), c.Min, c.Window)
	if c.Failures > 0 {
		opens = fmt.Sprintf("failures=%d", c.Failures)
	}
	return fmt.Sprintf("breaker %s cooldown=%v", opens, c.Cooldown) + when(c.Probes != setting.BreakerProbes, fmt.Sprintf(" probes=%d", c.Probes))
}

func describeBudget(b *retry.Budget) string {
	ratio, burst := (*guard.Budget)(b).Config()
	return fmt.Sprintf("budget ratio=%s%% burst=%d", decimal(100*ratio), burst)
}

func describeBulkhead(b *retry.Bulkhead) string {
	if b == nil {
		return ""
	}
	slots, wait := (*guard.Bulkhead)(b).Config()
	return fmt.Sprintf("bulkhead %d", slots) + when(wait > 0, " wait="+wait.String())
}

func describeRateLimit(l *retry.RateLimit) string {
	if l == nil {
		return ""
	}
	interval, burst, wait := (*guard.RateLimit)(l).Config()
	var rates []string // the shortest is the likeliest to have been written
	for i, per := range [...]time.Duration{time.Second, time.Minute, time.Hour} {
		rates = append(rates, rateOf(interval, per)+"/"+"smh"[i:i+1])
	}
	rate := slices.MinFunc(rates, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	return "rate-limit " + rate + when(burst != setting.RateLimitBurst, fmt.Sprintf(" burst=%d", burst)) + when(wait < math.MaxInt64, " wait="+wait.String())
}

// rateOf returns the roundest count in per that gives interval, which was cut to a nanosecond.
func rateOf(interval, per time.Duration) string {
	exact := float64(per) / float64(max(interval, 1))
	for digits := 1; digits < 7; digits++ {
		if count, _ := strconv.ParseFloat(strconv.FormatFloat(exact, 'g', digits, 64), 64); math.Abs(float64(per)/count-float64(interval)) <= 1 {
			return decimal(count)
		}
	}
	return decimal(exact)
}

// clip returns at most size bytes of text, and says if it has left some out.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}
