package retrywrap

import (
	"log/slog"
	"net/http"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/partition"
	"github.com/retrygen/retrygen/runtime/internal/redact"
	"github.com/retrygen/retrygen/runtime/internal/replay"
	"github.com/retrygen/retrygen/runtime/retry"
)

// Key gives a [retry.KeyParam] method its key: a string, an integer, bytes, a
// [fmt.Stringer], or a pointer to one of them. A zero or empty value is not set.
func Key[T any](value T) retry.Arg {
	return retry.Arg(arg.New(arg.First, func() arg.Fact {
		if text, ok := any(value).(string); ok {
			return arg.Fact{Key: text}
		}
		return arg.Fact{Key: partition.KeyText(value)}
	}))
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
	return retry.Arg(arg.New(arg.IfLogged, func() arg.Fact { return arg.Fact{Name: name, Logged: logged{value}} }))
}

type logged struct{ value any }

func (l logged) LogValue() slog.Value {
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
	var s replay.Snapshot // on the caller's stack, since this function is just small enough to be inlined
	return retry.Arg(arg.New(s.Take(name, variable), s.Fact))
}

// CloneRequest returns a copy of req for one attempt of a hedged call, since a client writes to the
// header of the request that it sends. The copy shares the trailer. A nil request stays nil.
func CloneRequest(req *http.Request) *http.Request { return replay.CloneRequest(req) }
