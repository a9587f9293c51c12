package classify

import (
	"io"
	"strings"
	"syscall"
)

// Nothing here answers NotApplied: clients redirect and retry underneath, so a
// refused dial may follow a write that was delivered.

// byWording judges an error that wraps nothing and shows nothing but its text, as one made by errors.New.
//
//nolint:errorlint // each error is looked at alone
func byWording(err error, onWire bool) Verdict {
	text := err.Error()
	switch {
	case err == io.EOF && !onWire:
		return unknown.by(bareEOF)
	case err == io.EOF, err == io.ErrUnexpectedEOF, onWire && begins(fold(text), wireFailures):
		return broken
	}
	if opening, _, ok := strings.Cut(text, ":"); ok && openings[opening] != nil {
		return openings.find(opening, text)
	}
	return sentinels.find(text, "")
}

// sentinels are known by their whole text. That is far cheaper than a comparison with each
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

// wireFailures begin the folded text of other errors that a request's connection gives.
const wireFailures = "connectionclosedbyforeignhost|" + // minio-go's words for io.EOF
	"useofclosednetworkconnection|malformedmimeheader:missingcolon|" + // the second is a reply cut in a header's name
	// Of a proxy's answer to CONNECT only the reason phrase is kept.
	"serviceunavailable|servicetemporarilyunavailable|badgateway|gatewaytimeout|internalservererror|requesttimeout|toomanyrequests|" +
	// A status line that was cut, unlike the greeting of a server that is not HTTP.
	`malformedhttpresponse"h"|malformedhttpresponse"ht|malformedhttpstatuscode""|malformedhttpstatuscode"2|` +
	`malformedhttpstatuscode"1|malformedhttpstatuscode"3|malformedhttpstatuscode"4|malformedhttpstatuscode"5`

// networkWords are how the standard library ends the text of a failure, on Unix and on Windows.
var networkWords = newTable(`
	broken connection refused if connect: |read: |syscall.Errno
	broken use of closed network connection if read tcp|write tcp
	broken connection reset by peer|software caused connection abort|broken pipe
	broken connection timed out|operation timed out|i/o timeout|host is down|no route to host
	broken network is unreachable|network is down|network dropped connection on reset
	broken cannot assign requested address|can't assign requested address // no local port is left
	broken An existing connection was forcibly closed by the remote host.
	broken An established connection was aborted by the software in your host machine.
	broken No connection could be made because the target machine actively refused it.
	broken unexpected EOF|server misbehaving|bad record MAC
	broken context deadline exceeded|context deadline exceeded (Client.Timeout exceeded while awaiting headers)
	broken TLS handshake timeout|timeout awaiting response headers|server closed idle connection|client connection lost
	broken unknown error general SOCKS server failure|unknown error connection refused|unknown error TTL expired // SOCKS
	broken unknown error network unreachable|unknown error host unreachable
	broken resource temporarily unavailable if syscall.Errno
	transient interrupted system call|too many open files|too many open files in system if syscall.Errno
	hopeless no such file or directory|permission denied|operation not permitted
	broken EOF if ": EOF // after the URL that a url.Error quotes`)

// ofErrno goes by the text, which is the same on every Unix, and by Winsock's numbers.
func ofErrno(e syscall.Errno) Verdict {
	switch e {
	case 10049, 10050, 10051, 10052, 10053, 10054, 10055, 10058, 10060, 10061, 10064, 10065:
		return broken
	}
	return networkWords.find(e.Error(), "syscall.Errno")
}
