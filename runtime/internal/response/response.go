// Package response judges results that have an HTTP status, since a client returns
// a 503 with a nil error.
package response

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/classify"
	"github.com/retrygen/retrygen/runtime/internal/hold"
	"github.com/retrygen/retrygen/runtime/internal/layers"
)

// How much of a failing response is worth reading.
const (
	drainBytes = 64 << 10
	drainTime  = 100 * time.Millisecond
)

// Judge returns err, or a *classify.Response if the status of result is worth a retry.
func Judge[T any](result T, err error) (judged error) {
	if err != nil { // then result may be only partly filled in
		defer func() {
			if recover() != nil {
				judged = err
			}
		}()
	}
	status := StatusOf(result)
	if status < http.StatusBadRequest {
		return err
	}
	v := reflect.ValueOf(result)
	reply := classify.ReplyIn(v)
	reply.Status = status
	verdict := reply.Verdict()
	if verdict.Class != classify.Transient && verdict.Class != classify.NotApplied && status != http.StatusConflict {
		return err
	}
	r := &classify.Response{Verdict: verdict, Status: status, Tries: reply.Tries(), Text: StatusText(status), Err: err}
	r.ForbidRetry = func() { forbidRetry(classify.Field(reply.Holder, "Header")) }
	if body := classify.Field(v, "Body"); body.IsValid() {
		if body, ok := body.Interface().(io.ReadCloser); ok {
			r.Body = hold.Result{Value: body, Close: func(context.Context, any) { Discard(body) }}
		}
	}
	return r
}

// StatusOf returns the HTTP status that a result shows in a method or an integer field
// called StatusCode, or in a response that it holds, or 0.
func StatusOf[T any](result T) int {
	v := reflect.ValueOf(result)
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return 0
	}
	switch r := any(result).(type) {
	case *http.Response:
		return r.StatusCode
	case interface{ StatusCode() int }:
		return r.StatusCode()
	}
	switch status := classify.Field(v, "StatusCode"); {
	case status.CanInt():
		return int(status.Int())
	case status.CanUint():
		return int(status.Uint())
	}
	return classify.ReplyIn(v).Status
}

// StatusText is the text of an error that stands for an HTTP status.
func StatusText(status int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
}

// forbidRetry tells wrappers above, which get no error to learn it from, that the response
// with the given field of headers has been retried already.
func forbidRetry(field reflect.Value) {
	if !field.CanSet() || field.Type() != reflect.TypeFor[http.Header]() {
		return
	}
	header := field.Interface().(http.Header).Clone() // a stand-in may share one between responses
	if header == nil {
		header = http.Header{}
	}
	header.Set(layers.ShouldRetryHeader, "false")
	field.Set(reflect.ValueOf(header))
}

// Drain copies the start of body to w, for no longer than limit, and closes it.
// A body that is read to its end lets its connection be used again.
func Drain(w io.Writer, body io.ReadCloser, limit time.Duration) {
	stalled := time.AfterFunc(limit, func() { _ = body.Close() })
	_, _ = io.CopyN(w, body, drainBytes) // the status is the failure to report
	if stalled.Stop() {
		_ = body.Close()
	}
}

// Discard drains a body that nobody will get. It may be nil.
func Discard(body io.ReadCloser) {
	if body != nil {
		Drain(io.Discard, body, drainTime)
	}
}
