package retry_test

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryarg"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

func TestCommonCallsAllocateNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // so that the open breaker stays open
		type user struct {
			id   int
			name string
		}
		ctx := t.Context()
		logger := retry.WithLogger(slog.New(slog.NewTextHandler(io.Discard, nil)))
		open := retry.WithBreaker(tripped(1))
		plain, logged := idempotent(), idempotent(logger)
		refusing, loggedRefusing := idempotent(open), idempotent(open, logger)
		bulkhead := oneSlot(0)
		wrapped := fmt.Errorf("user 7: %w", sql.ErrNoRows)
		do := func(m *retry.Method, err error, args ...retry.Arg) error {
			return retry.Do(ctx, m, func(context.Context) error { return err }, args...)
		}
		ok := &parsed{response(200, nil)}

		for name, works := range map[string]func() bool{
			"Do":              func() bool { return do(plain, nil) == nil },
			"with a logger":   func() bool { return do(logged, nil) == nil },
			"with a bulkhead": func() bool { return do(bulkhead, nil) == nil },
			"Call": func() bool {
				want := user{retry.Attempt(ctx), "ada"}
				got, _ := retry.Call(ctx, plain, func(context.Context) (user, error) { return want, nil })
				return got == want
			},
			"Judge": func() bool {
				got, _ := retry.Call(ctx, plain, func(context.Context) (*parsed, error) { return retrywrap.Judge(ok, nil) })
				return got == ok
			},
			"permanent error":         func() bool { return do(plain, sql.ErrNoRows) == sql.ErrNoRows },
			"wrapped permanent error": func() bool { return do(plain, wrapped) == wrapped },
			"marked permanent error":  func() bool { return do(plain, errPermanent) == errBoom },
			"logged permanent error":  func() bool { return do(logged, sql.ErrNoRows) == sql.ErrNoRows },
			"refusal":                 func() bool { return do(refusing, nil) != nil },
			"logged refusal":          func() bool { return do(loggedRefusing, nil) != nil },
		} {
			equal(t, name+" works", works(), true)
			equal(t, name+" allocations", testing.AllocsPerRun(100, func() { works() }), 0)
		}
	})
}

func TestArgumentsCostASuccessNoAllocation(t *testing.T) {
	m, rows, name := method(retry.Atomic), new([]int), strings.Repeat("a", 2)
	equal(t, "allocations", testing.AllocsPerRun(100, func() {
		_ = retry.Do(context.Background(), m, func(context.Context) error { return nil }, retry.Operands(name, len(name)+1000), retryarg.Restore(rows))
	}), 0)
}
