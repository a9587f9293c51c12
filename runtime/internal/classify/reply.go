package classify

import (
	"cmp"
	"context"
	"reflect"
)

// A Header is an http.Header.
type Header = map[string][]string

// A Reply is what a client has kept of an HTTP response. What it has not kept is zero.
type Reply struct {
	Status int
	Header Header
	Holder reflect.Value // the struct that has the header, or a pointer to it

	request request
}

type request interface{ Context() context.Context }

// Tries returns how many tries an SDK had made with the request of r, or 0 if it does not say.
func (r Reply) Tries() int {
	h := objectOf(reflect.ValueOf(r.request)).ownReply().Header
	return int(max(count(first(h, "X-Stainless-Retry-Count"))+1, count(wordAfter(first(h, "Amz-Sdk-Request"), "attempt="))))
}

// ReplyIn finds the HTTP response in a client's result or error.
func ReplyIn(v reflect.Value) Reply { return objectOf(v).reply() }

func (o object) reply() Reply {
	for _, name := range [...]string{"HTTPResponse", "RawResponse", "Response", "LastResponse"} {
		// The fields of the response that a client's own Response type embeds are promoted.
		if held := o.child(name); held.header != "" {
			return held.ownReply()
		}
	}
	return o.ownReply()
}

// ownReply reads an *http.Response, or a struct that keeps its status and headers.
func (o object) ownReply() (r Reply) {
	if header := o.get(o.header); header.IsValid() {
		r = Reply{Status: cmp.Or(o.integer("StatusCode"), o.integer("Code")), Holder: o.value}
		r.Header, _ = as[Header](header.Convert(reflect.TypeFor[Header]()))
		r.request, _ = as[request](o.child("Request").value)
	}
	return r
}
