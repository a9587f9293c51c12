// Package arg is what a call is told about its arguments. retry.Arg is defined as
// [Arg], so that packages retryarg and retrywrap can make one.
package arg

// An Arg adds what there is to say about one argument to a [List]. The zero value says nothing.
//
// A call never stores it. So if the function that makes one is inlined, the closure and what it
// has captured stay on the stack, and a first attempt that succeeds pays nothing for them.
type Arg struct {
	need Need
	add  func(List) List // a pointer would move the call's state to the heap
}

// A Need says when a call asks an Arg.
type Need uint8

// The needs.
const (
	Later    Need = 1 << iota // unless its first attempt succeeds on the shortcut
	First                     // before its first attempt
	IfLogged                  // if it has a logger or an observer
	IfKeyed                   // if it has a derived key
)

// New returns an Arg.
func New(need Need, add func(List) List) Arg { return Arg{need, add} }

// NeededFirst reports whether a rules out the shortcut.
func NeededFirst(a Arg) bool { return a.need == First }
