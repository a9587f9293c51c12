package classify

import (
	"database/sql/driver"
	"io"
	"net"
	"syscall"
)

// Nothing here answers NotApplied: clients redirect and retry underneath, so a
// refused dial may follow a write that was delivered.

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
	hopeless no such file or directory|permission denied|operation not permitted
	broken EOF if ": EOF // after the URL that a url.Error quotes`)

var winsockNumbers = newTable("broken 10049|10050|10051|10052|10053|10054|10055|10058|10060|10061|10064|10065")

// wireFailures begin the folded text of other errors that a request's connection gives.
const wireFailures phrases = "connectionclosedbyforeignhost|" + // minio-go's words for io.EOF
	// Of a proxy's answer to CONNECT only the reason phrase is kept.
	"serviceunavailable|servicetemporarilyunavailable|badgateway|gatewaytimeout|internalservererror|requesttimeout|toomanyrequests|" +
	// A status line that was cut, unlike the greeting of a server that is not HTTP.
	`malformedhttpresponse"h"|malformedhttpresponse"ht|malformedhttpstatuscode""|malformedhttpstatuscode"2|` +
	`malformedhttpstatuscode"1|malformedhttpstatuscode"3|malformedhttpstatuscode"4|malformedhttpstatuscode"5`

// plain judges an error that has nothing but its text, as one made by errors.New.
//
//nolint:errorlint // each node is looked at alone
func plain(err error, onWire bool) finding {
	text := err.Error()
	switch {
	case err == io.EOF && !onWire:
		return finding{basis: bareEOF}
	case err == io.EOF, err == io.ErrUnexpectedEOF, onWire && wireFailures.begin(fold(text)):
		return broken
	}
	return sentinels.find(text, "").or(byOpening(text))
}

// wireWrappers begin the text that RoundTrip itself and go-elasticsearch's typed API put around a
// failure of the connection, in place of a *url.Error.
const wireWrappers phrases = "net/http: HTTP/1.x transport connection broken|an error happened during the "

//nolint:errorlint // each node is looked at alone
func network(n node) finding {
	switch {
	case n.onWire && n.err == net.ErrClosed,
		n.onWire && phrases(`header: missing colon|\r"`).in(str(n.value)),                                        // a reply cut in a header's name, or before LF
		n.below.basis == bareEOF && (n.from("/sarama.") || n.from("go-faster/") && n.err.Error() == "read: EOF"): // ClickHouse
		return broken
	}
	switch e := n.err.(type) {
	case syscall.Errno:
		return networkWords.find(e.Error(), n.name).or(winsockNumbers.number(int(e), ""))
	case *net.DNSError:
		if e.IsNotFound {
			return permanent.by(badPeer)
		}
	case interface{ Timeout() bool }: // context.DeadlineExceeded too
		if e.Timeout() {
			return broken
		}
	case interface{ Is(error) bool }:
		if n.below.Class == Unknown && e.Is(driver.ErrBadConn) {
			return transient
		}
	}
	return unknown
}
