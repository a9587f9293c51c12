package guard

import "testing"

func TestUnsentAttemptLeavesTheSavedTurnsOfASlowLimit(t *testing.T) {
	l := NewRateLimit(day, 10, 0)
	p, _ := l.Acquire(t.Context(), Request{})
	l.Release(p, Unsent)
	for i := range 11 {
		if _, err := l.Acquire(t.Context(), Request{}); (err == nil) != (i < 10) {
			t.Errorf("turn %d: %v", i+1, err)
		}
	}
}
