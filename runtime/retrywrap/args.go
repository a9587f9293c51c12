package retrywrap

import (
	"fmt"
	"log/slog"
	"reflect"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/partition"
	"github.com/retrygen/retrygen/runtime/internal/redact"
	"github.com/retrygen/retrygen/runtime/retry"
)

// Key gives a [retry.KeyParam] method its key: a string, an integer, bytes, a
// [fmt.Stringer], or a pointer to one of them. A zero or empty value is not set.
func Key[T any](value T) retry.Arg {
	text := keyText(value)
	if text == "" {
		return retry.Arg{}
	}
	return retry.Arg(arg.NewText(arg.Key, text, nil))
}

// keyText returns the key that a parameter stands for, or "" if it is not set.
func keyText[T any](value T) string {
	v := reflect.ValueOf(value)
	target := reflect.Indirect(v)
	if !target.IsValid() || target.IsZero() || target.Kind() == reflect.Slice && target.Len() == 0 {
		return ""
	}
	switch kind := target.Kind(); {
	case kind == reflect.String: // a String method might redact it
		return target.String()
	case target.CanInt():
		return fmt.Sprint(target.Int())
	case target.CanUint():
		return fmt.Sprint(target.Uint())
	case v.Type().Implements(reflect.TypeFor[fmt.Stringer]()):
		return fmt.Sprint(v)
	case (kind == reflect.Slice || kind == reflect.Array) && target.Type().Elem().Kind() == reflect.Uint8:
		return fmt.Sprintf("%x", target)
	}
	return ""
}

// Partition sends the call through guards of its own for value, such as a host, a
// tenant or a shard, so that one which is down does not hold up the others. value is
// what [Key] takes, or a bool. See [retry.Policy.MaxPartitions].
func Partition[T any](value T) retry.Arg {
	if text, ok := any(value).(string); ok {
		return retry.Arg(arg.NewText(arg.Partition, text, partition.Text{}))
	}
	return retry.Arg(arg.New(arg.Partition, "", partition.Of(value)))
}

// Log adds a value to the call's log records and events.
func Log[T any](name string, value T) retry.Arg {
	return retry.Arg(arg.New(arg.Logged, name, logged[T]{value}))
}

type logged[T any] struct{ value T }

func (l logged[T]) LogValue() slog.Value {
	value := slog.AnyValue(partition.Shown(l.value)).Resolve()
	if value.Kind() == slog.KindAny || value.Kind() == slog.KindString {
		return slog.StringValue(redact.Text(value.String()))
	}
	return value
}

// Borrowed says that attempts use memory of the caller's, such as a slice or a
// request. [retry.Hedge] then waits for the attempts that it has cancelled.
func Borrowed() retry.Arg { return retry.Arg(arg.New(arg.Borrowed, "", nil)) }
