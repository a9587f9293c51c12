package classify

import (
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

	request interface{ Context() context.Context }
}

// ReplyIn finds the HTTP response in a client's result or error.
func ReplyIn(v reflect.Value) Reply { return objectOf(v).reply() }

func (o object) reply() Reply {
	for _, name := range [...]string{"HTTPResponse", "RawResponse", "Response", "LastResponse"} {
		// Two steps reach the response that smithy's own Response type embeds.
		held := o.field(name)
		for _, v := range [...]reflect.Value{Field(held, "Response"), held} {
			if r := objectOf(v).ownReply(); r.Holder.IsValid() {
				return r
			}
		}
	}
	return o.ownReply()
}

// ownReply reads an *http.Response, or a struct that keeps its status and headers.
func (o object) ownReply() (r Reply) {
	header := o.field("Header")
	if !header.IsValid() {
		header = o.field("Headers")
	}
	if !header.IsValid() || header.Type().String() != "http.Header" {
		return r
	}
	status := o.field("StatusCode")
	if !status.IsValid() {
		status = o.field("Code") // beside HTTP headers, as in googleapi.Error, it is a status
	}
	r = Reply{Status: integer(status), Holder: o.value}
	plain := new(Header)
	reflect.ValueOf(plain).Elem().Set(header)
	r.Header = *plain
	if request := o.field("Request"); !isNilPointer(request) {
		r.request, _ = as[interface{ Context() context.Context }](request)
	}
	return r
}
