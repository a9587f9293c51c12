package retryhttp

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"time"
)

// peekBytes is how much of a body is searched for an RPC status.
const peekBytes = 4 << 10

// mayBeRPCStatus reports whether a 429 may stand for the RPC code ResourceExhausted,
// which connect, for one, sends when the handler has run and its reply is too large.
// The caller of RoundTrip can still read the whole body.
func mayBeRPCStatus(resp *http.Response) bool {
	if resp.Header.Get("Grpc-Status") != "" || strings.HasPrefix(resp.Header.Get("Content-Type"), "application/grpc") {
		return true
	}
	if resp.Body == nil || resp.Body == http.NoBody {
		return false
	}
	body := &peekedBody{ReadCloser: resp.Body, done: make(chan struct{})}
	resp.Body = body
	go func() {
		defer close(body.done)
		_, body.err = io.CopyN(&body.head, body.ReadCloser, peekBytes)
	}()
	select {
	case <-body.done:
	case <-time.After(bodyTime):
		return true
	}
	text := strings.ToLower(strings.Join(strings.Fields(body.head.String()), ""))
	return body.err != nil && body.err != io.EOF || //nolint:errorlint // a reader ends with the bare value
		strings.Contains(text, `"resource_exhausted"`) || // connect, twirp, Google
		strings.Contains(text, `"code":8,`) || strings.Contains(text, `"code":8}`) // grpc-gateway
}

// A peekedBody has its start read ahead of its caller.
type peekedBody struct {
	io.ReadCloser
	done chan struct{} // closed once head and err are set
	head bytes.Buffer
	err  error // what cut the head short
}

func (b *peekedBody) Read(p []byte) (int, error) {
	<-b.done
	switch {
	case b.head.Len() > 0:
		return b.head.Read(p)
	case b.err != nil:
		return 0, b.err
	}
	return b.ReadCloser.Read(p)
}
