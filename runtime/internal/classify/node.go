package classify

import (
	"cmp"
	"net"
	"reflect"
)

// A node is one error of a tree, as the rules see it.
type node struct {
	*shape
	value  reflect.Value
	err    error
	below  Verdict // on all that it wraps
	leaf   bool    // it wraps nothing
	onWire bool
}

// judge adds n to the report on what n wraps.
func (r *Report) judge(n *node) {
	// A client's accessor may panic on a value that was only partly filled in.
	// Such an error says no more than what it wraps.
	defer func() { _ = recover() }()

	reply := ReplyIn(n.value)
	reply.Status = cmp.Or(n.status(), reply.Status)
	w := n.wait(reply.Header)
	v, conflict := n.byCode(w)
	r.Conflict = r.Conflict || conflict || reply.Status == 409
	r.Tries = max(r.Tries, reply.Tries(), integer(n.first(n.tries)))
	if e, ok := n.err.(interface{ Timeout() bool }); ok && e.Timeout() { // context.DeadlineExceeded too
		r.Timeout = true
		v = v.or(broken)
	}
	if failing(reply.Status) {
		r.Status = reply.Status
		v = n.byStatus(reply, w, v)
	}

	v = n.byMethods().or(n.byTable()).or(v).or(n.below)
	if n.below.basis == badPeer && !failing(reply.Status) { // whatever a client calls it
		v = n.below
	}
	if v == unknown && n.leaf {
		v = byWording(n.err, n.onWire)
	}
	if v.Class == Unknown && v.basis != settled {
		v = v.or(n.ownWord(w))
	}
	if v.Class != Unknown {
		v.Hint = max(v.Hint, w)
	}
	if r.Inner == nil {
		r.Verdict = v.and(n.below)
	}
}

// first returns the first of the error's members at paths that is not zero.
func (n *node) first(paths []path) (none reflect.Value) {
	for _, p := range paths {
		if v := reflect.Indirect(Field(n.value, p...)); v.IsValid() && !v.IsZero() {
			return v
		}
	}
	return none
}

// message returns the error's own part of its text. The whole text, at each link of a
// chain, would take quadratic time.
func (n *node) message() string {
	message := str(n.first(n.messages))
	if message == "" && n.leaf {
		return n.err.Error()
	}
	return message
}

// ownWord believes an error that says it is worth a retry, or names a wait.
func (n *node) ownWord(w wait) Verdict {
	switch {
	case w > 0:
		return throttled
	case n.err == net.ErrClosed: //nolint:errorlint // each error is looked at alone
		return unknown // it calls itself temporary, but the program closed it
	case n.first(n.retryFlags).Kind() == reflect.Bool: // first passes over a false one
		return transient
	}
	return unknown
}
