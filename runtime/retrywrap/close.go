package retrywrap

import (
	"context"
	"net/http"
	"reflect"

	"github.com/retrygen/retrygen/internal/trait"
	"github.com/retrygen/retrygen/runtime/internal/response"
)

// closeValue ends a result or a stream that nobody will get, so nobody can be told of a failure.
func closeValue(ctx context.Context, value any) {
	if resp, ok := value.(*http.Response); ok {
		response.Discard(resp.Body)
		return
	}
	v := reflect.ValueOf(value)
	for _, name := range trait.Of(v.Type()).Ends() {
		method := trait.SetOf(v.Type())[name].Func
		method.Call([]reflect.Value{v, reflect.ValueOf(ctx)}[:method.Type().NumIn()])
	}
}
