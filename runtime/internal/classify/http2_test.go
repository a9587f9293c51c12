package classify_test

import (
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/retrygen/retrygen/runtime/internal/classify"
)

// HTTP/2 frame types, error codes and flags.
const (
	frameData, frameReset, frameSettings, frameGoAway = 0, 3, 4, 7
	noError, internalError, refusedStream             = 0, 2, 7
	flagEndStream                                     = 1
)

func frame(kind byte, stream uint32, words ...uint32) []byte {
	b := []byte{0, 0, byte(4 * len(words)), kind, 0}
	for _, word := range append([]uint32{stream}, words...) {
		b = binary.BigEndian.AppendUint32(b, word)
	}
	return b
}

// answerWith serves one HTTP/2 connection: it meets the first request with reply, and hangs up.
// It reads the request to its end first, since a client that is still writing may report that failure instead.
func answerWith(l net.Listener, reply []byte) {
	conn, err := l.Accept()
	if err != nil {
		return
	}
	defer conn.Close()
	_, _ = conn.Write(frame(frameSettings, 0))
	_, _ = io.CopyN(io.Discard, conn, int64(len("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")))
	for header := make([]byte, 9); header[3] != frameData || header[4]&flagEndStream == 0; {
		if _, err := io.ReadFull(conn, header); err != nil {
			return
		}
		_, _ = io.CopyN(io.Discard, conn, int64(binary.BigEndian.Uint32(header)>>8))
	}
	_, _ = conn.Write(reply)
	_ = conn.(*net.TCPConn).CloseWrite()
	_, _ = io.Copy(io.Discard, conn)
}

func TestHTTP2ResetAndGoAwayAreTransient(t *testing.T) {
	for name, c := range map[string]struct {
		reply []byte
		text  string
	}{
		"reset":                     {frame(frameReset, 1, internalError), "INTERNAL_ERROR"},
		"refused stream":            {frame(frameReset, 1, refusedStream), "REFUSED_STREAM"},
		"GOAWAY after the request":  {frame(frameGoAway, 0, 1, noError), "GOAWAY"},
		"GOAWAY before the request": {frame(frameGoAway, 0, 0, noError), "GOAWAY"},
		"GOAWAY with an error":      {frame(frameGoAway, 0, 0, internalError), "GOAWAY"},
		"hang-up":                   {nil, "EOF"},
	} {
		t.Run(name, func(t *testing.T) {
			l := must(net.Listen("tcp", "127.0.0.1:0"))
			defer l.Close()
			go answerWith(l, c.reply)
			transport := &http.Transport{Protocols: new(http.Protocols)}
			transport.Protocols.SetUnencryptedHTTP2(true)
			// net/http cannot replay this body, so it reports the first failure.
			err := post(&http.Client{Transport: transport}, "http://"+l.Addr().String(), io.MultiReader(strings.NewReader("data")))
			wantClass(t, err, classify.Transient)
			if !strings.Contains(err.Error(), c.text) {
				t.Errorf("error %q does not mention %s", err, c.text)
			}
		})
	}
}
