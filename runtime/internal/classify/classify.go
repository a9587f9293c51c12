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

// A finding is a verdict, and what the errors around it need to know of its basis.
type finding struct {
	Verdict
	basis basis
}

type basis uint8

const (
	_          basis = iota
	serverCode       // a code that says more than the HTTP status that it came with
	brokenConn       // a connection that broke or timed out
	badPeer          // a bad certificate, address or host name
	txDone           // sql.ErrTxDone, which a rollback returns after any failed commit
	mixed            // joined errors, of which some pass and some do not
	bareEOF          // no class, since io.EOF may be a hang-up or the end of a stream
	settled          // no class, but it means "not found", "invalid" or "cancelled", which no retry changes
)

var (
	unknown    finding
	notApplied = finding{Verdict: Verdict{Class: NotApplied}}
	transient  = finding{Verdict: Verdict{Class: Transient}}
	throttled  = finding{Verdict: Verdict{Class: Transient, Throttled: true}}
	permanent  = finding{Verdict: Verdict{Class: Permanent}}
	broken     = transient.by(brokenConn)
	hopeless   = finding{basis: settled}
)

func (f finding) by(b basis) finding {
	f.basis = b
	return f
}

// or returns f if it has a class, and else other. Of two that have none, the later basis stands.
func (f finding) or(other finding) finding {
	if f.Class != Unknown || other.Class == Unknown && f.basis > other.basis {
		return f
	}
	return other
}

// and keeps f's class, and adds what else other says.
func (f finding) and(other finding) finding {
	f.Hint = max(f.Hint, other.Hint)
	f.Final = f.Final || other.Final
	f.Throttled = f.Class != Permanent && (f.Throttled || other.Throttled)
	return f
}

// IsTransient reports whether the built-in rules give err that class.
func IsTransient(err error) bool { return Of(err, nil).Class == Transient }
