// Package arg is what a call is told about its arguments. retry.Arg is defined as
// [Arg], so that package retrywrap can make one.
package arg

import "context"

// An Arg is one fact about one argument. The zero value says nothing.
type Arg struct {
	kind  Kind
	name  string // of the parameter
	text  string // spares a string the allocation that value would take
	value any
}

// A Kind says what an Arg's value is.
type Kind uint8

// The kinds.
const (
	Logged   Kind = iota + 1 // a slog.LogValuer, for log records and events
	Borrowed                 // none: the caller may change some argument once the call has returned

	// These bear on a first attempt.
	Key       // none: its text is the key parameter, and is not empty
	Partition // a guard.Partitioner, which is given the text
	Consumed  // the Replayer of an argument that attempts use up, so that the call is not hedged
	Shared    // the Replayer of one that attempts in flight can use together
	Stream    // none: attempts last as long as a stream
)

// New returns an Arg about the named parameter.
func New(kind Kind, name string, value any) Arg { return Arg{kind: kind, name: name, value: value} }

// NewText returns an Arg with a text beside its value.
func NewText(kind Kind, text string, value any) Arg { return Arg{kind: kind, text: text, value: value} }

// Passive reports whether a first attempt can run without regard to a.
func Passive(a *Arg) bool { return a.kind < Key }

// A Replayer lets several attempts use one argument.
type Replayer interface {
	// Start is called before each attempt, and returns its context.
	Start(ctx context.Context) context.Context
	// Caused reports whether err, which an attempt returned, is from the caller's own code.
	Caused(err error) bool
	// Rewind is called after an attempt, if another or the fallback is to follow. It may wait
	// for as long as ctx lasts. Its error says why the argument cannot be used again.
	Rewind(ctx context.Context) error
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

// Inert is embedded in a Replayer, for the methods that it has no use for.
type Inert struct{}

// Start implements [Replayer].
func (Inert) Start(ctx context.Context) context.Context { return ctx }

// Caused implements [Replayer].
func (Inert) Caused(error) bool { return false }

// Finish implements [Replayer].
func (Inert) Finish(End) {}
