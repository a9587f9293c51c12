package model

import (
	"slices"
	"strings"
)

// Values says what a call does about a method's arguments and results.
type Values struct {
	Replayed []Place // arguments that attempts may change or use up
	Operands []int   // the parameters whose strings and integers must be the same under one key
	Reads    bool    // io.EOF is the end of its data
	Moves    bool    // it is shaped like Read or Write
	Cancels  bool    // only its context can end its stream
	Borrowed bool    // it is hedged, and the caller could change an argument under a loser
	Cloned   []int   // it is hedged, and each attempt gets a clone of these requests
	Outputs  []int   // and a copy of these parameters, which it may change
	Held     []Place // results that outlive the call
	MayKeep  bool    // some result could keep its context, so the runtime must see them all
}

// A Place is a parameter or result, or a value inside one.
type Place struct {
	Var    int
	Path   []Step
	Label  string    // as people write it, such as "in.Body"
	Use    Use       // for Values.Replayed and Values.Held
	Unset  Unset     // for Once
	Func   Signature // for Watch and WatchReplayable
	Fails  bool      // its last result is an error
	Holder *Holder   // for Values.Held, if the value is to be wrapped
}

// Indirect reports whether the way to p leads through a pointer or a loop.
func (p Place) Indirect() bool {
	return slices.ContainsFunc(p.Path, func(s Step) bool { return s.Nilable || s.Field == "" })
}

// Field returns the place of a field of the value at p, or with no name that of its
// elements. nilable says that the value is a pointer.
func (p Place) Field(name string, nilable bool) Place {
	label := strings.TrimSuffix(p.Label+"."+name, ".")
	return Place{Var: p.Var, Label: label, Path: append(slices.Clip(p.Path), Step{nilable, name})}
}

// InList reports whether the way to p leads through a loop.
func (p Place) InList() bool {
	return slices.ContainsFunc(p.Path, func(s Step) bool { return s.Field == "" })
}

// Watched reports whether p is a callback that attempts get a stand-in for.
func (p Place) Watched() bool { return p.Use == Watch || p.Use == WatchReplayable }

// A Step leads from a value to one inside it.
type Step struct {
	Nilable bool   // the outer value is a pointer
	Field   string // "" for each element of a slice or array
}

// Use says what a call does about an argument or a result.
type Use uint8

// The uses. Most are named for a function of package retryarg.
const (
	Rewind          Use = iota // a reader or a request
	Restore                    // a pointer to data
	Map                        // a map
	Inspect                    // an interface
	InspectEach                // a slice of those
	Search                     // what has interfaces further in
	Hidden                     // what has a reader or the like in an unexported field
	Options                    // a list of options that can set one
	Once                       // what only one attempt can use
	Watch                      // a callback
	WatchReplayable            // one that may be called again
	Reset                      // the last step is the method to call
	KeepContext                // a result that uses the context, but has nothing to close
)

// Unset says how to tell that a value holds nothing.
type Unset uint8

// The ways.
const (
	Nil Unset = iota
	Empty
	Never
)

// Pointee is the Field of a step that only follows a pointer.
const Pointee = "*"

// A Holder wraps a result of interface type, to see when it is finished with.
type Holder struct {
	Type  Type
	Bytes bool // Type is a reader or a writer, which callers ask for other methods
	Ends  []End
}

// An End is a method after which a result is finished with.
type End struct {
	Signature
	OnError bool // only if it returns an error
}
