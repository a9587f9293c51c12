package retrywrap_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

func ExampleKey() {
	create := retry.New(retry.Policy{Name: "Create", Safety: retry.KeyParam})
	for _, requestID := range []string{"r-1", ""} {
		fmt.Println(retry.Do(context.Background(), create, func(context.Context) error { return io.ErrUnexpectedEOF }, retrywrap.Key(requestID)))
	}
	// Output:
	// Create: stopped after 3 attempts: no attempts left: unexpected EOF
	// Create: stopped after 1 attempt: not safe to repeat (its key is not set): unexpected EOF
}

func ExampleRewind() {
	put := retry.New(retry.Policy{Name: "Put", Safety: retry.Idempotent, MaxAttempts: 2})
	for _, body := range []io.Reader{strings.NewReader("seekable"), io.MultiReader(strings.NewReader("stream"))} {
		err := retry.Do(context.Background(), put, func(context.Context) error {
			sent, _ := io.ReadAll(body)
			fmt.Printf("sent %q\n", sent)
			return io.ErrUnexpectedEOF
		}, retrywrap.Rewind("body", &body))
		fmt.Println(err)
	}
	// Output:
	// sent "seekable"
	// sent "seekable"
	// Put: stopped after 2 attempts: no attempts left: unexpected EOF
	// sent "stream"
	// Put: stopped after 1 attempt: not safe to repeat (body cannot be sent again: it is a reader that cannot seek; pass one that can, or write //retry:reset): unexpected EOF
}

// Judge retries the 503, and Hold keeps the next response's body readable after the call.
func ExampleJudge() {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		fmt.Fprint(w, "hello")
	}))
	defer server.Close()
	req, _ := http.NewRequest(http.MethodGet, server.URL, nil)

	get := retry.New(retry.Policy{Name: "Get", Safety: retry.Idempotent, Timeout: time.Minute, Outlives: true})
	resp, err := retry.Call(context.Background(), get, func(ctx context.Context) (*http.Response, error) {
		resp, err := server.Client().Do(req.Clone(ctx))
		retrywrap.Hold(ctx, &resp)
		return retrywrap.Judge(resp, err)
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	fmt.Println(resp.StatusCode, string(text))
	// Output: 200 hello
}
