// Llm shows a wrapper around openai-go in the failures that LLM APIs have. Its
// providers run on loopback, so it needs no key:
//
//	go -C examples/catalog run ./llm
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/openai/openai-go/v3"

	"github.com/retrygen/retrygen/runtime/retry"
)

func main() { run(os.Stdout) }

func run(w io.Writer) {
	fmt.Fprintln(w, "Requests are those to the first provider + those to the second.")
	show(w, "429 with a wait", func(m Model) string {
		start := time.Now()
		return fmt.Sprintf("%s, waited: %v", ask(m), time.Since(start) >= 300*time.Millisecond)
	}, says("backup"), asksToWait(300), says("hello"))
	show(w, "529 twice", ask, says("backup"), fails(529, "overloaded"), fails(529, "overloaded"), says("hello"))
	show(w, "quota spent", ask, says("backup"), fails(429, "insufficient_quota"))
	show(w, "provider down", ask, says("backup"), fails(503, "down"))

	backup := streams("from the backup", finish)
	show(w, "stream fails before a token", stream, backup, streams("", overloaded), streams("one two three", finish))
	show(w, "stream fails after a token", stream, backup, streams("one two", overloaded), streams("one two three", finish))
	show(w, "stream's provider down", stream, backup, fails(503, "down"))

	show(w, "one tenant floods", flood, says("backup"), says("hello"))
}

// show uses a new wrapper, whose first provider gives these answers in turn.
func show(w io.Writer, title string, use func(Model) string, backup http.HandlerFunc, answers ...http.HandlerFunc) {
	first, second := serve(answers...), serve(backup)
	defer first.Close()
	defer second.Close()

	model := NewRetryingModel(NewProvider(first.URL, "fake", "large"), Backup{NewProvider(second.URL, "fake", "small")})
	outcome := use(model)
	fmt.Fprintf(w, "%-28s requests: %d+%d  %s\n", title, first.requests.Load(), second.requests.Load(), outcome)
}

func ask(m Model) string { return describe(m.Ask(context.Background(), "acme", "Say hello.")) }

func stream(m Model) string {
	text := ""
	err := m.Stream(context.Background(), "acme", "Count to three.", func(token string) { text += token })
	return describe(text, err)
}

// flood has one tenant make 50 calls at once, and then another make one.
func flood(m Model) string {
	var refused atomic.Int64
	var calls sync.WaitGroup
	for range 50 {
		calls.Go(func() {
			if _, err := m.Ask(context.Background(), "noisy", "Again."); errors.Is(err, retry.ErrRateLimited) {
				refused.Add(1)
			}
		})
	}
	calls.Wait()
	return fmt.Sprintf("noisy: %d of 50 refused; acme: %s", refused.Load(), ask(m))
}

func describe(text string, err error) string {
	var stop *retry.Error
	if errors.As(err, &stop) {
		return fmt.Sprintf("%q (%v)", text, stop.Reason)
	}
	var refusal *openai.Error
	if errors.As(err, &refusal) {
		return fmt.Sprintf("%q (%d %s)", text, refusal.StatusCode, refusal.Code)
	}
	if err != nil {
		return fmt.Sprintf("%q (%v)", text, err)
	}
	return fmt.Sprintf("%q", text)
}
