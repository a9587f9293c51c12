package templates

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
)

// Each function here writes one value of a policy, or "" for a value that is left out.

func number[T int | float64](n T) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%.12g", float64(n))
}

func (w *wrapper) attempts(n int) string {
	if n == directive.Unlimited {
		return w.retry("Unlimited")
	}
	return number(n)
}

// flag writes true, also in a package that hides it.
func (w *wrapper) flag(set bool) string {
	switch {
	case !set:
		return ""
	case w.Declared["true"]:
		return "1 > 0"
	}
	return "true"
}

// duration writes d in the largest unit that divides it.
func (w *wrapper) duration(d time.Duration) string {
	if d <= 0 {
		return number(int(d))
	}
	names := [...]string{"Hour", "Minute", "Second", "Millisecond", "Microsecond", "Nanosecond"}
	units := [...]time.Duration{time.Hour, time.Minute, time.Second, time.Millisecond, time.Microsecond, 1}
	i := 0
	for d%units[i] != 0 {
		i++
	}
	unit := w.text(from(timePackage, names[i]))
	if d == units[i] {
		return unit
	}
	return fmt.Sprintf("%d * %s", d/units[i], unit)
}

var jitters = map[string]string{"full": "FullJitter", "equal": "EqualJitter", "none": "NoJitter"}

func (w *wrapper) backoff(b directive.Backoff) string {
	if b.Kind == "" {
		return ""
	}
	base, jitter := "Base", ""
	if b.Kind == "fixed" {
		base = "Wait"
	}
	if b.Jitter != "" {
		jitter = w.retry(jitters[b.Jitter])
	}
	return w.retry(export(b.Kind)) + inline(fields(
		base, w.duration(b.Base), "Cap", w.duration(b.Cap), "Multiplier", number(b.Multiplier), "Jitter", jitter))
}

// newGuard writes the call that makes a guard from the fields of its configuration.
func (w *wrapper) newGuard(kind string, config ...string) string {
	return w.retry("New"+kind, w.retry(kind+"Config")+inline(fields(config...)))
}

func (w *wrapper) breaker(b *directive.Breaker) string {
	if b == nil || b.Off {
		return ""
	}
	return w.newGuard("Breaker", "Rate", number(b.Percent/100), "Min", number(b.Min), "Window", w.duration(b.Window),
		"Failures", number(b.Failures), "Cooldown", w.duration(b.Cooldown), "Probes", number(b.Probes))
}

func (w *wrapper) budget(b *directive.Budget) string {
	if b == nil || b.Off {
		return ""
	}
	return w.newGuard("Budget", "Ratio", number(b.Percent/100), "Burst", number(b.Burst))
}

func (w *wrapper) bulkhead(b *directive.Bulkhead) string {
	if b == nil {
		return ""
	}
	return w.retry("NewBulkhead", number(b.Slots), cmp.Or(w.duration(b.Wait), "0"))
}

func (w *wrapper) rateLimit(r *directive.RateLimit) string {
	if r == nil {
		return ""
	}
	return w.newGuard("RateLimit",
		"Count", number(r.Count), "Per", w.duration(r.Per), "Burst", number(r.Burst), "Wait", w.duration(r.Wait))
}

var classes = map[string]string{
	"permanent": "ClassPermanent", "transient": "ClassTransient", "not-applied": "ClassNotApplied",
}

func (c *constructor) rules(rules []model.Rule) string {
	if rules == nil {
		return ""
	}
	var list []string
	for _, r := range rules {
		match := c.text(r.Name)
		switch r.Kind {
		case model.Sentinel:
			match = c.retry("Is", match)
		case model.ErrorType:
			match = c.retry("As[" + match + "]")
		case model.ErrorPointer:
			match = c.retry("As[*" + match + "]")
		case model.OwnPredicate: // not a method value, which would panic in the constructor for a nil interface
			_, method, _ := strings.Cut(match, ".")
			match = c.nextParam + "." + method + "(err)"
			if c.Kind == model.InterfaceKind {
				match = c.nextParam + " != nil && " + match
			}
			match = "func(err error) bool { return " + match + " }"
		case model.Predicate:
		}
		list = append(list, inline(fields("Class", c.retry(classes[r.Class]), "Match", match)))
	}
	return "[]" + c.retry("Rule") + multiline(list)
}
