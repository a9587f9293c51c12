package retryotel

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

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
	return retry.WithObserver(newMetrics(provider.Meter(scopeName)).observe)
}

func (m *metrics) observe(ctx context.Context, e retry.Event) {
	switch e.Kind {
	case retry.EventAttempt:
		ended := attribute.String("retry.class", class(e))
		m.attempts.Add(ctx, 1, with(e, ended))
		if e.Err != nil || e.Attempt > 1 {
			addSpanEvent(ctx, e, "retry.attempt", ended)
		}
	case retry.EventWait:
		m.waits.Record(ctx, e.Wait.Seconds(), with(e))
		attrs := []attribute.KeyValue{attribute.Float64("retry.wait.duration", e.Wait.Seconds())}
		if e.Budget != nil {
			attrs = append(attrs, attribute.Float64("retry.budget.tokens", e.Budget.Tokens()))
		}
		addSpanEvent(ctx, e, "retry.wait", attrs...)
	case retry.EventHedge:
		addSpanEvent(ctx, e, "retry.hedge")
		fallthrough
	case retry.EventRetry:
		m.repeats.Add(ctx, 1, with(e, attribute.Stringer("retry.kind", e.Kind)))
	case retry.EventBreaker:
		state := attribute.Stringer("retry.breaker.state", e.Breaker)
		m.transitions.Add(ctx, 1, with(e, state))
		m.recordGauges(ctx, e)
		addSpanEvent(ctx, e, "retry.breaker", state)
	case retry.EventShedding:
		m.recordGauges(ctx, e)
		addSpanEvent(ctx, e, "retry.shedding",
			attribute.Int("retry.shedding.limit", e.Limit), attribute.Float64("retry.shedding.pace", e.Pace))
	case retry.EventSuccess:
		m.recordCall(ctx, e, "success")
	case retry.EventStop:
		if e.Reason == nil {
			m.recordCall(ctx, e, "error", attribute.String("error.type", class(e)))
			return
		}
		why := attribute.String("retry.reason", reason(e))
		m.giveUps.Add(ctx, 1, with(e, why))
		m.recordCall(ctx, e, "gave-up", attribute.String("error.type", reason(e)))
		addSpanEvent(ctx, e, "retry.give_up", why)
	}
}

func (m *metrics) recordCall(ctx context.Context, e retry.Event, outcome string, attrs ...attribute.KeyValue) {
	attrs = append(attrs, attribute.String("retry.outcome", outcome))
	m.calls.Record(ctx, e.Elapsed.Seconds(), with(e, attrs...))
	m.recordGauges(ctx, e)
}

func (m *metrics) recordGauges(ctx context.Context, e retry.Event) {
	method := with(e)
	m.breaker.Record(ctx, int64(e.Breaker), method)
	if e.Budget != nil {
		m.tokens.Record(ctx, e.Budget.Tokens(), method)
	}
	if e.Limit > 0 || e.Pace > 0 || e.Kind == retry.EventShedding { // a method that never sheds has no such series
		m.limit.Record(ctx, int64(e.Limit), method)
		m.pace.Record(ctx, e.Pace, method)
	}
}

// with gives a measurement the attributes, and e's method.
func with(e retry.Event, attrs ...attribute.KeyValue) metric.MeasurementOption {
	return metric.WithAttributes(append(attrs, attribute.String("retry.method", e.Method))...)
}

func addSpanEvent(ctx context.Context, e retry.Event, name string, attrs ...attribute.KeyValue) {
	if e.Partition != "" {
		attrs = append(attrs, attribute.String("retry.partition", e.Partition))
	}
	if e.Args != "" {
		attrs = append(attrs, attribute.String("retry.args", e.Args))
	}
	attrs = append(attrs, attribute.String("retry.method", e.Method), attribute.Int("retry.attempt", e.Attempt))
	trace.SpanFromContext(ctx).AddEvent(name, trace.WithAttributes(attrs...))
}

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
