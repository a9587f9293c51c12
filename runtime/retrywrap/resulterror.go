package retrywrap

import (
	"context"
	"errors"

	"github.com/retrygen/retrygen/runtime/retry"
)

type failable interface{ Err() error }

// ErrOf returns a result that keeps its error inside, such as a go-redis command,
// and that error. A nil result has none.
func ErrOf[T failable](result T) (T, error) {
	if isNil(result) {
		return result, nil
	}
	return result, result.Err()
}

// SetErr undoes [ErrOf]: it returns result with the call's error inside. A result that
// has that error already is left alone. If the call made none, it gets a new one.
func SetErr[T any, P interface {
	*T
	failable
	SetErr(error)
}](result P, err error) P {
	if err == nil {
		return result
	}
	if result == nil {
		result = new(T)
	}
	if !errors.Is(result.Err(), err) {
		result.SetErr(err)
	}
	return result
}

// CallLast is [retry.Call] for a result that keeps its error inside and cannot be made
// anew, such as an *sql.Row. It returns what the last attempt did, even if that has been
// closed for a retry that never came. The method needs [retry.Policy.AlwaysAttempt].
func CallLast[T failable](
	ctx context.Context, m *retry.Method, fn func(context.Context) (T, error), args ...retry.Arg,
) (last T, err error) {
	_, err = retry.Call(ctx, m, func(ctx context.Context) (_ T, err error) {
		last, err = fn(ctx)
		return last, err
	}, args...)
	if err != nil && !isNil(last) && !errors.Is(last.Err(), err) {
		if settable, ok := any(last).(interface{ SetErr(error) }); ok {
			settable.SetErr(err)
		}
	}
	return last, err
}
