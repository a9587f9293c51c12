package retryarg

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/retrygen/retrygen/internal/trait"
	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/inspect"
	"github.com/retrygen/retrygen/runtime/retry"
)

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
	name      string
	exclusive bool
}

func (c check) Rewind(context.Context) error { return vouch(c.name, c.Check()) }
func (c check) Shared() bool                 { return !c.exclusive && c.Check() == nil }

func checked(name string, exclusive bool, f func() error) arg.Fact {
	return arg.Fact{Name: name, Replayer: check{f, name, exclusive}}
}

// IdempotentIf makes a call of an idempotent method unmarked, unless idempotent is set.
func IdempotentIf(idempotent bool) retry.Arg {
	return retry.Arg(arg.New(arg.Later, func() arg.Fact { return arg.Fact{Unmarked: !idempotent} }))
}

// Restore has *p put back as it is now, one level deep, before a retry or a fallback. It
// writes only if an attempt has changed it, so a value that is only read may be shared. The call is not hedged.
func Restore[T any](p *T) retry.Arg {
	if p == nil {
		return retry.Arg{}
	}
	was := *p
	return retry.Arg(arg.New(arg.Later, func() arg.Fact { return arg.Fact{Replayer: &restorer[T]{p: p, was: was}} }))
}

type restorer[T any] struct {
	arg.Check
	p   *T
	was T
}

func (r *restorer[T]) Rewind(context.Context) error {
	if !inspect.Same(reflect.ValueOf(r.p).Elem(), reflect.ValueOf(&r.was).Elem()) {
		*r.p = r.was
	}
	return nil
}

// Map stops the call if an attempt has changed the length of m, which cannot be put back.
func Map[M ~map[K]V, K comparable, V any](name string, m M) retry.Arg {
	length := len(m)
	return retry.Arg(arg.New(arg.Later, func() arg.Fact {
		return checked(name, false, func() error {
			if len(m) != length {
				return inspect.ErrMap
			}
			return nil
		})
	}))
}

var errUnwatched = errors.New("the failed attempt may have called it or read from it")

// Once allows only one attempt, because of the named argument.
func Once(name string) retry.Arg {
	return retry.Arg(arg.New(arg.Later, func() arg.Fact {
		return checked(name, true, func() error { return errUnwatched })
	}))
}

// Search looks behind the interfaces in value after a failure. It stops the call if one holds
// a reader, a writer, a transaction, a channel or a callback.
func Search[T any](name string, value T) retry.Arg {
	return retry.Arg(arg.New(arg.Later, func() arg.Fact { return searcher(name, []T{value}, inspect.Declared) }))
}

// Options is [Search] for a list of options. After a failure it applies the functions among them to
// blank settings, if those have room for a reader or a writer, and stops the call if one was set.
func Options[T any](name string, options []T) retry.Arg {
	return retry.Arg(arg.New(arg.Later, func() arg.Fact { return searcher(name, options, inspect.Option) }))
}

func searcher(name string, value any, at inspect.Place) arg.Fact {
	return checked(name, false, func() error { return inspect.Search(value, at) })
}

// Hidden is [Search] for a struct that may have a reader, a writer or a transaction in an unexported
// field. It looks at once, since the attempt may clear the field or leave a buffer there.
func Hidden[T any](name string, value T) retry.Arg {
	err := inspect.Search(value, inspect.Foreign)
	return retry.Arg(arg.New(arg.Later, func() arg.Fact { return checked(name, false, func() error { return err }) }))
}

// Inspect is [Restore], [Map] and [Search] for values whose types are known only at run time.
func Inspect[T any](name string, values ...T) retry.Arg {
	var suspects []any
	var snapshots []inspect.Snapshot
	for _, value := range values {
		t := reflect.TypeOf(value)
		if t == nil || t.Kind() != reflect.Pointer && t.Kind() != reflect.Map && inspect.IsPlain(t) {
			continue
		}
		suspects = append(suspects, value)
		if snapshot, mutable := inspect.Save(reflect.ValueOf(suspects[len(suspects)-1])); mutable {
			snapshots = append(snapshots, snapshot)
		}
	}
	if suspects == nil {
		return retry.Arg{}
	}
	return inspector(name, suspects, snapshots)
}

func inspector(name string, suspects []any, snapshots []inspect.Snapshot) retry.Arg {
	return retry.Arg(arg.New(arg.Later, func() arg.Fact {
		return checked(name, snapshots != nil, func() error {
			for _, s := range snapshots {
				if err := s.Restore(); err != nil {
					return err
				}
			}
			return inspect.Search(suspects, inspect.Dynamic)
		})
	}))
}

// Reset has reset called before each attempt and before a fallback, so that all find the named
// argument alike. An error from it stops the call with [retry.ErrUnsafe].
func Reset[F func() | func() error](name string, reset F) retry.Arg {
	return retry.Arg(arg.New(arg.First, func() arg.Fact {
		failing, ok := any(reset).(func() error)
		if !ok {
			failing = func() error {
				any(reset).(func())()
				return nil
			}
		}
		return arg.Fact{Name: name, Err: failing(), Replayer: &resetter{Check: failing}}
	}))
}

type resetter struct {
	arg.Check
	used bool
}

func (r *resetter) Start(ctx context.Context) context.Context {
	r.used = true
	return ctx
}

func (r *resetter) Rewind(context.Context) error {
	if !r.used {
		return nil
	}
	r.used = false
	return r.Check()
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
