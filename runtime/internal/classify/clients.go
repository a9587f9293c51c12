package classify

import (
	"database/sql/driver"
	"net"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// byMethods judges the clients that the general rules would misread, and that no table can describe.
func (n *node) byMethods() Verdict {
	// sarama and ClickHouse wrap the io.EOF of a hang-up in no network error.
	if n.below.basis == bareEOF && (contains(n.name, "/sarama.") || contains(n.name, "go-faster/") && n.err.Error() == "read: EOF") {
		return broken
	}
	switch e := n.err.(type) { //nolint:errorlint // each error is looked at alone
	case *net.DNSError:
		if e.IsNotFound {
			return permanent.by(badPeer)
		}
	case interface{ RedisError() }:
		text := strings.TrimPrefix(n.err.Error(), "EXECABORT Transaction discarded because of: ")
		word, _ := cutWord(text)
		return redisReplies.find(word, text).or(permanent) // redis.Nil too
	case labelled:
		return n.byMongo(e)
	case interface{ Code() int }:
		// The low byte of an extended code is "busy" or "locked", and the text tells SQLite from others.
		if code := e.Code() & 0xff; (code == 5 || code == 6) && contains(n.message(), sqliteLocks) {
			return notApplied
		}
	case interface{ Is(error) bool }:
		if n.below.Class == Unknown && e.Is(driver.ErrBadConn) {
			return transient
		}
	}
	return unknown
}

const sqliteLocks = "database is locked|table is locked|schema is locked|SQLITE_BUSY|SQLITE_LOCKED"

// redisReplies goes by the first word of a reply.
var redisReplies = newTable(`
	transient LOADING|READONLY|TRYAGAIN|CLUSTERDOWN|MASTERDOWN|NOREPLICAS|BUSY
	transient redis if redis: transaction failed // a watched key changed
	transient ERR if ERR max number of clients|-READONLY You can't write // the second in a script`)

type labelled interface{ HasErrorLabel(string) bool }

// mongoCodes say that a node is unreachable, stopping or not the primary. A failed
// read comes with one of them and no label.
var mongoCodes = []int{6, 7, 89, 91, 134, 189, 262, 9001, 10107, 11600, 11602, 13435, 13436}

var mongoLabels = []string{
	"RetryableWriteError", "RetryableError", "NetworkError", "TransientTransactionError", "UnknownTransactionCommitResult",
}

func (n *node) byMongo(e labelled) Verdict {
	server, ok := e.(interface{ HasErrorCode(int) bool })
	retryable := slices.ContainsFunc(mongoLabels, e.HasErrorLabel)
	switch {
	case retryable && e.HasErrorLabel("SystemOverloadedError"):
		return throttled
	case retryable, ok && slices.ContainsFunc(mongoCodes, server.HasErrorCode):
		return transient
	case ok:
		return n.below.or(permanent)
	}
	return unknown
}

// byTable looks the error's code up in the rows of its client. An empty code, or 0, is none.
func (n *node) byTable() Verdict {
	if n.client == nil {
		return unknown
	}
	code := reflect.Indirect(Field(n.value, n.key...))
	key := code.String() // <T Value>, unless it is a string
	if code.CanInt() || code.CanUint() {
		key = strconv.Itoa(integer(code))
	}
	if key == "" || key == "0" {
		return unknown
	}
	message := n.message()
	return n.client.find(key, message).or(n.client.find("*", message))
}
