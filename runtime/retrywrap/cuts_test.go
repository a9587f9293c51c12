package retrywrap_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

// Each bit of a pattern says whether the stream is cut at that position, the end included.
func TestEveryPatternOfCutsDeliversExactlyOnce(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		for pattern := range 1 << (len(text) + 1) {
			s, m, last := new(server), newMethod(retry.WithTimeout(time.Minute)), 0
			for at := range len(text) + 1 {
				if pattern>>at&1 == 1 {
					s.plans, last = append(s.plans, cut(at-last)), at
				}
			}
			got, err := read(t.Context(), s, m.Method)
			expect(t, got, err, text, nil)
			if len(s.openings) != len(s.plans)+1 {
				t.Fatalf("%d openings for the cuts %b", len(s.openings), pattern)
			}
			s.expectReleased(t)
			m.expectEnd(t, nil)
		}
	})
}

// Under any mix of faults, the caller gets what a model of the rules predicts.
func TestRandomFaultsFollowTheModel(t *testing.T) {
	eachShape(t, func(t *testing.T, read shape) {
		for seed := range uint64(200) {
			random := rand.New(rand.NewPCG(seed, 0))
			s, attempts := new(server), 2+random.IntN(3)
			sent, failures, wantErr := 0, 0, error(nil)
			for wantErr == nil && random.IntN(10) > 0 {
				p := cut(random.IntN(3))
				switch random.IntN(12) {
				case 0, 1, 2:
					p = plan{refuse: errTransient}
				case 3:
					p.idle = time.Hour
				case 4:
					p.err, wantErr = errBoom, errBoom
				}
				s.plans = append(s.plans, p)
				progress := min(p.send, len(text)-sent)
				if sent += progress; progress > 0 || p.idle > 0 {
					failures = 0
				}
				if failures++; failures == attempts && wantErr == nil {
					wantErr = retry.ErrExhausted
				}
			}
			openings := len(s.plans)
			if wantErr == nil {
				sent, openings = len(text), openings+1
			}

			m := newMethod(retry.WithMaxAttempts(attempts), retry.WithBreaker(nil))
			got, err := read(t.Context(), s, m.Method)
			if len(s.openings) != openings {
				t.Errorf("seed %d: %d openings, want %d", seed, len(s.openings), openings)
			}
			expect(t, got, err, text[:sent], wantErr)
			s.expectReleased(t)
			m.expectEnd(t, wantErr)
		}
	})
}
