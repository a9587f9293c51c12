// Package classify says what an error means for a retry. It imports no client, not even
// net/http: general rules read a status, a code's name, a wait or a broken connection from
// any type that shows one, and tables cover the servers that have numbers of their own.
// Text is the last resort. Only a marker, a table or a transport's trace ever answers NotApplied.
package classify

import "time"

// Class is what an error says about its attempt. Later constants are more
// cautious, so the class of several errors together is their maximum.
type Class uint8

// The classes, least cautious first.
const (
	Unknown Class = iota
	NotApplied
	Transient
	Permanent
)

// A Verdict is what an error says about retrying. The other fields are set whatever the
// class, since a directive may overrule the class alone.
type Verdict struct {
	Hint      time.Duration // the server asked for at least this wait
	Class     Class
	Final     bool // a layer below has given up, or the server asked for no retry
	Throttled bool // the server is up, and wants fewer requests

	basis basis // zero outside this package
}

// A Report is all that one walk of an error finds.
type Report struct {
	Verdict // by the built-in rules, or that of Inner

	Marked    Class // by the outermost marker that has a class
	HasMarker bool
	Inner     error // the give-up of an inner wrapper, unless a marker overrules it

	Status    int  // the outermost failing HTTP status, or 0
	Tries     int  // how many an SDK has made in all, if its error counts them, or 0
	BareEOF   bool // it is io.EOF, and nothing around it says whether a connection or a stream ended
	Timeout   bool // some error in the tree calls itself a timeout
	Conflict  bool // 409, Aborted or AlreadyExists: how a server refuses a key that is in use
	Malformed bool // it has a cycle or a nil pointer, so errors.Is may hang or panic on it
}

// A basis is what the errors around one need to know of the reason for its verdict.
// Of two verdicts with the same class, the one with the later basis stands.
type basis uint8

const (
	_          basis = iota
	txDone           // sql.ErrTxDone, which a rollback returns after any failed commit
	serverCode       // a code that says more than the HTTP status that it came with
	brokenConn       // a connection that broke or timed out
	badPeer          // a bad certificate, address or host name
	mixed            // joined errors, of which some pass and some do not
	bareEOF          // no class, since io.EOF may be a hang-up or the end of a stream
	settled          // no class, but it means "not found", "invalid" or "cancelled", which no retry changes
)

var (
	unknown    Verdict
	notApplied = Verdict{Class: NotApplied}
	transient  = Verdict{Class: Transient}
	throttled  = Verdict{Class: Transient, Throttled: true}
	permanent  = Verdict{Class: Permanent}
	broken     = transient.by(brokenConn)
	hopeless   = unknown.by(settled)
)

func (v Verdict) by(b basis) Verdict {
	v.basis = b
	return v
}

// or returns v if it has a class, and else the verdict that says more.
func (v Verdict) or(other Verdict) Verdict {
	if v.Class == Unknown && other.outranks(v) {
		return other
	}
	return v
}

func (v Verdict) outranks(other Verdict) bool {
	return v.Class > other.Class || v.Class == other.Class && v.basis > other.basis
}

// and keeps v's class, and adds what else other says.
func (v Verdict) and(other Verdict) Verdict {
	v.Hint = max(v.Hint, other.Hint)
	v.Final = v.Final || other.Final
	v.Throttled = v.Class != Permanent && (v.Throttled || other.Throttled)
	return v
}

// IsTransient reports whether the built-in rules give err that class.
func IsTransient(err error) bool { return Of(err, nil).Class == Transient }
