package retrywrap_test

import (
	"testing"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrycontrol"
)

func TestAnOpenStreamResumesUnderTheLatestSettings(t *testing.T) {
	for settings, want := range map[string]struct {
		text     string
		err      error
		openings int
	}{
		"":               {"ab", retry.ErrExhausted, 3},
		"max-attempts 1": {"ab", retry.ErrExhausted, 1},
		"breaker open":   {"ab", retry.ErrBreakerOpen, 1},
		"max-attempts 5": {text, nil, 5},
	} {
		eachShape(t, func(t *testing.T, read shape) {
			control, down := retrycontrol.New(), plan{refuse: errTransient}
			s := &server{plans: []plan{{send: 2, idle: time.Hour, err: errTransient}, down, down, down}}
			time.AfterFunc(time.Minute, func() {
				if err := control.Set(settings); err != nil {
					t.Error(err)
				}
			})
			got, err := read(t.Context(), s, newMethod(control.Option()).Method)
			if expect(t, got, err, want.text, want.err); len(s.openings) != want.openings {
				t.Errorf("%q: %d openings, want %d", settings, len(s.openings), want.openings)
			}
			s.expectReleased(t)
		})
	}
}
