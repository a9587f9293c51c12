package classify

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"reflect"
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
	b := w.walk(err, 0, false)
	if err != nil && b.finding == unknown && !b.hasMarker && b.inner == nil {
		b.finding = w.byText(err)
	}
	w.Verdict, w.Marked, w.HasMarker, w.Inner = b.Verdict, b.marked, b.hasMarker, b.inner
	w.BareEOF = b.basis == bareEOF && !b.hasMarker
	return w.Report
}

type walker struct {
	giveUp func(error) (Verdict, bool)
	nodes  int
	Report // the facts that hold for the whole tree
}

// A branch is the finding on an error and all that it wraps.
type branch struct {
	finding
	marked    Class
	hasMarker bool
	inner     error
}

// These are the commonest types in a tree, and are spared the rules.
var (
	plainType  = reflect.TypeOf(io.EOF)
	errorfType = reflect.TypeOf(fmt.Errorf("%w", io.EOF))
)

// walk judges what err wraps, and then err. onWire says that a network error wraps err.
func (w *walker) walk(err error, depth int, onWire bool) (b branch) {
	if err == nil {
		return b
	}
	v := reflect.ValueOf(err)
	w.nodes++
	if depth > maxDepth || w.nodes > maxNodes || isNilPointer(v) {
		panic("malformed error")
	}
	if v.Type() == plainType {
		return branch{finding: plain(err, onWire)}
	}

	depth++
	switch e := err.(type) { //nolint:errorlint // each node is looked at alone
	case *url.Error:
		return w.walk(e.Err, depth, true)
	case *net.OpError:
		b = w.walk(e.Err, depth, e.Op != "accept")
		if e.Op == "listen" { // a fault of the program's own address
			b.finding = hopeless
		} else if e.Op == "dial" && os.IsNotExist(e.Err) {
			b.finding = broken // a server removes its Unix socket while it restarts
		}
		return b
	case interface{ Unwrap() error }:
		b = w.walk(e.Unwrap(), depth, onWire || v.Type() == errorfType && wireWrappers.begin(err.Error()))
	case interface{ Unwrap() []error }:
		b = w.walkAll(e.Unwrap(), depth, onWire)
	default:
		// Such a list may be of a batch or of several tries, so it proves nothing.
		b = w.walkAll(causes(err), depth, onWire).unproven()
	}
	switch e := err.(type) { //nolint:errorlint // likewise
	case *Marker:
		return b.under(e)
	case *Answer:
		b.marked, b.hasMarker = Unknown, false
		return b
	case *final:
		b.Final = true
		return b
	}
	// In connecting, joined errors are those of alternatives, and one that passes is enough.
	if b.basis == mixed && phrases("failed to connect|redis: all sentinels").begin(err.Error()) {
		b.finding = transient
	}
	if w.giveUp != nil {
		if verdict, ok := w.giveUp(err); ok {
			return branch{finding: finding{Verdict: verdict}, inner: err}
		}
	}
	if v.Type() != errorfType {
		own := w.judge(node{object: objectOf(v), err: err, below: b.finding, onWire: onWire})
		if b.inner == nil {
			b.finding = own
		}
	}
	return b
}

func (b branch) unproven() branch {
	if b.Class == NotApplied {
		b.Class = Transient
	}
	if b.marked == NotApplied {
		b.marked = Transient
	}
	return b
}

// under returns b as the marker around it changes it.
func (b branch) under(m *Marker) branch {
	if m.Class != Unknown && b.inner != nil {
		b.inner, b.Final = nil, false
	}
	b.marked = cmp.Or(m.Class, b.marked)
	b.hasMarker = true
	b.Hint = max(b.Hint, m.Hint)
	b.Throttled = b.Throttled || m.Hint > 0
	return b
}

// walkAll returns the most cautious finding on joined errors.
func (w *walker) walkAll(joined []error, depth int, onWire bool) (all branch) {
	var found, passes, mayHaveApplied bool
	var innerClass Class
	for _, err := range joined {
		b := w.walk(err, depth, onWire)
		switch {
		case err == nil, found && b.basis == txDone:
		case !found, all.basis == txDone:
			all.finding, found = b.finding, true
		case b.Class > all.Class:
			all.finding = b.and(all.finding)
		default:
			all.finding = all.or(b.finding).and(all.finding).and(b.finding)
		}
		if b.inner != nil && (all.inner == nil || b.Class > innerClass) {
			all.inner, innerClass = b.inner, b.Class
		}
		all.marked = max(all.marked, b.marked)
		all.hasMarker = all.hasMarker || b.hasMarker
		passes = passes || b.Class == Transient || b.Class == NotApplied
		mayHaveApplied = mayHaveApplied || cmp.Or(b.marked, b.Class) == Transient || b.basis == bareEOF && !b.hasMarker
	}
	if all.inner != nil {
		all.Class = innerClass
	}
	if passes && all.Class == Permanent {
		all.basis = mixed
	}
	if mayHaveApplied { // "not applied" on one branch then proves nothing
		return all.unproven()
	}
	return all
}

// causes returns the errors inside one that has no Unwrap method: those behind
// OrigErr, or its elements if it is a slice of errors. It leaves out nil ones.
func causes(err error) (all []error) {
	var list any = err
	switch e := err.(type) { //nolint:errorlint // each node is looked at alone
	case interface{ OrigErrs() []error }:
		list = e.OrigErrs()
	case interface{ OrigErr() error }:
		list = []error{e.OrigErr()}
	}
	for _, element := range elements(reflect.ValueOf(list)) {
		if cause, ok := as[error](objectOf(element).value); ok {
			all = append(all, cause)
		}
	}
	return all
}
