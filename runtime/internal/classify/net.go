package classify

import (
	"io"
	"io/fs"
	"net"
	"net/textproto"
	"os"
	"reflect"
	"strconv"
	"strings"
	"syscall"
)

// Nothing here answers NotApplied: clients redirect and retry underneath, so a
// refused dial may follow a write that was delivered.

func operation(e *net.OpError, below finding) finding {
	switch {
	case e.Op == "listen": // a fault of the program's own address
		return finding{}
	case e.Op == "dial" && strings.HasPrefix(e.Net, "unix") && os.IsNotExist(e.Err):
		return broken // a server removes its socket while it restarts
	}
	return below
}

// wrapsWire reports whether a client puts err around a failure of its connection, in
// place of a *url.Error or a *net.OpError. An io.EOF below it means a hang-up.
func wrapsWire(err, cause error) bool {
	if reflect.TypeOf(err) == errorfType {
		return strings.HasPrefix(err.Error(), "net/http: HTTP/1.x transport connection broken") || // from RoundTrip itself
			strings.HasPrefix(err.Error(), "an error happened during the ") // go-elasticsearch's typed API
	}
	pkg := shapeOf(reflect.TypeOf(err)).pkg
	if pkg == "github.com/go-faster/errors" { // ClickHouse's native protocol
		return cause == io.EOF && err.Error() == "read: EOF" //nolint:errorlint // each node is looked at alone
	}
	return strings.HasSuffix(pkg, "/sarama")
}

func network(n node) finding {
	if n.onWire && n.err == net.ErrClosed { //nolint:errorlint // each node is looked at alone
		return broken
	}
	switch n.value.Type().String() {
	case "*tls.CertificateVerificationError",
		"x509.UnknownAuthorityError", "x509.HostnameError", "x509.CertificateInvalidError":
		return permanent.by(badPeer)
	}
	switch e := n.err.(type) { //nolint:errorlint // each node is looked at alone
	case syscall.Errno:
		return errno(e)
	case *net.DNSError:
		switch {
		case e.IsNotFound:
			return permanent.by(badPeer)
		case e.IsTimeout, e.IsTemporary:
			return broken
		}
	case *net.AddrError:
		return permanent.by(badPeer)
	case textproto.ProtocolError: // a reply that was cut in the name of a header, or between CR and LF
		if n.onWire && strings.HasPrefix(string(e), "malformed MIME header") &&
			(strings.Contains(string(e), "missing colon") || strings.HasSuffix(string(e), `\r"`)) {
			return broken
		}
	case interface{ Timeout() bool }: // context.DeadlineExceeded too
		if e.Timeout() {
			return broken
		}
	}
	return finding{}
}

func errno(e syscall.Errno) finding {
	switch e {
	case syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE, syscall.ETIMEDOUT,
		syscall.EHOSTUNREACH, syscall.ENETUNREACH, syscall.ENETDOWN, syscall.ENETRESET, syscall.EADDRNOTAVAIL:
		return broken
	case 10049, 10050, 10051, 10052, 10053, 10054, 10060, 10061, 10064, 10065: // the same from Winsock
		return broken
	}
	if e.Error() == "host is down" { // EHOSTDOWN, which not every system declares
		return broken
	}
	if e.Is(fs.ErrNotExist) || e.Is(fs.ErrPermission) {
		return hopeless
	}
	return finding{}
}

// transportFailure knows the errors that net/http does not export, or flattens into text.
func transportFailure(text string, onWire bool) bool {
	if strings.HasPrefix(text, "http") {
		for _, prefix := range &transportFailures {
			if strings.HasPrefix(text, prefix) {
				return true
			}
		}
	}
	if !onWire {
		return false
	}
	if strings.HasPrefix(text, "Connection closed by foreign host") { // minio-go's words for io.EOF
		return true
	}
	// A status line that was cut, unlike the greeting of a server that is not HTTP.
	if line, ok := quotedAfter(text, "malformed HTTP response "); ok {
		return strings.HasPrefix("HTTP/1.1", line) || line == "HTTP/1.0" //nolint:gocritic // line is the prefix
	}
	if code, ok := quotedAfter(text, "malformed HTTP status code "); ok {
		return len(code) < 3 && strings.Trim(code, "0123456789") == ""
	}
	// Of a proxy's answer to CONNECT only the reason phrase is kept.
	switch fold(text) {
	case "serviceunavailable", "servicetemporarilyunavailable", "badgateway", "gatewaytimeout",
		"internalservererror", "requesttimeout", "toomanyrequests":
		return true
	}
	return false
}

var transportFailures = [...]string{
	"http: server closed idle connection",
	"http: unexpected EOF reading trailer",
	"http: suspiciously long trailer after chunked body", // also one that was cut
	"http2: client connection lost",
	"http2: client conn is closed",
	"http2: client conn not usable",
	"http2: client conn could not be established",
	"http2: Transport received Server's graceful shutdown GOAWAY",
	"http2: Transport received GOAWAY from server",
	"http2: Transport: cannot retry err [",
}

func quotedAfter(text, prefix string) (string, bool) {
	quoted, ok := strings.CutPrefix(text, prefix)
	if !ok {
		return "", false
	}
	s, err := strconv.Unquote(quoted)
	return s, err == nil
}

// http2 recognises a stream reset and GOAWAY by their fields, which net/http's
// private types share with those of golang.org/x/net/http2.
func http2(n node) finding {
	if n.has("StreamID", "Code") || n.has("LastStreamID", "ErrCode") {
		return broken
	}
	return finding{}
}
