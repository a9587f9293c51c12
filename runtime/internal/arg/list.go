package arg

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// A List is all that the Args of one call say.
type List struct {
	Key           string
	Partition     guard.Partitioner // nil if there is none
	PartitionText string
	Logged        []slog.Attr

	Borrowed, Consumed, Stream bool

	replayed []Arg
}

// Add takes in a. Logged values are kept only if wanted.
func (l *List) Add(a Arg, wantLogged bool) {
	switch a.kind {
	case Logged:
		if wantLogged {
			l.Logged = append(l.Logged, slog.Attr{Key: a.name, Value: a.value.(slog.LogValuer).LogValue()})
		}
	case Borrowed:
		l.Borrowed = true
	case Key:
		l.Key = a.text
	case Partition:
		l.Partition, l.PartitionText = a.value.(guard.Partitioner), a.text
	case Consumed, Shared:
		l.replayed = append(l.replayed, a)
		l.Borrowed = true
		l.Consumed = l.Consumed || a.kind == Consumed
	case Stream:
		l.Stream = true
	}
}

// Replayed reports whether any argument has a Replayer.
func (l *List) Replayed() bool { return l.replayed != nil }

// Start readies the arguments for an attempt, and returns its context.
func (l *List) Start(ctx context.Context) context.Context {
	for _, a := range l.replayed {
		ctx = a.value.(Replayer).Start(ctx)
	}
	return ctx
}

// Caused reports whether err, which an attempt returned, is from a callback of the caller's.
func (l *List) Caused(err error) bool {
	for _, a := range slices.Backward(l.replayed) {
		if a.value.(Replayer).Caused(err) {
			return true
		}
	}
	return false
}

// Rewind puts every argument back as it was, or says which cannot be, and why.
func (l *List) Rewind(ctx context.Context) error {
	for _, a := range l.replayed {
		if err := a.value.(Replayer).Rewind(ctx); err != nil {
			return fmt.Errorf("%s cannot be sent again: %w", a.name, err)
		}
	}
	return nil
}

// Finish gives the arguments back to the caller, or to the fallback.
func (l *List) Finish(end End) {
	for _, a := range slices.Backward(l.replayed) {
		a.value.(Replayer).Finish(end)
	}
}
