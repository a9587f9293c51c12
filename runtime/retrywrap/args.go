package retrywrap

import (
	"cmp"
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	"github.com/retrygen/retrygen/runtime/internal/arg"
	"github.com/retrygen/retrygen/runtime/internal/partition"
	"github.com/retrygen/retrygen/runtime/internal/redact"
	"github.com/retrygen/retrygen/runtime/internal/replay"
	"github.com/retrygen/retrygen/runtime/retry"
)

// Key gives a [retry.KeyParam] method its key: a string, an integer, bytes, a
// [fmt.Stringer], or a pointer to one of them. A zero or empty value is not set.
func Key[T any](value T) retry.Arg {
	return retry.Arg(arg.New(arg.First, func(l arg.List) arg.List {
		text, ok := any(value).(string)
		if !ok {
			text = partition.KeyText(value)
		}
		l.Key = cmp.Or(text, l.Key)
		return l
	}))
}

// Partition sends the call through guards of its own for value, such as a host, a
// tenant or a shard, so that one which is down does not hold up the others. value is
// what [Key] takes, or a bool. See [retry.Policy.MaxPartitions].
func Partition[T any](value T) retry.Arg {
	return retry.Arg(arg.New(arg.First, func(l arg.List) arg.List {
		if text, ok := any(value).(string); ok {
			l.Partition, l.PartitionText = partition.Text{}, text
		} else {
			l.Partition = partition.Of(value)
		}
		return l
	}))
}

// Log adds a value to the call's log records and events.
func Log[T any](name string, value T) retry.Arg {
	return retry.Arg(arg.New(arg.IfLogged, func(l arg.List) arg.List { return withLogged(l, name, value) }))
}

func withLogged(l arg.List, name string, value any) arg.List {
	v := slog.AnyValue(partition.Shown(value)).Resolve()
	text := v.String()
	if v.Kind() == slog.KindAny || v.Kind() == slog.KindString {
		text = redact.Text(text)
		v = slog.StringValue(text)
	}
	quoted := strconv.Quote(text)
	if text == "" || len(quoted) != len(text)+2 || strings.ContainsAny(text, " =") {
		text = quoted
	}
	l.Logged = append(l.Logged, slog.Attr{Key: name, Value: v})
	l.LoggedText = strings.TrimPrefix(l.LoggedText+" "+name+"="+text, " ")
	return l
}

// Borrowed says that attempts use memory of the caller's, such as a slice or a
// request. [retry.Hedge] then waits for the attempts that it has cancelled.
func Borrowed() retry.Arg {
	return retry.Arg(arg.New(arg.Later, func(l arg.List) arg.List {
		l.Borrowed = true
		return l
	}))
}

// Rewind says that attempts consume *variable, a reader or an [*http.Request], and that they
// read it from there. A retry finds a reader where it stood, and a request as it began. Where that
// cannot be, the call stops with [retry.ErrUnsafe] and the attempt's error. name is for that error.
//
// A transport may go on reading a body after its attempt has failed. So while the call lasts,
// *variable may be a copy or a stand-in that the attempts do not share.
func Rewind[T any](name string, variable *T) retry.Arg {
	var s replay.Snapshot // on the caller's stack, since this function is just small enough to be inlined
	return retry.Arg(arg.New(s.Take(name, variable), s.Add))
}

// CloneRequest returns a copy of req for one attempt of a hedged call, since a client writes to the
// header of the request that it sends. The copy shares the trailer. A nil request stays nil.
func CloneRequest(req *http.Request) *http.Request { return replay.CloneRequest(req) }
