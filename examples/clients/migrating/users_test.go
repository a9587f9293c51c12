package migrating

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

// failing is a client whose every attempt fails.
type failing struct {
	err      error
	attempts int
}

func (f *failing) Get(context.Context, string) (string, error) { f.attempts++; return "", f.err }
func (f *failing) Invite(context.Context, string) error        { f.attempts++; return f.err }

// A call is one way to make a call, with its retries.
type call func(context.Context, Users) error

func function(get func(context.Context, Users, string) (string, error)) call {
	return func(ctx context.Context, u Users) error { _, err := get(ctx, u, "7"); return err }
}

func get(wrap func(Users) Users) call {
	return func(ctx context.Context, u Users) error { _, err := wrap(u).Get(ctx, "7"); return err }
}

func invite(wrap func(Users) Users) call {
	return func(ctx context.Context, u Users) error { return wrap(u).Invite(ctx, "a@example.com") }
}

func patient(u Users) Users   { return NewRetryingPatientUsers(u) }
func busy(u Users) Users      { return NewRetryingBusyUsers(u) }
func steady(u Users) Users    { return NewRetryingSteadyUsers(u) }
func sharded(u Users) Users   { return NewRetryingShardedUsers(u) }
func decorated(u Users) Users { return decorator{u} }

var errOdd = errors.New("something odd")

func TestAttemptsBeforeAndAfter(t *testing.T) {
	for name, c := range map[string]struct {
		before, after call
		err           error
		want          [2]int
	}{
		"backoff, permanent":       {function(getWithBackoff), get(patient), ErrNoUser, [2]int{1, 1}},
		"retry-go, named":          {function(getWithRetryGo), get(busy), ErrBusy, [2]int{5, 5}},
		"retry-go, unknown":        {function(getWithRetryGo), get(busy), errOdd, [2]int{1, 1}},
		"retry-go, built-in class": {function(getWithRetryGo), get(busy), io.ErrUnexpectedEOF, [2]int{1, 5}},
		"gowrap, unknown":          {get(withGowrap), get(steady), errOdd, [2]int{3, 3}},
		"gowrap, a bare EOF":       {get(withGowrap), get(steady), io.EOF, [2]int{3, 3}},
		"gowrap, a missing file":   {get(withGowrap), get(steady), os.ErrNotExist, [2]int{3, 3}},
		"gowrap, no rows":          {get(withGowrap), get(steady), sql.ErrNoRows, [2]int{3, 1}},
		"gowrap, unknown host":     {get(withGowrap), get(steady), &net.DNSError{IsNotFound: true}, [2]int{3, 1}},
		"gowrap, a write":          {invite(withGowrap), invite(steady), errOdd, [2]int{3, 1}},
		"decorator":                {get(decorated), get(sharded), &ShardError{}, [2]int{4, 4}},
	} {
		synctest.Test(t, func(t *testing.T) {
			for i, call := range []call{c.before, c.after} {
				client := &failing{err: c.err}
				if err := call(t.Context(), client); !errors.Is(err, c.err) || client.attempts != c.want[i] {
					t.Errorf("%s, %s: %d attempts, want %d; error %v", name, []string{"before", "after"}[i], client.attempts, c.want[i], err)
				}
			}
		})
	}
}

func TestBothKeepTryingForAQuarterOfAnHour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, call := range []call{function(getWithBackoff), get(patient)} {
			start := time.Now()
			err := call(t.Context(), &failing{err: errOdd})
			if took := time.Since(start); !errors.Is(err, errOdd) || took < 13*time.Minute || took > 15*time.Minute {
				t.Errorf("got %v after %v", err, took)
			}
		}
	})
}

func TestErrorsLastKeepsTypeSwitchesWorking(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if _, ok := get(sharded)(t.Context(), &failing{err: &ShardError{}}).(*ShardError); !ok {
			t.Error("with errors last, the error is not the client's")
		}
		if _, ok := get(busy)(t.Context(), &failing{err: ErrBusy}).(*retry.Error); !ok {
			t.Error("without it, the error is not the wrapper's")
		}
	})
}

func TestAnOutageOpensTheDefaultGuard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := &failing{err: ErrBusy}
		users, began := busy(client), time.Now()
		for range 100 {
			_, _ = users.Get(t.Context(), "7")
		}
		if took := time.Since(began); client.attempts > 100+int(took/time.Second) {
			t.Errorf("%d attempts in %v, though probes slow to one a second", client.attempts, took)
		}
	})
}
