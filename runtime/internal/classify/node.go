package classify

import (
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

// rules each look at one error. The first that gives a class decides.
var rules = [...]func(node) finding{
	postgres, mysql, sqlServer, sqlite, redis, mongo, cassandra, clickHouse,
	kafka, amqp, jetStream, smtp, docker, clockSkew,
	http2, service, network, wrapped,
}

func (w *walker) judge(n node) (f finding) {
	// A client's accessor may panic on a value that was only partly filled in.
	// Such an error says no more than what it wraps.
	f = n.below
	defer func() { _ = recover() }()

	n.rpc = n.rpcStatus()
	n.http = n.reply()
	n.http.Status = n.statusCode()
	if failing(n.http.Status) {
		w.report.Status = n.http.Status
	}
	if t, ok := n.err.(interface{ Timeout() bool }); ok && t.Timeout() {
		w.report.Timeout = true
	}
	w.report.Conflict = w.report.Conflict || n.conflict()

	own := n.recognise()
	if own.Class == Unknown && own.basis != settled {
		own = ownWord(n)
	}
	if own.Class == Unknown {
		return n.below.by(own.basis)
	}
	own.Hint = max(own.Hint, n.retryAfter())
	return own.and(n.below)
}

// recognise returns the finding of the first rule that has one.
func (n node) recognise() (f finding) {
	for _, rule := range &rules {
		switch own := rule(n); {
		case own.Class != Unknown:
			return own
		case own.basis == settled:
			f = own
		}
	}
	return f
}

func wrapped(n node) finding { return n.below }

// ownWord believes an error that says it is worth a retry, or names a wait.
func ownWord(n node) finding {
	if n.retryAfter() > 0 {
		return throttled
	}
	if n.err == net.ErrClosed { //nolint:errorlint // calls itself temporary, but the program closed it
		return finding{}
	}
	for _, g := range n.retryFlags {
		if flag := n.get(g); flag.Kind() == reflect.Bool && flag.Bool() {
			return transient
		}
	}
	return finding{}
}

func (n node) conflict() bool {
	coded := n.rpc
	if !coded.value.IsValid() {
		coded = n.object
	}
	name := fold(nameOf(coded.get(coded.code)))
	return name == "aborted" || name == "alreadyexists" || n.http.Status == 409
}
