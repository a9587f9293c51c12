package classes

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	goopenai "github.com/sashabaranov/go-openai"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryhttp"
)

func openAIError(kind, code string) string {
	return `{"error": {"message": "failed", "type": "` + kind + `", "code": "` + code + `"}}`
}

func event(text string) http.HandlerFunc {
	return reply(200, text+"\n\n", "Content-Type", "text/event-stream")
}

func openAIChat(url string, opts ...option.RequestOption) *openai.ChatCompletionService {
	return pointerTo(openai.NewChatCompletionService(append(opts, option.WithBaseURL(url), option.WithAPIKey("fake"))...))
}

// judgedAsOpenAI checks what both of its clients have in common.
func judgedAsOpenAI(t *testing.T, call, stream httpClient) {
	call.judgedByStatus(t, openAIError("other", "other"))
	wantClass(t, call.gets(t, badGateway), transient)
	wantThrottle(t, call.gets(t, reply(429, openAIError("requests", "rate_limit_exceeded"))), true)
	wantClass(t, call.gets(t, reply(429, openAIError("insufficient_quota", "insufficient_quota"))), permanent)
	wantClass(t, stream.gets(t, event("data: "+openAIError("server_error", ""))), transient)
	wantClass(t, stream.gets(t, event("data: "+openAIError("invalid_request_error", ""))), unknown)
}

func TestOpenAIGo(t *testing.T) {
	call := httpClient(func(t *testing.T, url string) error {
		return second(openAIChat(url, option.WithMaxRetries(0)).New(t.Context(), openai.ChatCompletionNewParams{}))
	})
	judgedAsOpenAI(t, call, func(t *testing.T, url string) error {
		stream := openAIChat(url, option.WithMaxRetries(0)).NewStreaming(t.Context(), openai.ChatCompletionNewParams{})
		stream.Next()
		return stream.Err()
	})
	wantHint(t, call.gets(t, reply(429, openAIError("", ""), "Retry-After-Ms", "250")), 250*time.Millisecond)
}

func TestOpenAIGosOwnRetryDoesNotDoubleAnAtomicWrite(t *testing.T) {
	var requests, writes atomic.Int64
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		status := 429
		if requests.Add(1)%3 == 1 { // the first of the SDK's three tries
			status = 500
			writes.Add(1)
		}
		reply(status, openAIError("", ""), "Retry-After-Ms", "1")(w, r)
	})
	chat := openAIChat(s.URL, option.WithHTTPClient(&http.Client{Transport: retryhttp.Transport{}}))
	err := retry.Do(t.Context(), retry.New(retry.Policy{Safety: retry.Atomic}), func(ctx context.Context) error {
		return second(chat.New(ctx, openai.ChatCompletionNewParams{}))
	})
	if writes.Load() != 1 || requests.Load() != 3 || !errors.Is(err, retry.ErrUnsafe) || !retry.MaybeApplied(err) {
		t.Errorf("%d writes in %d requests, MaybeApplied %v: %v", writes.Load(), requests.Load(), retry.MaybeApplied(err), err)
	}
}

func TestGoOpenAI(t *testing.T) {
	client := func(url string) *goopenai.Client {
		config := goopenai.DefaultConfig("fake")
		config.BaseURL = url
		return goopenai.NewClientWithConfig(config)
	}
	judgedAsOpenAI(t, func(t *testing.T, url string) error {
		return second(client(url).CreateChatCompletion(t.Context(), goopenai.ChatCompletionRequest{}))
	}, func(t *testing.T, url string) error {
		stream := must(client(url).CreateChatCompletionStream(t.Context(), goopenai.ChatCompletionRequest{}))
		defer stream.Close()
		return second(stream.Recv())
	})
}

func TestAnthropic(t *testing.T) {
	messages := func(url string) *anthropic.MessageService {
		return pointerTo(anthropic.NewMessageService(
			anthropicoption.WithBaseURL(url), anthropicoption.WithAPIKey("fake"), anthropicoption.WithMaxRetries(0)))
	}
	failure := func(kind string) string { return `{"type": "error", "error": {"type": "` + kind + `"}}` }
	call := httpClient(func(t *testing.T, url string) error {
		return second(messages(url).New(t.Context(), anthropic.MessageNewParams{MaxTokens: 1}))
	})
	call.judgedByStatus(t, failure("api_error"))
	wantClass(t, call.gets(t, badGateway), transient)
	wantThrottle(t, call.gets(t, reply(529, failure("overloaded_error"))), false)
	wantHint(t, call.gets(t, reply(429, failure("rate_limit_error"), "Retry-After", "2")), 2*time.Second)
	wantClass(t, call.gets(t, reply(429,
		`{"error": {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}}`)), permanent)

	stream := httpClient(func(t *testing.T, url string) error {
		stream := messages(url).NewStreaming(t.Context(), anthropic.MessageNewParams{MaxTokens: 1})
		defer stream.Close()
		stream.Next()
		return stream.Err()
	})
	wantThrottle(t, stream.gets(t, event("event: error\ndata: "+failure("overloaded_error"))), false)
	wantThrottle(t, stream.gets(t, event("event: error\ndata: "+failure("rate_limit_error"))), true)
	wantClass(t, stream.gets(t, event("event: error\ndata: "+failure("invalid_request_error"))), unknown)
}

func pointerTo[T any](v T) *T { return &v }
