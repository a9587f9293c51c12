package retrywrap

import (
	"fmt"
	"io"
	"net/http"
	"reflect"

	"github.com/retrygen/retrygen/runtime/internal/classify"
	"github.com/retrygen/retrygen/runtime/internal/response"
)

// An object is what a download's result says about its bytes, so that the halves of two
// versions are never joined. What is not known is zero, but for start and end.
type object struct {
	status         int
	etag, modified string
	start, end     int64 // of the body within the whole; -1 if not known
	length, total  int64 // of the body, and of the whole
	decompressed   bool  // by the client, so offsets in the body are not the server's
}

// describe returns what result says, or nil if it is nil.
func describe(result any) *object {
	if result == nil {
		return nil
	}
	v := reflect.ValueOf(result)
	o := &object{status: response.StatusOf(result), etag: textField(v, "ETag") + textField(v, "Etag"), start: -1, end: -1}
	o.readRange(textField(v, "ContentRange"))
	reply := classify.ReplyIn(v)
	if !reply.Holder.IsValid() {
		return o
	}
	resp, ok := reply.Holder.Interface().(*http.Response)
	if !ok {
		resp = &http.Response{StatusCode: reply.Status, Header: reply.Header}
	}
	if o.status == 0 {
		o.status = resp.StatusCode
	}
	if o.etag == "" {
		o.etag = resp.Header.Get("ETag")
	}
	o.modified, o.length, o.decompressed = resp.Header.Get("Last-Modified"), max(resp.ContentLength, 0), resp.Uncompressed
	if o.status == http.StatusPartialContent {
		o.readRange(resp.Header.Get("Content-Range"))
	} else if resp.Request != nil && resp.Request.Header.Get("Range") != "" { // the server has ignored it
		o.start = 0
	}
	return o
}

func (o *object) readRange(contentRange string) {
	_, _ = fmt.Sscanf(contentRange, "bytes %d-%d/%d", &o.start, &o.end, &o.total) // what is missing stays unknown
}

// textField returns a field of v or of a struct that it embeds, as the cloud SDKs have them, or "".
func textField(v reflect.Value, name string) string {
	if field := reflect.Indirect(classify.Field(v, name)); field.Kind() == reflect.String {
		return field.String()
	}
	return ""
}

// failed reports whether the body is a server's complaint. o may be nil.
func (o *object) failed() bool { return o != nil && o.status >= http.StatusMultipleChoices }

// mismatch says why o is not what follows count bytes of first, or returns "".
func (o *object) mismatch(first *object, count int64) string {
	want := max(first.start, 0) + count
	switch {
	case o.failed():
		return "the server answered " + response.StatusText(o.status)
	case differ(o.etag, first.etag), differ(o.total, first.total),
		(o.etag == "" || first.etag == "") && differ(o.modified, first.modified):
		return "the object has changed"
	case o.start >= 0 && count > 0 && (first.decompressed || o.decompressed):
		return "its body was compressed, so the server counts other bytes"
	case o.start >= 0 && o.start != want:
		return fmt.Sprintf("the server sent the bytes from %d on, not from %d", o.start, want)
	case o.end >= 0 && o.end < first.end, o.end >= 0 && first.end < 0 && o.end+1 < o.total:
		return fmt.Sprintf("the server sent the bytes only up to %d", o.end)
	case o.length > 0 && first.length > 0 && o.length != first.length-count:
		return fmt.Sprintf("the server sent %d bytes where %d were left", o.length, first.length-count)
	}
	return ""
}

func differ[T comparable](a, b T) bool {
	var unknown T
	return a != b && a != unknown && b != unknown
}

// drain closes the body of a failing response, so that its connection can be used again.
func drain(body any) {
	closer, _ := body.(io.ReadCloser)
	response.Discard(closer)
}
