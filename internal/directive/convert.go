package directive

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrygen/retrygen/internal/suggest"
)

// maxCount bounds every number in a directive.
const maxCount = 1_000_000

// The converters return zero for a value that is not given. A number that does not parse is
// zero or huge, and so is out of range.

func (a *args) count(w Word) int {
	n, _ := strconv.Atoi(w.Text)
	if n < 1 || n > maxCount {
		a.reject(w, "bad number %q", fmt.Sprintf("write a whole number from 1 to %d", maxCount))
	}
	return n
}

func (a *args) duration(w Word) time.Duration {
	d := a.wait(w)
	if d == 0 {
		a.reject(w, "bad duration %q", "write one above zero, such as 500ms or 2s")
	}
	return d
}

// wait is a duration that may be zero.
func (a *args) wait(w Word) time.Duration {
	d, err := time.ParseDuration(strings.ToLower(w.Text))
	if err != nil || d < 0 {
		a.reject(w, "bad duration %q", "write a number and its unit, such as 500ms, 2s or 1m30s")
	}
	return d
}

func (a *args) percent(w Word, limit float64) float64 {
	text, ok := strings.CutSuffix(w.Text, "%")
	p, _ := strconv.ParseFloat(text, 64)
	if !ok || !(p >= 0.01 && p <= limit) {
		a.reject(w, "bad percentage %q", fmt.Sprintf("write one from 0.01%% to %v%%, with its %% sign", limit))
	}
	return p
}

func (a *args) factor(w Word) float64 {
	f, _ := strconv.ParseFloat(w.Text, 64)
	if !(f >= 1 && f <= maxCount) {
		a.reject(w, "bad multiplier %q", fmt.Sprintf("write a number from 1 to %d, such as 2 or 1.5", maxCount))
	}
	return f
}

func (a *args) choice(w Word, what string, choices ...string) string {
	text := strings.ToLower(w.Text)
	if !slices.Contains(choices, text) {
		a.reject(w, "unknown "+what+" %q", suggest.Or(text, choices, "write one of "+strings.Join(choices, ", ")))
	}
	return text
}

var periods = map[string]time.Duration{
	"s": time.Second, "sec": time.Second, "second": time.Second,
	"m": time.Minute, "min": time.Minute, "minute": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
}

func (a *args) rate(w Word) (count float64, per time.Duration) {
	number, unit, _ := strings.Cut(strings.ToLower(w.Text), "/")
	count, _ = strconv.ParseFloat(number, 64)
	per = periods[unit]
	if per == 0 || !(count >= 0.01 && count <= maxCount) {
		a.reject(w, "bad rate %q", fmt.Sprintf("write a number from 0.01 to %d and /s, /m or /h, such as 100/s",
			maxCount))
	}
	return count, per
}
