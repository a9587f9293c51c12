package classify

import (
	"net/textproto"
	"strings"
)

// kafka judges the protocol's error codes. franz-go and kafka-go say for themselves
// which of the others pass, and sarama does not.
func kafka(n node) finding {
	code, path := n.value, n.pkg
	sarama := strings.HasSuffix(path, "/sarama")
	if strings.HasSuffix(path, "/franz-go/pkg/kerr") {
		code = n.field("Code")
	} else if !sarama && !strings.HasSuffix(path, "/kafka-go") {
		return finding{}
	}
	if !code.CanInt() {
		return finding{}
	}
	switch code.Int() {
	case 3, 100: // no such topic, which the clients call retriable in case it is being created
		return permanent
	case 89: // over a quota
		return throttled
	case 2, 5, 6, 7, 8, 9, 13, 56, // damaged in transit, or the leader, a broker, the network or a disk is away
		14, 15, 16, 41, // the coordinator or the controller is moving
		19, 20, // too few replicas
		74, 75, 78, 80, 83, 88: // an election or a commit is under way
		return transient
	}
	if ownWord(n).Class == Unknown {
		return permanent
	}
	return transient
}

// amqp goes by the code, because Recover is true for "not found" and Temporary for
// "content too large".
func amqp(n node) finding {
	if !n.has("Recover", "Server", "Reason", "Code") {
		return finding{}
	}
	fromServer, _ := as[bool](n.field("Server"))
	switch integer(n.field("Code")) {
	case 320, 506, 541: // connection closed by force, out of resources, internal error
		return transient
	case 501, 504: // from the client: the connection broke, or it or its channel is closed
		if !fromServer && !strings.HasPrefix(str(n.field("Reason")), "frame ") {
			return transient
		}
	}
	return permanent
}

// jetStream goes by the error code, because the status is 503 for "not enabled" too.
func jetStream(n node) finding {
	if !strings.HasPrefix(n.pkg, "github.com/nats-io/") {
		return finding{}
	}
	const temporarilyUnavailable, notLeader, streamOffline = 10008, 10009, 10118
	switch code := integer(n.field("ErrorCode")); {
	case code == temporarilyUnavailable, code == notLeader, code == streamOffline, n.err.Error() == "nats: no response from stream":
		return transient
	case code != 0 && integer(n.field("Code")) == 429:
		return throttled
	case code != 0:
		return permanent
	}
	return finding{}
}

// smtp judges a reply of SMTP or FTP, where 4xx passes and 5xx does not.
func smtp(n node) finding {
	e, ok := n.err.(*textproto.Error) //nolint:errorlint // each node is looked at alone
	switch {
	case ok && e.Code/100 == 4:
		return transient
	case ok && e.Code/100 == 5:
		return permanent
	}
	return finding{}
}
