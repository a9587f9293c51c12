package main

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3/option"

	"github.com/retrygen/retrygen/runtime/retry"
)

func TestEachFailureEndsAsTheRecipeSays(t *testing.T) {
	var out strings.Builder
	run(&out)
	for _, line := range []string{
		`429 with a wait +requests: 2\+0  "hello", waited: true`,
		`529 twice +requests: 3\+0  "hello"`,
		`quota spent +requests: 1\+0  "" \(429 insufficient_quota\)`,
		`provider down +requests: 3\+1  "backup"`,
		`stream fails before a token +requests: 2\+0  "one two three"`,
		`stream fails after a token +requests: 1\+0  "one two" \(not safe to repeat\)`,
		`stream's provider down +requests: 3\+1  "from the backup"`,
		`one tenant floods +requests: \d+\+0  noisy: 4\d of 50 refused; acme: "hello"`,
	} {
		if !regexp.MustCompile("(?m)^" + line + "$").MatchString(out.String()) {
			t.Errorf("no line matches %s in\n%s", line, &out)
		}
	}
}

func TestTheSDKsOwnRetriesCountAsAttempts(t *testing.T) {
	const want = 3
	for _, opts := range [][]option.RequestOption{nil, {option.WithMaxRetries(2)}} { // 2 is its default
		s := serve(asksToWait(1))
		model := NewRetryingModel(NewProvider(s.URL, "fake", "large", opts...), nil)
		_, err := model.Ask(t.Context(), "acme", "Say hello.")
		if s.Close(); s.requests.Load() != want || !errors.Is(err, retry.ErrExhausted) {
			t.Errorf("%d requests, want %d: %v", s.requests.Load(), want, err)
		}
	}
}

func TestAWaitHoldsBackOnlyItsTenant(t *testing.T) {
	s := serve(asksToWait(20_000), says("hello"))
	defer s.Close()
	model := NewRetryingModel(NewProvider(s.URL, "fake", "large"), nil, retry.WithMaxAttempts(1))
	ask := func(tenant string) error {
		_, err := model.Ask(context.Background(), tenant, "Say hello.")
		return err
	}
	if first, again, other := ask("noisy"), ask("noisy"), ask("acme"); first == nil || !errors.Is(again, retry.ErrRateLimited) || other != nil {
		t.Errorf("the first call: %v; the same tenant's next: %v; another's: %v", first, again, other)
	}
}

func TestAStreamThatEndsEarlyIsNoSuccess(t *testing.T) {
	s := serve(streams("one two", `{"choices": []}`))
	defer s.Close()
	if got := stream(NewRetryingModel(NewProvider(s.URL, "fake", "large"), nil)); got != `"one two" (not safe to repeat)` {
		t.Errorf("got %s", got)
	}
}
