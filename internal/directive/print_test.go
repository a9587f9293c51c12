package directive

import (
	"strings"
	"testing"
	"time"
)

func TestSettingsPrintAsDirectives(t *testing.T) {
	const backoff = "backoff exponential base=100ms cap=5s multiplier=2 jitter=full max-hint=30s"
	ratio := 0.07
	for _, c := range []struct {
		settings Settings
		retried  bool
		want     string
	}{
		{Settings{MaxAttempts: 5}, false, "breaker default"},
		{Settings{}, true, "max-attempts 3; " + backoff + "; breaker default; budget ratio=20% burst=100"},
		{
			Settings{
				MaxAttempts: Unlimited, MaxElapsed: time.Minute, Backoff: Backoff{Kind: "fixed"}, Hedge: time.Second,
				Breaker: &Breaker{Off: true}, Budget: &Budget{Off: true},
			},
			true,
			"max-attempts unlimited; max-elapsed 1m0s; backoff fixed 0s jitter=equal max-hint=30s; hedge 1s; " +
				"breaker off; budget off",
		},
		{
			Settings{Timeout: time.Second, Breaker: &Breaker{Percent: 100 * ratio}, Bulkhead: &Bulkhead{Slots: 2}},
			false,
			"timeout 1s; breaker rate=7% min=20 window=2s cooldown=1s probes=1; bulkhead 2 wait=0s",
		},
		{
			Settings{Breaker: &Breaker{Open: true}, RateLimit: &RateLimit{Count: 1e6, Per: time.Hour, Wait: -1}},
			false,
			"breaker open; rate-limit 1000000/h burst=1 wait=0s",
		},
	} {
		var got []string
		for _, s := range c.settings.List(c.retried) {
			if s.Value == "" {
				continue
			}
			got = append(got, s.String())
			if err := ParseLine(s.String())[0].Err; err != nil && s.Value != DefaultGuard {
				t.Errorf("%q does not parse: %v", s, err)
			}
		}
		if text := strings.Join(got, "; "); text != c.want {
			t.Errorf("got  %s\nwant %s", text, c.want)
		}
	}
}
