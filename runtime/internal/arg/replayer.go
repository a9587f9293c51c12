package arg

import "context"

// A Replayer lets several attempts use one argument.
type Replayer interface {
	// Start is called before each attempt, and returns its context.
	Start(ctx context.Context) context.Context
	// Caused reports whether err, which an attempt returned, is from the caller's own code.
	Caused(err error) bool
	// Rewind is called once or more after an attempt, if another or the fallback is to follow.
	// It may wait for as long as ctx lasts. Its error says why the argument cannot be used again.
	Rewind(ctx context.Context) error
	// Shared reports whether attempts in flight can use the argument together.
	Shared() bool
	// Finish is called when the call is over, also after a panic.
	Finish(End)
}

// An End says who has an argument after its call.
type End uint8

// The ends.
const (
	Returned   End = iota // the caller
	InUse                 // the caller, but a result may still be using it
	ToFallback            // the fallback
)

// Check is a Replayer that has nothing to do but in Rewind. Others embed it, for the methods
// that they have no use for.
type Check func() error

// Start implements [Replayer].
func (Check) Start(ctx context.Context) context.Context { return ctx }

// Caused implements [Replayer].
func (Check) Caused(error) bool { return false }

// Rewind implements [Replayer].
func (c Check) Rewind(context.Context) error { return c() }

// Shared implements [Replayer].
func (Check) Shared() bool { return false }

// Finish implements [Replayer].
func (Check) Finish(End) {}
