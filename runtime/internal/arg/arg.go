// Package arg is what a call is told about its arguments. retry.Arg is defined as
// [Arg], so that packages retryarg and retrywrap can make one.
package arg

import (
	"context"
	"log/slog"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// An Arg gives one [Fact]. The zero value says nothing.
//
// A call never stores it. So if the function that makes one is inlined, the closure and what it
// has captured stay on the stack, and a first attempt that succeeds pays nothing for them.
type Arg struct {
	need Need
	fact func() Fact
}

// A Need says when a call asks for an Arg's fact.
type Need uint8

// The needs.
const (
	Later    Need = 1 << iota // unless its first attempt succeeds on the shortcut
	First                     // before its first attempt
	IfLogged                  // if it has a logger or an observer
	IfKeyed                   // if it has a derived key
)

// New returns an Arg.
func New(need Need, fact func() Fact) Arg { return Arg{need, fact} }

// NeededFirst reports whether a rules out the shortcut.
func NeededFirst(a Arg) bool { return a.need == First }

// A Fact is what there is to say about one argument.
type Fact struct {
	Name     string // of the parameter
	Replayer Replayer
	Err      error // it is not fit for a first attempt

	Logged        slog.LogValuer
	Key           string
	Operands      uint64 // a hash
	Partition     guard.Partitioner
	PartitionText string

	Unmarked bool // it makes this call unsafe to repeat
	Borrowed bool // the caller may change it once the call has returned
	Cancels  bool // each attempt needs a context that can be ended
	Stream   bool // attempts last as long as a stream
}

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
