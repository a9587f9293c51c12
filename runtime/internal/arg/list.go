package arg

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// A List is all that the Args of one call say.
type List struct {
	Key           string
	Operands      uint64
	Partition     guard.Partitioner // nil if there is none
	PartitionText string
	Logged        []slog.Attr
	Err           error

	Unmarked, Borrowed, Cancels, Stream bool

	replayed []named
}

type named struct {
	Replayer
	name string
}

// Add takes in a, if it has one of the needs.
func (l *List) Add(a Arg, needs Need) {
	if a.need&needs == 0 {
		return
	}
	switch f := a.fact(); {
	case f.Err != nil:
		l.Err = fmt.Errorf("%s cannot be sent: %w", f.Name, f.Err)
	case f.Logged != nil:
		l.Logged = append(l.Logged, slog.Attr{Key: f.Name, Value: f.Logged.LogValue()})
	case a.need == IfKeyed:
		l.Operands = f.Operands
	case f.Unmarked:
		l.Unmarked = true
	case f.Partition != nil:
		l.Partition, l.PartitionText = f.Partition, f.PartitionText
	case f.Replayer != nil:
		l.replayed = append(l.replayed, named{f.Replayer, f.Name})
		l.Borrowed, l.Cancels = true, l.Cancels || f.Cancels
	default:
		l.Key, l.Borrowed, l.Stream = cmp.Or(f.Key, l.Key), l.Borrowed || f.Borrowed, l.Stream || f.Stream
	}
}

// Replayed reports whether any argument has a Replayer.
func (l *List) Replayed() bool { return l.replayed != nil }

// Shared reports whether attempts in flight can use all the arguments together.
func (l *List) Shared() bool {
	return !slices.ContainsFunc(l.replayed, func(r named) bool { return !r.Shared() })
}

// Start readies the arguments for an attempt, and returns its context.
func (l *List) Start(ctx context.Context) context.Context {
	for _, r := range l.replayed {
		ctx = r.Start(ctx)
	}
	return ctx
}

// Caused reports whether err, which an attempt returned, is from a callback of the caller's.
func (l *List) Caused(err error) bool {
	return slices.ContainsFunc(l.replayed, func(r named) bool { return r.Caused(err) })
}

// Rewind puts every argument back as it was, or says which cannot be, and why.
func (l *List) Rewind(ctx context.Context) error {
	for _, r := range l.replayed {
		if err := r.Rewind(ctx); err != nil {
			return fmt.Errorf("%s cannot be sent again: %w", r.name, err)
		}
	}
	return nil
}

// Finish gives the arguments back to the caller, or to the fallback.
func (l *List) Finish(end End) {
	for _, r := range l.replayed {
		r.Finish(end)
	}
}
