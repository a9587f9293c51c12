package classify

import (
	"io"
	"strconv"
	"strings"
)

// sentinel judges an error made by errors.New. It goes by text first, which is far
// cheaper than a comparison with each value, and the only way to know a client's.
//
//nolint:errorlint // each node is looked at alone
func sentinel(err error, onWire bool) finding {
	text := err.Error()
	switch text {
	case "EOF":
		switch {
		case err != io.EOF:
		case onWire: // the peer hung up
			return broken
		default: // a stream has ended
			return permanent
		}
	case "unexpected EOF":
		if err == io.ErrUnexpectedEOF {
			return broken
		}
	case "context canceled", "file does not exist", "permission denied", "invalid argument":
		return hopeless
	case "sql: no rows in result set":
		return permanent
	case "sql: transaction has already been committed or rolled back":
		return permanent.by(txDone)
	case "driver: bad connection", // drivers report it after a commit too
		"invalid connection", // go-sql-driver/mysql
		"conn closed",        // pgx
		"redis: connection pool timeout", "redis: connection pool exhausted",
		"server selection timeout", // MongoDB
		"gocql: no response received from cassandra within timeout period", "gocql: too many query timeouts on the connection",
		"gocql: connection closed waiting for response", "gocql: no streams available on connection",
		"gocql: no hosts available in the pool",
		"nats: timeout", "nats: no responders available for request", "nats: no servers available for connection",
		"nats: connection reconnecting", "nats: stale connection", "nats: server is disconnected",
		"nats: outbound buffer limit exceeded", "nats: server maximum connections exceeded",
		"kafka: client has run out of available brokers to talk to", "kafka: broker not connected", // sarama
		"kafka: controller is not available",
		"records have timed out before they were able to be produced", // franz-go
		"record failed after being retried too many times":
		return transient
	}
	switch {
	case transportFailure(text, onWire):
		return broken
	case strings.HasPrefix(text, "clickhouse: acquire conn timeout"), strings.HasPrefix(text, "Cannot connect to the Docker daemon"):
		return transient
	}
	// stripe-go, when a proxy answers in HTML.
	if rest, ok := strings.CutPrefix(text, "Couldn't deserialize JSON (response status: "); ok {
		digits, _, _ := strings.Cut(rest, ",")
		code, _ := strconv.Atoi(digits)
		return finding{Verdict: Reply{Status: code}.Verdict()}
	}
	return streamEvent(text)
}
