package retryarg

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/retrygen/retrygen/internal/trait"
	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/inspect"
	"github.com/retrygen/retrygen/runtime/retry"
)

// later returns an Arg that a first success never asks.
func later(add func(arg.List) arg.List) retry.Arg { return retry.Arg(arg.New(arg.Later, add)) }

// vouch adds to err, which may be nil, the directive that lifts it.
func vouch(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; if a retry can use it as it is, write //retry:replayable %s", err, name)
}

// A check is a Replayer that attempts in flight can share, unless it fails or is exclusive.
type check struct {
	arg.Check
	exclusive bool
}

func (c check) Shared() bool { return !c.exclusive && c.Check() == nil }

// checked returns l with a check that stops the call for an error from f.
func checked(l arg.List, name string, exclusive bool, f func() error) arg.List {
	return l.Replay(name, check{func() error { return vouch(name, f()) }, exclusive})
}

// IdempotentIf makes a call of an idempotent method unmarked, unless idempotent is set.
func IdempotentIf(idempotent bool) retry.Arg {
	return later(func(l arg.List) arg.List {
		l.Unmarked = l.Unmarked || !idempotent
		return l
	})
}

var errUnwatched = errors.New("the failed attempt may have called it or read from it")

// Once allows only one attempt, because of the named argument.
func Once(name string) retry.Arg { return stopIf(name, errUnwatched) }

// stopIf allows only one attempt, unless err is nil.
func stopIf(name string, err error) retry.Arg {
	return later(func(l arg.List) arg.List { return checked(l, name, false, func() error { return err }) })
}

// Search looks behind the interfaces in value after a failure. It stops the call if one holds
// a reader, a writer, a transaction, a channel or a callback.
func Search[T any](name string, value T) retry.Arg {
	return later(func(l arg.List) arg.List { return searched(l, name, []T{value}, inspect.Declared) })
}

// Options is [Search] for a list of options. After a failure it applies the functions among them to
// blank settings, if those have room for a reader or a writer, and stops the call if one was set.
func Options[T any](name string, options []T) retry.Arg {
	return later(func(l arg.List) arg.List { return searched(l, name, options, inspect.Option) })
}

func searched(l arg.List, name string, value any, at inspect.Place) arg.List {
	return checked(l, name, false, func() error { return inspect.Search(value, at) })
}

// Hidden is [Search] for a struct that may have a reader, a writer or a transaction in an unexported
// field. It looks at once, since the attempt may clear the field or leave a buffer there.
func Hidden[T any](name string, value T) retry.Arg {
	return stopIf(name, inspect.Search(value, inspect.Foreign))
}

// Reset has reset called before each attempt and before a fallback, so that all find the named
// argument alike. It may be called twice in a row. An error from it stops the call with [retry.ErrUnsafe].
func Reset[F func() | func() error](name string, reset F) retry.Arg {
	return retry.Arg(arg.New(arg.First, func(l arg.List) arg.List {
		failing := func() error {
			if mayFail, ok := any(reset).(func() error); ok {
				return mayFail()
			}
			any(reset).(func())()
			return nil
		}
		if err := failing(); err != nil {
			l.Err = fmt.Errorf("%s cannot be sent: %w", name, err)
		}
		return l.Replay(name, arg.Check(failing))
	}))
}

// Moved passes on what a method like Read or Write has returned. If that has moved a byte, its
// error ends the call and comes back as it is.
func Moved(n int, err error) (int, error) {
	if n > 0 && err != nil {
		return n, retry.Permanent(err)
	}
	return n, err
}

// IsTransaction reports whether v, which is not nil, has Commit and Rollback.
func IsTransaction[T any](v T) bool { return trait.Of(reflect.TypeOf(v)).IsTransaction() }
