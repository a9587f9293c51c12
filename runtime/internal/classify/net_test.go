package classify_test

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/classify"
)

// post returns the error of a request, or of reading its response.
func post(client *http.Client, url string, body io.Reader) error {
	defer client.CloseIdleConnections()
	resp, err := client.Post(url, "text/plain", body)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	_, err = io.ReadAll(resp.Body)
	return err
}

func TestRefusedDialIsTransientAndProvesNothing(t *testing.T) {
	// The local end of a connection holds a port on which nobody listens.
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	conn := must(net.Dial("tcp", l.Addr().String()))
	defer conn.Close()
	wantClass(t, post(&http.Client{Transport: &http.Transport{}}, "http://"+conn.LocalAddr().String(), nil), classify.Transient)
}

func TestBrokenConnectionIsTransient(t *testing.T) {
	for name, fault := range map[string]func(*net.TCPConn){
		"closed":            func(*net.TCPConn) {},
		"reset":             func(c *net.TCPConn) { _ = c.SetLinger(0) },
		"headers cut short": func(c *net.TCPConn) { _, _ = io.WriteString(c, "HTTP/1.1 200 OK\r\nServer: x\r\n") },
		"body cut short":    func(c *net.TCPConn) { _, _ = io.WriteString(c, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf") },
	} {
		t.Run(name, func(t *testing.T) {
			s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				conn, _, _ := w.(http.Hijacker).Hijack()
				defer conn.Close()
				fault(conn.(*net.TCPConn))
			}))
			defer s.Close()
			wantClass(t, post(s.Client(), s.URL, nil), classify.Transient)
		})
	}
}

func TestTimeoutsAndBrokenPipesAreTransient(t *testing.T) {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	conn := must(net.Dial("tcp", l.Addr().String()))
	defer conn.Close()

	_ = conn.SetReadDeadline(time.Now())
	_, err := conn.Read(make([]byte, 1))
	wantClass(t, err, classify.Transient)

	must(l.Accept()).Close()
	for err = nil; err == nil; {
		_, err = conn.Write([]byte("anyone?"))
	}
	wantClass(t, err, classify.Transient)

	for _, client := range []*http.Client{
		{Transport: &http.Transport{}, Timeout: time.Millisecond},
		{Transport: &http.Transport{ResponseHeaderTimeout: time.Millisecond}},
	} {
		wantClass(t, post(client, "http://"+l.Addr().String(), nil), classify.Transient)
	}
	wantClass(t, post(&http.Client{Transport: &http.Transport{TLSHandshakeTimeout: time.Millisecond}}, "https://"+l.Addr().String(), nil), classify.Transient)
}

func TestBadCertificateIsPermanent(t *testing.T) {
	s := httptest.NewUnstartedServer(http.NotFoundHandler())
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	roots := s.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	for name, config := range map[string]*tls.Config{
		"unknown authority": {},
		"wrong host":        {RootCAs: roots, ServerName: "other.invalid"},
		"expired":           {RootCAs: roots, Time: func() time.Time { return time.Now().AddDate(500, 0, 0) }},
	} {
		t.Run(name, func(t *testing.T) {
			wantClass(t, post(&http.Client{Transport: &http.Transport{TLSClientConfig: config}}, s.URL, nil), classify.Permanent)
		})
	}
}

func TestNamesAndAddresses(t *testing.T) {
	_, noPort := net.Dial("tcp", "127.0.0.1")
	wantClass(t, noPort, classify.Permanent)
	for dns, want := range map[*net.DNSError]classify.Class{
		{Err: "no such host", IsNotFound: true}:        classify.Permanent,
		{Err: "i/o timeout", IsTimeout: true}:          classify.Transient,
		{Err: "server misbehaving", IsTemporary: true}: classify.Transient,
		{Err: "canceled", UnwrapErr: context.Canceled}: classify.Unknown,
	} {
		wantClass(t, &net.OpError{Op: "dial", Err: dns}, want)
	}
}

// replyWith returns the address of a server that answers any request with text, and hangs up.
func replyWith(t *testing.T, text string) string {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, text)
	}))
	t.Cleanup(s.Close)
	return s.URL
}

func TestReplyCutAtAnyByteIsTransient(t *testing.T) {
	for _, reply := range []string{
		"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 5\r\n\r\nwhole",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nTrailer: Sum\r\n\r\n5\r\nwhole\r\n0\r\nSum: 1\r\n\r\n",
	} {
		for n := range len(reply) {
			wantClass(t, post(&http.Client{Transport: &http.Transport{}}, replyWith(t, reply[:n]), nil), classify.Transient)
		}
	}
}

func TestCutReplyIsTransientStraightFromTheTransport(t *testing.T) {
	_, err := new(http.Transport).RoundTrip(must(http.NewRequest(http.MethodGet, replyWith(t, "HTTP/1.1 200 OK\r\nConte"), nil)))
	wantClass(t, err, classify.Transient)
}

func TestServerOfAnotherProtocolIsNotRetried(t *testing.T) {
	for _, greeting := range []string{"SSH-2.0-OpenSSH\r\n", "220 mail ESMTP\r\n", "+OK go\r\n", "-ERR unknown command\r\n"} {
		wantClass(t, post(&http.Client{Transport: &http.Transport{}}, replyWith(t, greeting), nil), classify.Unknown)
	}
}

func TestProxysAnswerToConnect(t *testing.T) {
	for status, want := range map[string]classify.Class{
		"503 Service Unavailable": classify.Transient, "504 Gateway Time-out": classify.Transient,
		"403 Forbidden": classify.Unknown, "407 Proxy Authentication Required": classify.Unknown,
	} {
		proxy := must(url.Parse(replyWith(t, "HTTP/1.1 "+status+"\r\n\r\n")))
		wantClass(t, post(&http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}, "https://"+proxy.Host, nil), want)
	}
	wantClass(t, errors.New("Service Unavailable"), classify.Unknown)
}

func TestMissingSocketIsTransientAndMissingFileIsNot(t *testing.T) {
	t.Chdir(t.TempDir()) // a socket's path must be short
	_, err := net.Dial("unix", "socket")
	wantClass(t, err, classify.Transient)
	_, err = os.Open("socket")
	wantClass(t, err, classify.Unknown)
}

func TestClosedConnectionIsTransientOnlyUnderARequest(t *testing.T) {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	conn := must(net.Dial("tcp", l.Addr().String()))
	conn.Close()
	l.Close()
	_, err := conn.Write([]byte("request"))
	wantClass(t, err, classify.Transient)
	_, err = l.Accept()
	wantClass(t, err, classify.Unknown)
	wantClass(t, net.ErrClosed, classify.Unknown)
}

func TestErrnosThatCallThemselvesTemporaryAreTransient(t *testing.T) {
	for errno := range syscall.Errno(200) {
		if errno.Temporary() {
			wantClass(t, os.NewSyscallError("read", errno), classify.Transient)
		}
	}
	wantClass(t, syscall.ENOSPC, classify.Unknown)
}

func TestNoPortLeftAndHostDownAreTransient(t *testing.T) {
	for _, errno := range []syscall.Errno{syscall.EADDRNOTAVAIL, syscall.EHOSTDOWN} {
		wantClass(t, &net.OpError{Op: "dial", Err: os.NewSyscallError("connect", errno)}, classify.Transient)
	}
	wantClass(t, &net.OpError{Op: "listen", Err: os.NewSyscallError("bind", syscall.EADDRNOTAVAIL)}, classify.Unknown)
}
