package classify

import (
	"slices"
	"strings"
)

// These clients retry by themselves unless told not to, so nothing here is NotApplied.

func redis(n node) finding {
	if _, ok := n.err.(interface{ RedisError() }); !ok {
		return finding{}
	}
	text := strings.TrimPrefix(n.err.Error(), "EXECABORT Transaction discarded because of: ")
	switch code, _, _ := strings.Cut(text, " "); code {
	case "LOADING", "READONLY", "TRYAGAIN", "CLUSTERDOWN", "MASTERDOWN", "NOREPLICAS", "BUSY":
		return transient
	}
	if text == "redis: transaction failed" || // a watched key changed
		strings.HasPrefix(text, "ERR max number of clients") ||
		strings.Contains(text, "-READONLY You can't write") { // in a script
		return transient
	}
	return permanent // redis.Nil too
}

// mongoCodes say that a node is unreachable, stopping or not the primary. A failed
// read comes with one of them and no label.
var mongoCodes = []int{6, 7, 89, 91, 134, 189, 262, 9001, 10107, 11600, 11602, 13435, 13436}

func mongo(n node) finding {
	e, ok := n.err.(interface{ HasErrorLabel(string) bool })
	if !ok || n.below.basis == badPeer {
		return finding{}
	}
	if slices.ContainsFunc([]string{
		"RetryableWriteError", "RetryableError", "NetworkError", "TransientTransactionError", "UnknownTransactionCommitResult",
	}, e.HasErrorLabel) {
		if e.HasErrorLabel("SystemOverloadedError") {
			return throttled
		}
		return transient
	}
	server, ok := n.err.(interface{ HasErrorCode(int) bool })
	switch {
	case ok && slices.ContainsFunc(mongoCodes, server.HasErrorCode):
		return transient
	case ok && n.below.Class == Unknown:
		return permanent
	}
	return finding{}
}

func cassandra(n node) finding {
	e, ok := n.err.(interface {
		Code() int
		Message() string
	})
	if !ok || !strings.Contains(n.pkg, "gocql") {
		return finding{}
	}
	switch e.Code() {
	case 0x1001: // overloaded
		return throttled
	case 0x1000, 0x1002, 0x1100, 0x1200, 0x1700: // too few replicas, starting, write and read timeouts, outcome unknown
		return transient
	}
	return permanent
}

// clickHouse outranks an HTTP status, which is 500 for many an invalid query.
func clickHouse(n node) finding {
	if !n.has("Code", "Name", "StackTrace", "Nested") {
		return finding{}
	}
	switch integer(n.field("Code")) {
	case 202, 745: // too many simultaneous queries, server overloaded
		return throttled.by(serverCode)
	case 252: // too many parts to merge, unless one insert spans too many partitions
		if !strings.Contains(str(n.field("Message")), "Too many partitions") {
			return throttled.by(serverCode)
		}
	case 203, 209, 210, 279, // no free connection, socket timeout, network error, no replica answered
		473, 733, // a lock was not had in time, the table is restarting
		242, 285, 319, 999: // read-only replica, too few replicas, outcome unknown, Keeper
		return transient.by(serverCode)
	}
	return permanent.by(serverCode)
}
