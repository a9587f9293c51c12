package classify

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
)

// client judges the errors of the clients that the general rules would misread.
func client(n node) finding {
	switch e := n.err.(type) { //nolint:errorlint // each node is looked at alone
	case interface{ SQLState() string }:
		state := e.SQLState()
		if phrases("25006|53300|57P03").equal(state) && hidesNoTry(n) {
			return notApplied
		}
		return postgresStates.find(state, n.str("Message"))
	case interface{ RedisError() }:
		text := strings.TrimPrefix(n.err.Error(), "EXECABORT Transaction discarded because of: ")
		word, _ := cutWord(text)
		return redisReplies.find(word, text)
	case labelled:
		return mongo(n, e)
	}
	number := cmp.Or(n.integer(n.server.member), integer(n.value))
	switch {
	case n.server.table != nil && number != 0:
		return n.server.number(number, n.str("Message")+n.str("Reason")).or(ownWord(n)).or(permanent)
	case n.has("StreamID", "Code"), n.has("LastStreamID", "ErrCode"): // an HTTP/2 reset or GOAWAY, of net/http or x/net
		return broken
	case n.from("nats-io/|.connLockError|/go-mssqldb.StreamError") && n.below.Class == Unknown: // these have only a text
		return plain(n.err, false)
	case n.from("ClockSkewError"): // the AWS SDK has corrected its clock, if it calls this retryable
		return ownWord(n)
	case n.has("errDef"): // of an HTTP status, Docker's client keeps only a kind of error
		return types.find(n.child("errDef").name, "").or(permanent)
	}
	return sqlite(n)
}

// hidesNoTry reports whether the error is of a driver and version that were checked. Other drivers, and
// pgx 5.9 to 5.12, can return driver.ErrBadConn for a statement that has committed. database/sql then
// tries again, so a refused login or a standby's refusal may follow a write. The version is read from the
// path of the driver's source, because a test's build information lists no modules.
func hidesNoTry(n node) bool {
	m, _ := n.value.Type().MethodByName("SQLState")
	pc := m.Func.Pointer()
	file, _ := runtime.FuncForPC(pc).FileLine(pc)
	return strings.Contains(file, "jackc/pgx/v5@v5.13.")
}

// sqlite finds "busy" (5) and "locked" (6) in the low byte of an extended code. The text tells SQLite
// from any other error with such a code, but for an RPC status that quotes it.
func sqlite(n node) finding {
	code := n.integer("Code")
	if method := n.get("Code()"); method.CanInt() {
		code = integer(method)
	}
	if code &= 0xff; (code == 5 || code == 6) && n.has("Code") == n.has("ExtendedCode") &&
		phrases("database is locked|table is locked|schema is locked|SQLITE_BUSY|SQLITE_LOCKED").in(n.err.Error()) {
		return notApplied
	}
	return unknown
}

type labelled interface{ HasErrorLabel(string) bool }

func mongo(n node, e labelled) finding {
	server, ok := e.(interface{ HasErrorCode(int) bool })
	retryable := slices.ContainsFunc(mongoLabels, e.HasErrorLabel)
	switch {
	case n.below.basis == badPeer:
	case retryable && e.HasErrorLabel("SystemOverloadedError"):
		return throttled
	case retryable, ok && slices.ContainsFunc(mongoCodes, server.HasErrorCode):
		return transient
	case ok:
		return n.below.or(permanent)
	}
	return unknown
}

// types are known by their names alone.
var types = newTable(`
	bad-peer crypto/tls.CertificateVerificationError|net.AddrError
	bad-peer crypto/x509.UnknownAuthorityError|crypto/x509.HostnameError|crypto/x509.CertificateInvalidError
	permanent modernc.org/sqlite.Error|github.com/mattn/go-sqlite3.Error // unless busy or locked
	transient github.com/containerd/errdefs.errUnavailable|github.com/docker/docker/errdefs.errUnavailable
	transient github.com/containerd/errdefs.errInternal // any 5xx but 501 and 503
	throttled github.com/containerd/errdefs.errResourceExhausted`)

// openings are known by the text before the first colon.
var openings = newTable(`
	broken http if http: server closed idle connection|http: unexpected EOF reading trailer
	broken http if http: suspiciously long trailer after chunked body // also one that was cut
	broken http2 if client connection lost|client conn is closed|client conn not usable|conn could not be established
	broken http2 if Server's graceful shutdown GOAWAY|received GOAWAY from server|Transport: cannot retry err [
	broken Invalid TDS stream if EOF|read tcp|i/o timeout|connection reset // go-mssqldb
	transient clickhouse if clickhouse: acquire conn timeout
	transient Cannot connect to the Docker daemon at unix|Cannot connect to the Docker daemon at tcp
	transient Cannot connect to the Docker daemon at http|Cannot connect to the Docker daemon at npipe
	// The SDKs of OpenAI and Anthropic quote the JSON of an error event.
	permanent! received error while streaming if "insufficient_quota"|_spend_limit_reached"
	throttled received error while streaming if "rate_limit_error"|"rate_limit_exceeded"|"slow_down"
	transient received error while streaming if "overloaded_error"|"api_error"|"timeout_error"
	transient received error while streaming if "server_error"|"server_is_overloaded"|"service_unavailable"|"internal_error"`)

func byOpening(text string) finding {
	opening, _, _ := strings.Cut(text, ":")
	return openings.find(opening, text)
}

// sentinels are errors made by errors.New. Text is far cheaper than a comparison with each
// value, and the only way to know a client's.
var sentinels = newTable(`
	hopeless context canceled|file does not exist|permission denied|invalid argument
	permanent sql: no rows in result set
	tx-done sql: transaction has already been committed or rolled back
	transient driver: bad connection // drivers report it after a commit too
	transient invalid connection // go-sql-driver/mysql
	transient conn closed|read only connection|server is in standby mode // pgx; the last two while there is no primary
	transient redis: connection pool timeout|redis: connection pool exhausted
	transient redis: all sentinels specified in configuration are unreachable
	transient server selection timeout // MongoDB
	transient gocql: no response received from cassandra within timeout period|gocql: no hosts available in the pool
	transient gocql: too many query timeouts on the connection|gocql: connection closed waiting for response
	transient gocql: no streams available on connection
	transient nats: timeout|nats: no responders available for request|nats: no servers available for connection
	transient nats: connection reconnecting|nats: stale connection|nats: server is disconnected
	transient nats: outbound buffer limit exceeded|nats: server maximum connections exceeded|nats: no response from stream
	transient kafka: client has run out of available brokers to talk to|kafka: broker not connected // sarama
	transient kafka: controller is not available
	transient records have timed out before they were able to be produced // franz-go
	transient record failed after being retried too many times`)
