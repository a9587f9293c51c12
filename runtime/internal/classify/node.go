package classify

import (
	"cmp"
	"net"
	"reflect"
)

// A node is one error of a tree, with the finding on all that it wraps.
type node struct {
	object
	err    error
	below  finding
	onWire bool

	rpc  object // its gRPC status, if it has one
	http Reply  // the response that it holds, with the status that it shows
}

func (w *walker) judge(n node) (f finding) {
	// A client's accessor may panic on a value that was only partly filled in.
	// Such an error says no more than what it wraps.
	f = n.below
	defer func() { _ = recover() }()

	n.rpc = n.child("GRPCStatus()")
	n.http = n.reply()
	n.http.Status = cmp.Or(n.statusCode(), n.http.Status)

	// These facts hold for the whole tree.
	if failing(n.http.Status) {
		w.Status = n.http.Status
	}
	if t, ok := n.err.(interface{ Timeout() bool }); ok && t.Timeout() {
		w.Timeout = true
	}
	w.Tries = max(w.Tries, n.http.Tries())
	if n.from(".MaxAttemptsError") {
		w.Tries = max(w.Tries, n.integer("Attempt"))
	}
	name := nameOf(cmp.Or(n.rpc.get("Code()"), n.get("Code()")))
	if phrases("aborted|alreadyexists").equal(name) || n.http.Status == 409 {
		w.Conflict = true
	}

	own := client(n).or(service(n)).or(types.find(n.name, "")).or(network(n)).or(n.below)
	if own.Class == Unknown && own.basis != settled {
		own = own.or(ownWord(n))
	}
	if own.Class == Unknown {
		return n.below.by(own.basis)
	}
	own.Hint = max(own.Hint, n.retryAfter())
	return own.and(n.below)
}

// ownWord believes an error that says it is worth a retry, or names a wait.
func ownWord(n node) finding {
	if n.retryAfter() > 0 {
		return throttled
	}
	for _, name := range n.retryFlags {
		// net.ErrClosed calls itself temporary, but the program closed it.
		if flag := n.get(name); flag.Kind() == reflect.Bool && flag.Bool() && n.err != net.ErrClosed { //nolint:errorlint // each node is looked at alone
			return transient
		}
	}
	return unknown
}
