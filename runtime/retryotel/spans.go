package retryotel

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/retrygen/retrygen/runtime/retry"
)

func addSpanEvent(ctx context.Context, e retry.Event) {
	span := trace.SpanFromContext(ctx)
	if !span.IsRecording() {
		return
	}
	add := func(name string, attrs ...attribute.KeyValue) {
		if e.Partition != "" {
			attrs = append(attrs, attribute.String("retry.partition", e.Partition))
		}
		if e.Args != "" {
			attrs = append(attrs, attribute.String("retry.args", e.Args))
		}
		attrs = append(attrs, methodKey.String(e.Method), attribute.Int("retry.attempt", e.Attempt))
		span.AddEvent(name, trace.WithAttributes(attrs...))
	}
	switch {
	case e.Kind == retry.EventAttempt && (e.Err != nil || e.Attempt > 1):
		add("retry.attempt", classKey.String(class(e)))
	case e.Kind == retry.EventWait:
		attrs := []attribute.KeyValue{attribute.Float64("retry.wait.duration", e.Wait.Seconds())}
		if e.Budget != nil {
			attrs = append(attrs, attribute.Float64("retry.budget.tokens", e.Budget.Tokens()))
		}
		add("retry.wait", attrs...)
	case e.Kind == retry.EventHedge:
		add("retry.hedge")
	case e.Kind == retry.EventStop && e.Reason != nil:
		add("retry.give_up", reasonKey.String(reason(e)))
	case e.Kind == retry.EventBreaker:
		add("retry.breaker", stateKey.String(e.Breaker.String()))
	case e.Kind == retry.EventShedding:
		add("retry.shedding", attribute.Int("retry.shedding.limit", e.Limit), attribute.Float64("retry.shedding.pace", e.Pace))
	}
}
