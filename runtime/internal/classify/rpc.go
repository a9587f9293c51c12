package classify

import (
	"fmt"
	"reflect"
	"strings"
)

// rpcCodes names the status codes that gRPC and connect share, by number.
var rpcCodes = [...]string{
	"ok", "canceled", "unknown", "invalidargument", "deadlineexceeded", "notfound", "alreadyexists", "permissiondenied",
	"resourceexhausted", "failedprecondition", "aborted", "outofrange", "unimplemented", "internal", "unavailable",
	"dataloss", "unauthenticated",
}

// byCode judges an error by the first of its codes that has a known name.
func (n node) byCode() finding {
	if s := n.rpc; s.value.IsValid() {
		return n.byRPCStatus(integer(s.get(s.code)), func() string { return str(s.get(s.message)) })
	}
	if strings.HasPrefix(n.code.resultPackage(), "connectrpc.com/") {
		return n.byRPCStatus(integer(n.get(n.code)), n.err.Error)
	}
	codes := make([]reflect.Value, 0, 8) // on the stack
	for _, g := range n.codes {
		codes = append(codes, n.get(g))
	}
	for _, item := range elements(n.field("Errors")) { // Google
		codes = append(codes, Field(item, "Reason"))
	}
	message, refused := str(n.field("Message")), false
	for _, code := range codes {
		name := fold(nameOf(code))
		if name == "" {
			continue
		}
		f := byName(name)
		if f.Class == Unknown {
			f = n.byRPCName(name, n.ownText)
		}
		if f.Throttled && strings.HasPrefix(message, "Request too large") { // for a whole minute's tokens
			return permanent.by(serverCode)
		}
		if f.Class != Unknown {
			return f
		}
		refused = refused || namesARefusal(name)
	}
	if refused {
		return hopeless
	}
	return streamEvent(message)
}

// ownText returns the error's text, unless that would repeat a cause that has been
// judged already. Reading it at each link of a chain would take quadratic time.
func (n node) ownText() string {
	if n.below.Class != Unknown {
		return ""
	}
	return n.err.Error()
}

// nameOf returns a code that is a string, or the name of one that is a number.
func nameOf(code reflect.Value) string {
	if code.CanInt() || code.CanUint() {
		if s, ok := as[fmt.Stringer](code); ok {
			return s.String()
		}
	}
	return str(code)
}

// rpcStatus returns the *status.Status of an error, if it has one.
func (o object) rpcStatus() object {
	if s := o.get(o.grpcStatus); s.Kind() == reflect.Pointer && !s.IsNil() {
		return objectOf(s)
	}
	return object{}
}

// byRPCStatus judges a status of gRPC or connect, which is permanent unless it is
// known to pass.
func (n node) byRPCStatus(code int, message func() string) finding {
	name := "unknown"
	if 0 <= code && code < len(rpcCodes) {
		name = rpcCodes[code]
	}
	switch name {
	case "internal", "unknown", "canceled", "resourceexhausted", "invalidargument":
		// The client makes these up when a reply does not arrive whole.
		if containsAny(message(), "stream terminated by RST_STREAM", "server closed the stream without sending trailers",
			"protocol error: incomplete envelope", "protocol error: promised ") {
			return broken
		}
	}
	f := n.byRPCName(name, message)
	if f.Class == Unknown {
		f.Class = Permanent
	}
	return f
}

// byRPCName judges the folded name of a gRPC code.
func (n node) byRPCName(name string, message func() string) (f finding) {
	switch name {
	case "unavailable":
		f = transient
		if n.below.basis == badPeer || containsAny(message(), "x509: ", "tls: bad certificate", "tls: certificate required") {
			f = permanent.by(badPeer)
		}
	case "deadlineexceeded":
		f = transient
	case "resourceexhausted":
		switch {
		case n.detailWait().named:
			f = throttled
		case n.below.Class == Permanent:
			f = permanent
		case aboutSize(message()):
			f = permanent.by(serverCode) // over HTTP it comes with 429
		default:
			f = throttled
		}
	case "aborted", "internal", "unknown", "canceled", "cancelled": // too vague, alone
		if n.below.basis == brokenConn {
			f = broken
		} else if !strings.HasPrefix(name, "cancel") && n.detailWait().named {
			f = transient
		}
	case "invalidargument", "notfound", "alreadyexists", "permissiondenied", "failedprecondition",
		"outofrange", "unimplemented", "dataloss", "unauthenticated":
		f = permanent
	default:
		return f
	}
	f.Hint = n.detailWait().length
	return f
}

// aboutSize reports whether what is exhausted is room, which waiting does not bring back.
func aboutSize(message string) bool {
	message = strings.ToLower(message)
	if containsAny(message, "larger than", "too large", "too big", "message size", "maxbytes", "space exceeded", "no space") {
		return true
	}
	return containsAny(message, "maximum size", "max size", "size limit") && !containsAny(message, "queue", "pool") // those drain
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
