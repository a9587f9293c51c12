package retrycontrol

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/retrygen/retrygen/internal/directive"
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
	s := directive.Settings{
		MaxAttempts: max(p.MaxAttempts, directive.Unlimited), MaxElapsed: p.MaxElapsed, Backoff: backoffOf(&p),
		Timeout: p.Timeout, Deadline: p.Deadline, Hedge: p.Hedge, WaitOut: p.WaitOut,
	}
	_, held := p.Breaker.(heldOpen)
	if held || p.NoBreaker {
		s.Breaker = &directive.Breaker{Open: held, Off: p.NoBreaker}
	}
	if p.NoBudget {
		s.Budget = &directive.Budget{Off: true}
	}
	for _, name := range [...]string{"breaker", "budget", "bulkhead", "rate-limit"} {
		addGuard(&s, guardOf(p, name))
	}
	for _, setting := range s.List(p.Safety != retry.Unmarked) {
		switch {
		case setting.Name == "backoff" && setting.Value != "" && s.Backoff.Kind == "":
			setting.Value = fmt.Sprintf("(a %T) max-hint=%v", p.Backoff, p.MaxHint)
		case setting.Value != directive.DefaultGuard:
		case p.Breaker != nil:
			setting.Value = fmt.Sprintf("(a %T)", p.Breaker)
		default:
			setting = directive.Setting{Name: "default", Value: "guard"}
		}
		if l := nearest(lines, setting.Name); l != nil {
			settings = append(settings, Setting{setting.Name + " " + cmp.Or(setting.Value, "off"), l.number})
		} else if setting.Value != "" {
			settings = append(settings, Setting{Text: setting.String()})
		}
	}
	return settings
}

// describeGuard returns a text that is the same for guards with the same settings.
func describeGuard(guard any) string {
	var s directive.Settings
	addGuard(&s, guard)
	if l := s.RateLimit; l != nil { // 1/m is 60/h
		l.Count, l.Per = l.Count/l.Per.Hours(), time.Hour
	}
	return fmt.Sprint(s.List(false))
}

func when(condition bool, text string) string {
	if !condition {
		return ""
	}
	return text
}

// clip returns at most size bytes of text, and says if it has left some out.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}
