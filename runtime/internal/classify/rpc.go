package classify

import (
	"fmt"
	"reflect"
	"strings"
)

// rpcCodes names the status codes that gRPC and connect share, by number.
var rpcCodes = strings.Fields(`ok canceled unknown invalidargument deadlineexceeded notfound alreadyexists permissiondenied
	resourceexhausted failedprecondition aborted outofrange unimplemented internal unavailable dataloss unauthenticated`)

// rpcNames takes a message in lower case. The client makes up the first two lines' codes when a reply
// does not arrive whole. Waiting does not bring back room, but a queue or a pool drains.
var rpcNames = newTable(`
	broken internal|unknown|canceled|resourceexhausted|invalidargument if stream terminated by rst_stream|server closed the stream without sending trailers
	broken internal|unknown|canceled|resourceexhausted|invalidargument if protocol error: incomplete envelope|protocol error: promised
	bad-peer unavailable if x509: |tls: bad certificate|tls: certificate required
	transient unavailable|deadlineexceeded
	permanent! resourceexhausted if larger than|too large|too big|message size|maxbytes|space exceeded|no space
	permanent! resourceexhausted if maximum size|max size|size limit unless queue|pool
	throttled resourceexhausted
	permanent invalidargument|notfound|alreadyexists|permissiondenied|failedprecondition
	permanent outofrange|unimplemented|dataloss|unauthenticated`)

// byCode judges an error by the first of its codes that has a known name.
func (n node) byCode() (f finding) {
	if n.rpc.has("Code()") {
		return n.byRPCStatus(n.rpc.integer("Code()"), n.rpc.str("Message()"))
	}
	if n.has("Code()") && n.from("connectrpc.com/") {
		return n.byRPCStatus(n.integer("Code()"), n.err.Error())
	}
	message := n.str("Message")
	for _, member := range n.codes {
		name, text := nameOf(n.get(member)), ""
		// To read the text at each link of a chain would take quadratic time.
		if n.below.Class == Unknown && phrases("unavailable|resourceexhausted").equal(name) {
			text = n.err.Error()
		}
		f = f.or(names.find(name, message)).or(n.byRPCName(name, text))
		if refusals.in(name) {
			f = f.or(hopeless)
		}
	}
	for _, item := range elements(n.get("Errors")) { // Google
		f = f.or(names.find(nameOf(Field(item, "Reason")), ""))
	}
	return f.or(byOpening(message))
}

// nameOf returns, folded, a code that is a string, or the name of one that is a number.
func nameOf(code reflect.Value) string {
	if s, ok := as[fmt.Stringer](code); ok && (code.CanInt() || code.CanUint()) {
		return fold(s.String())
	}
	return fold(str(code))
}

// byRPCStatus judges a status of gRPC or connect, which is permanent unless it is
// known to pass.
func (n node) byRPCStatus(code int, message string) finding {
	name := "unknown"
	if 0 <= code && code < len(rpcCodes) {
		name = rpcCodes[code]
	}
	f := n.byRPCName(name, message)
	return f.or(permanent).and(f)
}

// byRPCName judges the folded name of a gRPC code.
func (n node) byRPCName(name, message string) finding {
	f := rpcNames.find(name, strings.ToLower(message))
	vague := phrases("aborted|internal|unknown|canceled|cancelled").equal(name)
	if f == unknown && !vague {
		return f
	}
	w := n.detailWait()
	switch {
	case vague && n.below.basis == brokenConn:
		f = broken
	case w >= 0 && phrases("aborted|internal|unknown").equal(name):
		f = transient
	case w >= 0 && name == "resourceexhausted":
		f = throttled
	case f.Throttled && n.below.Class == Permanent, name == "unavailable" && n.below.basis == badPeer:
		f = permanent.by(n.below.basis)
	}
	f.Hint = max(w, 0)
	return f
}
