package replay

import (
	"errors"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/runtime/internal/arg"
)

var errNoGetBody = errors.New("it has a Body but no GetBody")

// A request gives each retry a copy with a new body.
type request[T any] struct {
	slot              *T
	original, current *http.Request
	sent              bool // an attempt has taken the current body, and closes it

	// header is that of a request in a field before any attempt, since not every
	// wrapper clones such a request.
	header http.Header
}

func newRequest[T any](name string, slot *T, req *http.Request) arg.Arg {
	inField := strings.Contains(name, ".")
	if !inField && !hasBody(req) {
		return arg.New(arg.Borrowed, "", nil)
	}
	r := &request[T]{slot: slot, original: req, current: req}
	if inField {
		r.header = req.Header.Clone()
	}
	if hasBody(req) {
		return replay(name, r)
	}
	return share(name, r)
}

func (r *request[T]) Start() { r.sent = true }

func (r *request[T]) Rewind() (err error) {
	grown := r.header != nil && !maps.EqualFunc(r.header, r.current.Header, slices.Equal)
	if !r.sent || !grown && !hasBody(r.original) {
		return nil
	}
	next := *r.original
	if grown || r.current != r.original && r.header != nil {
		next.Header = r.header.Clone()
	}
	if hasBody(&next) {
		if next.GetBody == nil {
			return errNoGetBody
		}
		if next.Body, err = next.GetBody(); err != nil {
			return err
		}
	}
	r.current, r.sent = &next, false
	*r.slot = any(r.current).(T)
	return nil
}

func (r *request[T]) Finish(fallback bool) {
	if fallback {
		return
	}
	if !r.sent && hasBody(r.current) { // as every client and transport does, even when it fails
		_ = r.current.Body.Close()
	}
	if r.current != r.original {
		*r.slot = any(r.original).(T)
	}
}

func hasBody(req *http.Request) bool { return req != nil && req.Body != nil && req.Body != http.NoBody }

// CloneRequest returns a copy of req for one attempt, since a client writes to the
// header of the request that it sends. The copy shares the trailer, which callers
// fill in while the body is read. A nil request stays nil.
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

// CloneRequests points *param at a copy of itself in which the requests at path, such
// as "in.Req", are clones. takeBack undoes that.
func CloneRequests(path string, param any) (takeBack func()) {
	variable, fields := reflect.ValueOf(param).Elem(), fieldsOf(path)
	if set, lendable := survey(variable, fields); !set || !lendable {
		return func() {}
	}
	return lend(variable, fields, func(v reflect.Value) reflect.Value {
		if req, ok := reflect.TypeAssert[*http.Request](v); ok {
			return reflect.ValueOf(CloneRequest(req))
		}
		return v
	})
}
