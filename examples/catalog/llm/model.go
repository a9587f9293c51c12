package main

import (
	"context"
	"errors"
	"io"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/retrygen/retrygen/runtime/retry"
)

//go:generate go tool retrygen

// A Model answers the prompts of many tenants. Each tenant has a rate limit of its
// own, so one that floods it, or is told to wait, does not hold up the others.
//
//retry:idempotent
//retry:partition tenant
//retry:rate-limit 60/m burst=5 wait=2s
//retry:fallback
type Model interface {
	//retry:timeout 60s
	Ask(ctx context.Context, tenant, prompt string) (string, error)

	// Stream is retried only until it has called emit, so no token comes twice.
	Stream(ctx context.Context, tenant, prompt string, emit func(token string)) error
}

// A Provider is a [Model] that makes one request to an API like OpenAI's.
type Provider struct {
	chat  openai.ChatCompletionService
	model string
}

// NewProvider returns a provider that leaves retries to the wrapper.
func NewProvider(url, key, model string, opts ...option.RequestOption) *Provider {
	opts = append([]option.RequestOption{
		option.WithBaseURL(url),
		option.WithAPIKey(key),
		option.WithMaxRetries(0), // or its tries use up the attempts, and pass the guards by
	}, opts...)
	return &Provider{openai.NewChatCompletionService(opts...), model}
}

func (p *Provider) params(prompt string) openai.ChatCompletionNewParams {
	return openai.ChatCompletionNewParams{
		Model:    p.model,
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(prompt)},
	}
}

// Ask returns the whole answer.
func (p *Provider) Ask(ctx context.Context, _, prompt string) (string, error) {
	completion, err := p.chat.New(ctx, p.params(prompt))
	if err != nil {
		return "", err
	}
	if len(completion.Choices) == 0 {
		return "", errors.New("the completion has no choices")
	}
	return completion.Choices[0].Message.Content, nil
}

// Stream gives the answer to emit as it comes.
func (p *Provider) Stream(ctx context.Context, _, prompt string, emit func(token string)) error {
	stream := p.chat.NewStreaming(ctx, p.params(prompt))
	defer stream.Close()
	finished := false
	for stream.Next() {
		for _, choice := range stream.Current().Choices {
			if choice.Delta.Content != "" { // the first chunk holds only a role
				emit(choice.Delta.Content)
			}
			finished = finished || choice.FinishReason != ""
		}
	}
	if stream.Err() == nil && !finished { // the SDK takes an early end for a clean one
		return io.ErrUnexpectedEOF
	}
	return stream.Err()
}

// A Backup is the [ModelFallback] that turns to a second provider.
type Backup struct{ Model Model }

// Ask asks the second provider.
func (b Backup) Ask(ctx context.Context, tenant, prompt string, cause error) (string, error) {
	if overLimit(cause) {
		return "", cause
	}
	return b.Model.Ask(ctx, tenant, prompt)
}

// Stream streams from the second provider. The wrapper does not call it once a token is out.
func (b Backup) Stream(ctx context.Context, tenant, prompt string, emit func(token string), cause error) error {
	if overLimit(cause) {
		return cause
	}
	return b.Model.Stream(ctx, tenant, prompt, emit)
}

// overLimit keeps a tenant from getting round its rate limit through the backup.
func overLimit(cause error) bool { return errors.Is(cause, retry.ErrRateLimited) }
