package retrywrap

import (
	"fmt"
	"log/slog"
	"net/http"
	"reflect"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/partition"
	"github.com/retrygen/retrygen/runtime/internal/redact"
	"github.com/retrygen/retrygen/runtime/internal/replay"
	"github.com/retrygen/retrygen/runtime/retry"
)

// Key gives a [retry.KeyParam] method its key: a string, an integer, bytes, a
// [fmt.Stringer], or a pointer to one of them. A zero or empty value is not set.
func Key[T any](value T) retry.Arg {
	return retry.Arg(arg.New(arg.First, func() arg.Fact { return arg.Fact{Key: keyText(value)} }))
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
	return retry.Arg(arg.New(arg.First, func() arg.Fact {
		if text, ok := any(value).(string); ok {
			return arg.Fact{Partition: partition.Text{}, PartitionText: text}
		}
		return arg.Fact{Partition: partition.Of(value)}
	}))
}

// Log adds a value to the call's log records and events.
func Log[T any](name string, value T) retry.Arg {
	return retry.Arg(arg.New(arg.IfLogged, func() arg.Fact { return arg.Fact{Name: name, Logged: logged[T]{value}} }))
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
func Borrowed() retry.Arg {
	return retry.Arg(arg.New(arg.Later, func() arg.Fact { return arg.Fact{Borrowed: true} }))
}

// Rewind says that attempts consume *variable, a reader or an [*http.Request], and that they
// read it from there. A retry finds a reader where it stood, and a request as it began. Where that
// cannot be, the call stops with [retry.ErrUnsafe] and the attempt's error. name is for that error.
//
// A transport may go on reading a body after its attempt has failed. So while the call lasts,
// *variable may be a copy or a stand-in that the attempts do not share.
func Rewind[T any](name string, variable *T) retry.Arg {
	return retry.Arg(arg.New(arg.First, func() arg.Fact { return replay.Rewind(name, variable) }))
}

// CloneRequest returns a copy of req for one attempt of a hedged call, since a client writes to the
// header of the request that it sends. The copy shares the trailer. A nil request stays nil.
func CloneRequest(req *http.Request) *http.Request { return replay.CloneRequest(req) }
