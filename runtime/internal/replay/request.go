package replay

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"

	"github.com/retrygen/retrygen/runtime/internal/inspect"
)

var errNoGetBody = errors.New("it has a Body but no GetBody")

// A request is how an [http.Request] began. That is cheaper than a clone, which only a retry needs.
type request struct {
	original *http.Request
	was      http.Request
	url      url.URL
	header   inspect.Few[headerField]
}

type headerField struct {
	name   string
	values []string
}

// take records req, and returns its body unless GetBody can replace that.
func (r *request) take(req *http.Request) io.Reader {
	r.original, r.was = req, *req
	if req.URL != nil {
		r.url = *req.URL
	}
	for name, values := range req.Header {
		r.header.Add(headerField{name, values})
	}
	if req.GetBody != nil {
		return nil
	}
	return req.Body
}

// again returns a copy of how the request began, so that headers and cookies do not pile up.
// Its body is from GetBody, or else from body, which may be nil.
func (r *request) again(body source) (_ *http.Request, err error) {
	if r.was.URL != nil {
		r.was.URL = &r.url
	}
	r.was.Header = http.Header{}
	for _, field := range r.header.All() {
		r.was.Header[field.name] = field.values
	}
	next := CloneRequest(&r.was)
	switch {
	case !hasBody(next):
	case next.GetBody != nil:
		next.Body, err = next.GetBody()
	case body != nil:
		var reader io.Reader
		reader, err = body.again()
		next.Body, _ = reader.(io.ReadCloser)
	default:
		err = errNoGetBody
	}
	return next, err
}

// finish closes the body of last unless an attempt has sent that, and gives the original the header
// and the address of last. It writes only what differs, since a request that is only read may be shared.
func (r *request) finish(last *http.Request, sent bool) {
	if !sent && hasBody(last) {
		_ = last.Body.Close() // as every client and transport does, even when it fails
	}
	own := r.original
	if last == own {
		return
	}
	if !maps.EqualFunc(own.Header, last.Header, slices.Equal) {
		own.Header = last.Header
	}
	if own.Host != last.Host || !reflect.DeepEqual(own.URL, last.URL) {
		own.Host, own.URL = last.Host, last.URL
	}
}

func hasBody(req *http.Request) bool { return req.Body != nil && req.Body != http.NoBody }

// CloneRequest is req.Clone, but shares the trailer, which callers fill in while the body is read.
func CloneRequest(req *http.Request) *http.Request {
	if req == nil {
		return nil
	}
	clone := *req
	clone.Trailer = nil // it may be being written
	out := clone.Clone(req.Context())
	out.Trailer = req.Trailer
	return out
}
