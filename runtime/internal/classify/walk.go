package classify

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/url"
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
	r = w.report
	r.Verdict, r.Marked, r.HasMarker, r.Inner = b.Verdict, b.marked, b.hasMarker, b.inner
	return r
}

type walker struct {
	giveUp func(error) (Verdict, bool)
	nodes  int
	report Report // the facts that hold for the whole tree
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
		return branch{finding: sentinel(err, onWire)}
	}

	switch e := err.(type) { //nolint:errorlint // each node is looked at alone
	case *Marker:
		return w.walk(e.Err, depth+1, onWire).under(e)
	case *Answer:
		b = w.walk(e.Err, depth+1, onWire)
		b.marked, b.hasMarker = Unknown, false
		return b
	case *final:
		b = w.walk(e.Err, depth+1, onWire)
		b.Final = true
		return b
	case *url.Error:
		return w.walk(e.Err, depth+1, true)
	case *net.OpError:
		b = w.walk(e.Err, depth+1, e.Op != "accept")
		b.finding = operation(e, b.finding)
		return b
	case interface{ Unwrap() error }:
		cause := e.Unwrap()
		b = w.walk(cause, depth+1, onWire || wrapsWire(err, cause))
	case interface{ Unwrap() []error }:
		b = w.walkAll(e.Unwrap(), depth+1, onWire)
	default:
		// Such a list may be of a batch or of several tries, so it proves nothing.
		b = w.walkAll(causes(err), depth+1, onWire)
		b.Class, b.marked = unproven(b.Class), unproven(b.marked)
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

func unproven(c Class) Class {
	if c == NotApplied {
		return Transient
	}
	return c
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
	var found, mayHaveApplied bool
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
			all.finding = all.and(b.finding)
		}
		if b.inner != nil && (all.inner == nil || b.Class > innerClass) {
			all.inner, innerClass = b.inner, b.Class
		}
		all.marked = max(all.marked, b.marked)
		all.hasMarker = all.hasMarker || b.hasMarker
		mayHaveApplied = mayHaveApplied || cmp.Or(b.marked, b.Class) == Transient
	}
	if all.inner != nil {
		all.Class = innerClass
	}
	if mayHaveApplied { // "not applied" on one branch then proves nothing
		all.Class, all.marked = unproven(all.Class), unproven(all.marked)
	}
	return all
}

// causes returns the errors inside one that has no Unwrap method: those behind
// OrigErr, or its elements if it is a slice of errors. It leaves out nil ones.
func causes(err error) (all []error) {
	var list reflect.Value
	switch e := err.(type) { //nolint:errorlint // each node is looked at alone
	case interface{ OrigErrs() []error }:
		list = reflect.ValueOf(e.OrigErrs())
	case interface{ OrigErr() error }:
		list = reflect.ValueOf([]error{e.OrigErr()})
	default:
		list = reflect.Indirect(reflect.ValueOf(err))
	}
	if list.Kind() != reflect.Slice || !list.Type().Elem().Implements(reflect.TypeFor[error]()) {
		return nil
	}
	for _, element := range elements(list) {
		if cause, ok := as[error](element); ok && !isNilPointer(reflect.ValueOf(cause)) {
			all = append(all, cause)
		}
	}
	return all
}
