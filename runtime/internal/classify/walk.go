package classify

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"reflect"
	"strings"
	"syscall"
)

// Limits on the tree of one error. They exist to end cycles.
const (
	maxDepth = 200
	maxNodes = 100_000
)

// Of visits each error in err's tree once. On each branch the outermost error that is
// recognised decides, and among branches the most cautious. giveUp, which may be nil,
// recognises the error of an inner wrapper, below which nothing counts.
func Of(err error, giveUp func(error) (Verdict, bool)) (r Report) {
	defer func() {
		if recover() != nil {
			r = Report{Malformed: true}
		}
	}()
	w := walker{giveUp: giveUp}
	w.walk(&r, err, 0, false)
	if err != nil && r.Verdict == unknown && !r.HasMarker && r.Inner == nil {
		r.readText(err)
	}
	r.BareEOF = r.isBareEOF()
	r.basis = 0
	return r
}

type walker struct {
	giveUp func(error) (Verdict, bool)
	nodes  int
}

// These are the commonest types in a tree, and are spared the rules.
var (
	plainType  = reflect.TypeOf(io.EOF)
	errorfType = reflect.TypeOf(fmt.Errorf("%w", io.EOF))
)

// wrapsWire reports whether text is what RoundTrip itself or go-elasticsearch's typed API puts
// around a failure of the connection, in place of a *url.Error.
func wrapsWire(text string) bool {
	return strings.HasPrefix(text, "net/http: HTTP/1.x transport connection broken") ||
		strings.HasPrefix(text, "an error happened during the ")
}

// walk fills in the empty r from what err wraps, and then from err. onWire says that
// a network error wraps err.
//
//nolint:errorlint // each error is looked at alone
func (w *walker) walk(r *Report, err error, depth int, onWire bool) {
	if err == nil {
		return
	}
	v := dynamic(reflect.ValueOf(err))
	w.nodes++
	depth++
	if depth > maxDepth || w.nodes > maxNodes || !v.IsValid() {
		panic("malformed error")
	}
	if v.Type() == plainType {
		r.Verdict = byWording(err, onWire)
		return
	}

	nodes := w.nodes
	switch e := err.(type) {
	case syscall.Errno:
		r.Verdict = ofErrno(e)
		r.Timeout = e.Timeout()
		return
	case *url.Error, *os.SyscallError:
		w.walk(r, errors.Unwrap(e), depth, true)
		return
	case *net.OpError:
		w.walk(r, e.Err, depth, e.Op != "accept")
		if e.Op == "listen" { // a fault of the program's own address
			r.Verdict = hopeless
		} else if e.Op == "dial" && os.IsNotExist(e.Err) {
			r.Verdict = broken // a server removes its Unix socket while it restarts
		}
		return
	case interface{ Unwrap() error }:
		w.walk(r, e.Unwrap(), depth, onWire || v.Type() == errorfType && wrapsWire(err.Error()))
	case interface{ Unwrap() []error }:
		w.join(r, e.Unwrap(), depth, onWire)
	default:
		w.join(r, causes(err), depth, onWire)
		r.dropProof() // such a list may be of a batch or of several tries
	}

	switch e := err.(type) {
	case *Marker:
		r.mark(e)
		return
	case *Answer:
		r.Marked, r.HasMarker = Unknown, false
		return
	case *final:
		r.Final = true
		return
	}
	// In connecting, joined errors are those of alternatives, and one that passes is enough.
	if r.basis == mixed && begins(err.Error(), "failed to connect|redis: all sentinels") {
		r.Verdict = transient
	}
	if v.Type() == errorfType {
		return
	}
	if w.giveUp != nil {
		if verdict, ok := w.giveUp(err); ok {
			r.Verdict, r.Inner = verdict, err
			r.Marked, r.HasMarker = Unknown, false
			return
		}
	}
	r.judge(&node{shape: shapeOf(v), value: v, err: err, below: r.Verdict, leaf: w.nodes == nodes, onWire: onWire})
}

// join is walk for joined errors, of which the most cautious decides.
func (w *walker) join(all *Report, joined []error, depth int, onWire bool) {
	mayHaveApplied := false
	for _, err := range joined {
		var r Report
		w.walk(&r, err, depth, onWire)
		if r.basis == txDone && len(joined) > 1 {
			r.Verdict = unknown
		}
		mayHaveApplied = mayHaveApplied || cmp.Or(r.Marked, r.Class) == Transient || r.isBareEOF()
		all.merge(r)
	}
	if mayHaveApplied { // "not applied" on one branch then proves nothing
		all.dropProof()
	}
}

// merge adds the report on another branch. The give-up of an inner wrapper outranks any class.
func (r *Report) merge(other Report) {
	replace := other.outranks(r.Verdict)
	if (r.Inner == nil) != (other.Inner == nil) {
		replace = r.Inner == nil
	}
	if replace {
		*r, other = other, *r
	}
	r.Verdict = r.and(other.Verdict)
	if r.Class == Permanent && (other.Class == Transient || other.Class == NotApplied) {
		r.basis = mixed
	}
	r.Marked = max(r.Marked, other.Marked)
	r.HasMarker = r.HasMarker || other.HasMarker
	r.Status = cmp.Or(r.Status, other.Status)
	r.Tries = max(r.Tries, other.Tries)
	r.Timeout = r.Timeout || other.Timeout
	r.Conflict = r.Conflict || other.Conflict
}

func (r *Report) isBareEOF() bool { return r.basis == bareEOF && !r.HasMarker }

// dropProof turns "not applied" into "transient".
func (r *Report) dropProof() {
	if r.Class == NotApplied {
		r.Class = Transient
	}
	if r.Marked == NotApplied {
		r.Marked = Transient
	}
}

// mark changes r as the marker around its error does.
func (r *Report) mark(m *Marker) {
	if m.Class != Unknown && r.Inner != nil {
		r.Inner, r.Final = nil, false
	}
	r.Marked = cmp.Or(m.Class, r.Marked)
	r.HasMarker = true
	r.Hint = max(r.Hint, m.Hint)
	r.Throttled = r.Throttled || m.Hint > 0
}

// causes returns the errors inside one that has no Unwrap method: those behind
// OrigErr, or its elements if it is a slice of errors.
func causes(err error) (all []error) {
	switch e := err.(type) { //nolint:errorlint // each error is looked at alone
	case interface{ OrigErrs() []error }:
		return e.OrigErrs()
	case interface{ OrigErr() error }:
		return []error{e.OrigErr()}
	}
	for _, element := range elements(reflect.ValueOf(err)) {
		if cause, ok := as[error](element); ok {
			all = append(all, cause)
		}
	}
	return all
}
