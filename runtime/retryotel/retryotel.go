package retryotel

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/retrygen/retrygen/runtime/retry"
)

const scopeName = "github.com/retrygen/retrygen/runtime/retryotel"

// WithTelemetry returns an option that records a wrapper's metrics with provider,
// and adds events to the span of each call's context. A nil provider stands for
// the global one. Any number of wrappers may share the option.
//
// If the provider refuses an instrument, the error goes to [otel.Handle].
func WithTelemetry(provider metric.MeterProvider) retry.Option {
	if provider == nil {
		provider = otel.GetMeterProvider()
	}
	m := newMetrics(provider.Meter(scopeName))
	return retry.WithObserver(func(ctx context.Context, e retry.Event) {
		m.record(ctx, e)
		addSpanEvent(ctx, e)
	})
}

const (
	methodKey attribute.Key = "retry.method"
	classKey  attribute.Key = "retry.class"
	reasonKey attribute.Key = "retry.reason"
	stateKey  attribute.Key = "retry.breaker.state"
)

// class names how an attempt ended.
func class(e retry.Event) string {
	if e.Err == nil {
		return "success"
	}
	return e.Class.String()
}

var reasons = [...]struct {
	err  error
	name string
}{
	{retry.ErrExhausted, "exhausted"},
	{retry.ErrDeadline, "deadline"},
	{retry.ErrBudget, "budget"},
	{retry.ErrOverloaded, "overloaded"}, // which matches the next too
	{retry.ErrBreakerOpen, "breaker-open"},
	{retry.ErrBulkheadFull, "bulkhead-full"},
	{retry.ErrRateLimited, "rate-limited"},
	{retry.ErrUnsafe, "unsafe"},
	{context.Canceled, "canceled"},
}

// reason names why a call gave up.
func reason(e retry.Event) string {
	for _, r := range reasons {
		if errors.Is(e.Reason, r.err) {
			return r.name
		}
	}
	return "other" // a newer runtime's
}
