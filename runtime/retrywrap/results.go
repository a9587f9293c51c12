package retrywrap

import (
	"context"
	"io"
	"net/http"
	"reflect"
	"sync"

	"github.com/retrygen/retrygen/runtime/internal/callctx"
	"github.com/retrygen/retrygen/runtime/internal/hold"
	"github.com/retrygen/retrygen/runtime/internal/inspect"
	"github.com/retrygen/retrygen/runtime/internal/response"
)

// Hold says that *result, just made by the attempt that was given ctx, goes on
// using ctx after the call. The method needs [retry.Policy.Outlives]. If the call does
// not return the result, it closes it.
//
// Under a timeout, deadline or hedge, ctx is then released when a response's body or an
// [io.ReadCloser] is closed. That is replaced to see it happen, unless one of its methods
// would be hidden. Otherwise ctx lasts until the caller's context ends or nothing refers
// to it; [HoldFunc] can release it sooner.
func Hold[T any](ctx context.Context, result *T) {
	release := HoldFunc(ctx, *result)
	if !callctx.Scope(ctx).Bounded() || isNil(*result) {
		return
	}
	switch slot := any(result).(type) {
	case **http.Response:
		holdBody(&(*slot).Body, release)
	case *io.ReadCloser:
		holdBody(slot, release)
	case *io.Reader:
		if body, ok := (*slot).(io.ReadCloser); ok {
			holdBody(&body, release)
			*slot = body
		} else if _, held := (*slot).(*heldReader); !held && Wrappable(*slot) {
			*slot = &heldReader{*slot, release}
		}
	}
}

// HoldFunc is [Hold] for a result that the caller wraps, to call release when
// the result is finished with. release may be called more than once.
func HoldFunc[T any](ctx context.Context, result T) (release func()) {
	scope := callctx.Scope(ctx)
	if scope == nil || isNil(result) {
		return func() {}
	}
	scope.Add(hold.Result{Value: result, Close: closeValue})
	if !scope.Bounded() {
		return func() {}
	}
	scope.Keep()
	return sync.OnceFunc(scope.Release)
}

// KeepContext is [Hold] for a result that may use ctx, but has nothing to close.
func KeepContext[T any](ctx context.Context, result T) {
	if !isNil(result) {
		callctx.Scope(ctx).Keep()
	}
}

// Wrappable reports whether result is set, and has no method that a wrapper of the
// interface T would hide.
func Wrappable[T any](result T) bool {
	return !isNil(result) && reflect.ValueOf(result).NumMethod() <= reflect.TypeFor[T]().NumMethod()
}

func holdBody(body *io.ReadCloser, release func()) {
	writerTo, writesTo := (*body).(io.WriterTo)
	_, held := (*body).(interface{ held() })
	switch {
	case *body == http.NoBody:
		release()
	case held:
	case Wrappable(*body):
		*body = &heldBody{*body, release}
	case writesTo && reflect.TypeOf(*body).NumMethod() == 3:
		*body = &struct {
			*heldBody
			io.WriterTo
		}{&heldBody{*body, release}, writerTo}
	}
}

// A heldBody is not wrapped again, or one that calls share would gain a layer with each.
type heldBody struct {
	io.ReadCloser
	release func()
}

func (*heldBody) held() {}

func (b *heldBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

// A heldReader has no Close, so it is finished with at its end.
type heldReader struct {
	io.Reader
	release func()
}

func (r *heldReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if isEOF(err) {
		r.release()
	}
	return n, err
}

// Judge passes on what an attempt returned, but fails it if the result has an HTTP
// status, in a method or field StatusCode, that is worth a retry. The attempt must
// return Judge's error unwrapped. When retries run out, the caller gets the last
// result, unread, and a nil error.
func Judge[T any](result T, err error) (T, error) { return result, response.Judge(result, err) }

func isNil(v any) bool { return inspect.IsNil(reflect.ValueOf(v)) }
