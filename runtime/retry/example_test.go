package retry_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
)

// A closure is retried through a Method, which is made once and kept.
func Example() {
	lookup := retry.New(retry.Policy{Name: "Lookup", Safety: retry.Idempotent, Timeout: time.Minute})

	name, err := retry.Call(context.Background(), lookup, func(ctx context.Context) (string, error) {
		if retry.Attempt(ctx) == 1 {
			return "", io.ErrUnexpectedEOF
		}
		return "Ada", nil
	})
	fmt.Println(name, err)
	// Output: Ada <nil>
}

// The same failures lead to more attempts as a method promises more.
func ExampleSafety() {
	for _, safety := range []retry.Safety{retry.Unmarked, retry.Atomic, retry.Idempotent} {
		save := retry.New(retry.Policy{Name: "Save", Safety: safety})
		fmt.Println(retry.Do(context.Background(), save, func(ctx context.Context) error {
			if retry.Attempt(ctx) == 1 {
				return retry.NotApplied(errors.New("deadlock"))
			}
			return io.ErrUnexpectedEOF
		}))
	}
	// Output:
	// Save: stopped after 1 attempt: not safe to repeat (not marked atomic or idempotent): deadlock
	// Save: stopped after 2 attempts: not safe to repeat (it may have taken effect): unexpected EOF
	// Save: stopped after 3 attempts: no attempts left: unexpected EOF
}

func ExampleError() {
	get := retry.New(retry.Policy{Name: "Get", Safety: retry.Idempotent})
	err := retry.Do(context.Background(), get, func(context.Context) error { return io.ErrUnexpectedEOF })

	if e := new(retry.Error); errors.As(err, &e) {
		fmt.Println(e.Method, e.Attempts, e.Reason)
	}
	fmt.Println(errors.Is(err, retry.ErrExhausted), errors.Is(err, io.ErrUnexpectedEOF))
	// Output:
	// Get 3 no attempts left
	// true true
}

func ExampleMaybeApplied() {
	transfer := retry.New(retry.Policy{Name: "Transfer", Safety: retry.Atomic})
	for _, failure := range []error{retry.NotApplied(errors.New("deadlock")), io.ErrUnexpectedEOF} {
		switch err := retry.Do(context.Background(), transfer, func(context.Context) error { return failure }); {
		case err == nil:
			fmt.Println("done")
		case retry.MaybeApplied(err):
			fmt.Println("check the balance before trying again")
		default:
			fmt.Println("nothing was transferred")
		}
	}
	// Output:
	// nothing was transferred
	// check the balance before trying again
}

// A permanent error comes back as the same value.
func ExamplePermanent() {
	get := retry.New(retry.Policy{Name: "Get", Safety: retry.Idempotent})
	err := retry.Do(context.Background(), get, func(context.Context) error { return retry.Permanent(sql.ErrNoRows) })
	fmt.Println(err == sql.ErrNoRows)
	// Output: true
}

// A hint that is longer than the call may wait ends it at once.
func ExampleAfter() {
	get := retry.New(retry.Policy{Name: "Get", Safety: retry.Idempotent})
	fmt.Println(retry.Do(context.Background(), get, func(context.Context) error {
		return retry.After(errors.New("quota used up"), time.Hour)
	}))
	// Output: Get: stopped after 1 attempt: out of time (the server asked for 1h0m0s, and max-hint is 30s): quota used up
}

func ExampleWithClassifier() {
	errLocked := errors.New("locked")
	classify := retry.WithClassifier(func(err error) retry.Class {
		if errors.Is(err, errLocked) {
			return retry.ClassNotApplied
		}
		return retry.ClassUnknown
	})
	save := retry.New(retry.Policy{Name: "Save", Safety: retry.Atomic}, classify)
	fmt.Println(retry.Do(context.Background(), save, func(context.Context) error { return errLocked }))
	// Output: Save: stopped after 3 attempts: no attempts left: locked
}

func ExampleExponential() {
	backoff := retry.Exponential{Base: time.Second, Cap: 5 * time.Second, Jitter: retry.NoJitter}
	fmt.Println(backoff.Delay(1, 0), backoff.Delay(2, 0), backoff.Delay(3, 0), backoff.Delay(4, 0))
	// Output: 1s 2s 4s 5s
}

// A generated constructor takes the same options as NewMethods.
func ExampleForMethod() {
	policies := map[string]retry.Policy{"Get": {Safety: retry.Idempotent}, "List": {Safety: retry.Idempotent}}
	options := []retry.Option{
		retry.WithBackoff(retry.Fixed{Wait: time.Millisecond}),
		retry.ForMethod("List", retry.WithMaxAttempts(5), retry.WithTimeout(time.Minute)),
	}
	methods := retry.NewMethods("Users", policies, options...)

	fail := func(context.Context) error { return io.ErrUnexpectedEOF }
	fmt.Println(retry.Do(context.Background(), methods["Get"], fail))
	fmt.Println(retry.Do(context.Background(), methods["List"], fail))
	// Output:
	// Users.Get: stopped after 3 attempts: no attempts left: unexpected EOF
	// Users.List: stopped after 5 attempts: no attempts left: unexpected EOF
}

func ExampleWithObserver() {
	observer := retry.WithObserver(func(_ context.Context, e retry.Event) { fmt.Println(e.Method, e.Kind, e.Attempt) })
	get := retry.New(retry.Policy{Name: "Get", Safety: retry.Idempotent, MaxAttempts: 2}, observer)
	_ = retry.Do(context.Background(), get, func(context.Context) error { return io.ErrUnexpectedEOF })
	// Output:
	// Get attempt 1
	// Get wait 1
	// Get retry 2
	// Get attempt 2
	// Get stop 2
}

func ExampleWithLogger() {
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey || a.Key == "wait" { // these vary
				return slog.Attr{}
			}
			return a
		},
	}))
	get := retry.New(retry.Policy{Name: "Get", Safety: retry.Idempotent, MaxAttempts: 2}, retry.WithLogger(logger))
	_ = retry.Do(context.Background(), get, func(context.Context) error { return io.ErrUnexpectedEOF })
	// Output:
	// level=INFO msg="attempt failed; retrying after a wait" method=Get attempt=1 error="unexpected EOF" class=transient
	// level=WARN msg="call failed; giving up" method=Get attempt=2 error="unexpected EOF" class=transient reason="no attempts left"
}

// A request that a person is waiting for gets one quick try.
func ExampleWithOptions() {
	get := retry.New(retry.Policy{Name: "Get", Safety: retry.Idempotent})

	ctx := retry.WithOptions(context.Background(), retry.WithMaxAttempts(1), retry.WithTimeout(time.Second))
	fmt.Println(retry.Do(ctx, get, func(context.Context) error { return io.ErrUnexpectedEOF }))
	// Output: Get: stopped after 1 attempt: no attempts left: unexpected EOF
}

func ExampleWithDecider() {
	impatient := retry.WithDecider(func(_ context.Context, e retry.Event) (wait time.Duration, again bool) {
		return e.Wait, e.Wait < 10*time.Second
	})

	get := retry.New(retry.Policy{Name: "Get", Safety: retry.Idempotent}, impatient)
	fmt.Println(retry.Do(context.Background(), get, func(context.Context) error {
		return retry.After(errors.New("busy"), 20*time.Second)
	}))
	// Output: Get: stopped after 1 attempt: no attempts left (the decider said so): busy
}

func ExampleWithErrorMap() {
	errUnavailable := errors.New("billing is unavailable")
	own := retry.WithErrorMap(func(e *retry.Error) error { return fmt.Errorf("%w: %w", errUnavailable, e) })

	get := retry.New(retry.Policy{Name: "Get"}, own)
	err := retry.Do(context.Background(), get, func(context.Context) error { return io.ErrUnexpectedEOF })
	fmt.Println(errors.Is(err, errUnavailable))
	// Output: true
}

// A job queue can requeue by the same judgement.
func ExampleClassOf() {
	err := retry.After(io.ErrUnexpectedEOF, time.Minute)

	if class := retry.ClassOf(err); class == retry.ClassTransient || class == retry.ClassNotApplied {
		wait, _ := retry.HintOf(err)
		fmt.Println("requeue in", wait)
	}
	// Output: requeue in 1m0s
}
