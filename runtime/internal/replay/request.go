package replay

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/retrygen/retrygen/runtime/internal/arg"
)

var errNoGetBody = errors.New("it has a Body but no GetBody")

// A request gives each retry a copy of how it began, with a new body. So headers and cookies do not pile up.
type request struct {
	original, current *http.Request
	body              source // nil if GetBody has to do

	// How it began. This is cheaper than a clone, which only a retry needs.
	was    http.Request
	url    url.URL
	header []headerField
}

type headerField struct {
	name   string
	values []string
}

func newRequest(req *http.Request) source {
	r := &request{original: req, current: req, was: *req, header: make([]headerField, 0, len(req.Header))}
	if req.URL != nil {
		r.url = *req.URL
		r.was.URL = &r.url
	}
	for name, values := range req.Header {
		r.header = append(r.header, headerField{name, values})
	}
	if hasBody(req) && req.GetBody == nil {
		r.body = sourceOf(req.Body, false)
	}
	return r
}

func (r *request) again() (_ any, err error) {
	r.was.Header = http.Header{}
	for _, field := range r.header {
		r.was.Header[field.name] = field.values
	}
	next := CloneRequest(&r.was)
	switch {
	case !hasBody(next):
	case next.GetBody != nil:
		next.Body, err = next.GetBody()
	case r.body != nil:
		var body any
		body, err = r.body.again()
		next.Body, _ = body.(io.ReadCloser)
	default:
		err = errNoGetBody
	}
	if err == nil {
		r.current = next
	}
	return next, err
}

func (r *request) finish(end arg.End, sent bool) {
	last, own := r.current, r.original
	if !sent && end != arg.ToFallback && hasBody(last) { // as every client and transport does, even when it fails
		_ = last.Body.Close()
	}
	if r.body != nil {
		r.body.finish(end, sent)
	}
	if last == own || end == arg.ToFallback {
		return
	}
	if !maps.EqualFunc(own.Header, last.Header, slices.Equal) {
		own.Header = last.Header
	}
	if own.Host != last.Host || own.URL != nil && last.URL != nil && own.URL.String() != last.URL.String() {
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
