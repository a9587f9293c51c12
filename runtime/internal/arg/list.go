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
	Operands      uint64            // a hash
	Partition     guard.Partitioner // nil if there is none
	PartitionText string
	Logged        []slog.Attr
	LoggedText    string
	Err           error // an argument is not fit for a first attempt

	Unmarked bool // the arguments make this call unsafe to repeat
	Borrowed bool // the caller may change one once the call has returned
	Cancels  bool // each attempt needs a context that can be ended
	Stream   bool // attempts last as long as a stream

	replayed []named
}

type named struct {
	Replayer
	name string
}

// Add takes in a, if it has one of the needs.
func (l *List) Add(a Arg, needs Need) {
	if a.need&needs != 0 {
		*l = a.add(*l)
	}
}

// Replay returns l with the Replayer of the named parameter.
func (l List) Replay(name string, r Replayer) List {
	l.replayed, l.Borrowed = append(l.replayed, named{r, name}), true
	return l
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
