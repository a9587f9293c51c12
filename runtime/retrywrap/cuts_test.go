package retrywrap_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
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

// A soft is a stream that goes on after its errors. It notes how far it has been read.
type soft struct {
	ctx    context.Context
	errors map[int]error // by position
	read   *int
}

func (s soft) Recv() (int, error) {
	if *s.read == len(text) {
		return 0, io.EOF
	}
	*s.read++
	return *s.read, s.errors[*s.read]
}

// watch returns all that a caller who goes on after errors can see.
func watch(recv func() (int, error), source *soft) (seen []string) {
	for item, err := recv(); err != io.EOF; item, err = recv() {
		seen = append(seen, fmt.Sprint(item, errors.Is(err, errBoom), source.ctx.Err(), *source.read))
	}
	return append(seen, fmt.Sprint(source.ctx.Err()))
}

// Each pattern puts an error that the stream survives at some positions: one that nothing
// recognises, or a transient one after the first item, which is not retried without resume.
func TestEveryPatternOfSoftErrorsLooksAsItDoesBare(t *testing.T) {
	for pattern := range 1 << len(text) {
		errs := map[int]error{}
		for at := range len(text) {
			if pattern>>at&1 == 1 {
				errs[at+1] = []error{errBoom, errTransient}[at%2]
			}
		}
		open := func(ctx context.Context) *soft { return &soft{ctx, errs, new(int)} }
		source := open(t.Context())
		want := watch(source.Recv, source)

		receiver, _ := retrywrap.Open(t.Context(), quick(), retrywrap.NoResume,
			func(ctx context.Context, s *retrywrap.Stream) (*retrywrap.Receiver[*soft, int], error) {
				source = open(ctx)
				return retrywrap.HoldRecv(s, source, nil), nil
			})
		recv := func() (int, error) {
			if *source.read%4 == 3 { // as a caller may mix Recv and RecvMsg
				return receiver.Receive((*soft).Recv)
			}
			return receiver.Recv()
		}
		if got := watch(recv, source); !slices.Equal(got, want) {
			t.Fatalf("a receiver with the errors %b: got %q, want %q", pattern, got, want)
		}

		next, stop := iter.Pull2(retrywrap.OpenSeq(t.Context(), quick(), retrywrap.NoResume,
			func(ctx context.Context, s *retrywrap.Stream) (seq iter.Seq2[int, error]) {
				source = open(ctx)
				seq = func(yield func(int, error) bool) {
					for item, err := source.Recv(); err != io.EOF; item, err = source.Recv() {
						if !yield(item, err) {
							return
						}
					}
				}
				retrywrap.HoldSeq(s, &seq, nil)
				return seq
			}))
		got := watch(func() (int, error) {
			if item, err, ok := next(); ok {
				return item, err
			}
			return 0, io.EOF
		}, source)
		stop()
		if !slices.Equal(got, want) {
			t.Fatalf("an iterator with the errors %b: got %q, want %q", pattern, got, want)
		}
	}
}

func TestCallsFromAResumedSinkGetKeysOfTheirOwn(t *testing.T) {
	charge, keys := retry.New(retry.Policy{Name: "Charge", Safety: retry.KeyAuto}), map[string]bool{}
	err := retrywrap.Feed(retry.WithIdempotencyKey(t.Context(), "job"), quick(), retrywrap.ByCount, func(ctx context.Context, s *retrywrap.Stream) error {
		offset := 0
		for retrywrap.Advance(s, &offset); offset < 6; offset++ {
			_ = s.Deliver(func() error {
				return retry.Do(s.SinkContext(ctx), charge, func(ctx context.Context) error { keys[retry.IdempotencyKey(ctx)] = true; return nil })
			})
			if offset%2 == 0 {
				return errTransient
			}
		}
		return nil
	})
	if err != nil || len(keys) != 6 {
		t.Errorf("got %v, and %d keys for 6 items", err, len(keys))
	}
}
