package model

import "github.com/retrygen/retrygen/internal/directive"

// A Policy is a method's directives, with defaults and overrides resolved. Zero
// fields are left to the runtime's defaults.
type Policy struct {
	Safety Safety
	Key    *Place     // for KeyParam
	If     *Condition // for Idempotent, if only some calls are

	// Methods whose pointers to a guard are equal share the guard.
	directive.Settings

	Rules        []Rule
	TransientAny bool
	OnResult     *Piece
	Fallback     bool
	LastError    bool
	Logged       []Place
	Reused       []directive.Setting // what replayable and reset name

	Partition     *Place
	MaxPartitions int

	Uninterruptible bool // no attempt can be given a context that expires
}

// Retried reports whether a call may get more than one attempt.
func (p *Policy) Retried() bool { return p.Safety != Unmarked }

// Repeats reports whether a retry or the fallback may need the arguments again.
func (p *Policy) Repeats() bool { return p.Retried() || p.Fallback }

// A Condition is a function that says of a parameter whether the call is idempotent.
type Condition struct {
	Func  Piece
	Param int
}

// Safety says when a method may be repeated.
type Safety uint8

// The safeties, as in package retry.
const (
	Unmarked Safety = iota
	Atomic
	Idempotent
	KeyAuto
	KeyParam
)

// A Rule is one name in a transient, not-applied or permanent directive.
type Rule struct {
	Class string // the directive's name
	Kind  RuleKind
	Name  Piece
}

// A RuleKind says what a Rule names.
type RuleKind uint8

// The kinds of rule.
const (
	Sentinel     RuleKind = iota // a variable or constant
	ErrorType                    // a type
	ErrorPointer                 // a pointer to a type
	Predicate                    // a func(error) bool
	OwnPredicate                 // such a method of the wrapped value, named as Type.Method
)
