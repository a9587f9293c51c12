package retryotel

import (
	"context"
	"sync"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/retrygen/retrygen/runtime/retry"
)

// The gauges are recorded by calls, not read by callbacks, which would keep every
// wrapper's budget alive for as long as the provider.
type metrics struct {
	calls, waits                            metric.Float64Histogram
	attempts, repeats, giveUps, transitions metric.Int64Counter
	breaker, limit                          metric.Int64Gauge
	tokens, pace                            metric.Float64Gauge

	sets sync.Map // series to metric.MeasurementOption
}

func newMetrics(meter metric.Meter) *metrics {
	// The SDK's default buckets are meant for milliseconds.
	seconds := metric.WithExplicitBucketBoundaries(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
	histogram, counter := meter.Float64Histogram, meter.Int64Counter
	return &metrics{
		calls:       create(histogram, "retry.call.duration", "s", "Duration of calls, with their attempts and waits.", seconds),
		waits:       create(histogram, "retry.wait.duration", "s", "Waits chosen before retries.", seconds),
		attempts:    create(counter, "retry.attempts", "{attempt}", "Attempts that have ended."),
		repeats:     create(counter, "retry.repeats", "{attempt}", "Attempts started after a call's first."),
		giveUps:     create(counter, "retry.give_ups", "{call}", "Calls that the wrapper stopped or refused."),
		transitions: create(counter, "retry.breaker.transitions", "{transition}", "Changes of the breaker's state."),
		breaker: create(meter.Int64Gauge, "retry.breaker.state", "",
			"The breaker as the latest call saw it: 0 closed, 1 open, 2 half-open."),
		tokens: create(meter.Float64Gauge, "retry.budget.tokens", "{token}",
			"Retries left in the budget after the latest call."),
		limit: create(meter.Int64Gauge, "retry.shedding.limit", "{attempt}",
			"Attempts that the default guard lets be in flight; 0 for any number."),
		pace: create(meter.Float64Gauge, "retry.shedding.pace", "{attempt}/s",
			"Attempts that the default guard lets start each second; 0 for any number."),
	}
}

// create makes an instrument with one of a meter's methods.
func create[I, O any](method func(string, ...O) (I, error), name, unit, description string, more ...any) I {
	var opts []O
	for _, o := range append(more, metric.WithUnit(unit), metric.WithDescription(description)) {
		opts = append(opts, o.(O))
	}
	instrument, err := method(name, opts...)
	if err != nil {
		otel.Handle(err)
	}
	return instrument
}

func (m *metrics) record(ctx context.Context, e retry.Event) {
	with := func(key attribute.Key, value string) metric.MeasurementOption {
		return m.set(series{e.Method, key, value, ""})
	}
	switch e.Kind {
	case retry.EventAttempt:
		m.attempts.Add(ctx, 1, with(classKey, class(e)))
	case retry.EventWait:
		m.waits.Record(ctx, e.Wait.Seconds(), with("", ""))
	case retry.EventRetry, retry.EventHedge:
		m.repeats.Add(ctx, 1, with("retry.kind", e.Kind.String()))
	case retry.EventBreaker:
		m.transitions.Add(ctx, 1, with(stateKey, e.Breaker.String()))
		m.recordGauges(ctx, e)
	case retry.EventShedding:
		m.recordGauges(ctx, e)
	case retry.EventSuccess, retry.EventStop:
		outcome, errorType := "success", ""
		if e.Reason != nil {
			outcome, errorType = "gave-up", reason(e)
			m.giveUps.Add(ctx, 1, with(reasonKey, errorType))
		} else if e.Kind == retry.EventStop {
			outcome, errorType = "error", class(e)
		}
		m.calls.Record(ctx, e.Elapsed.Seconds(), m.set(series{e.Method, "retry.outcome", outcome, errorType}))
		m.recordGauges(ctx, e)
	}
}

func (m *metrics) recordGauges(ctx context.Context, e retry.Event) {
	set := m.set(series{method: e.Method})
	m.breaker.Record(ctx, int64(e.Breaker), set)
	if e.Budget != nil {
		m.tokens.Record(ctx, e.Budget.Tokens(), set)
	}
	if e.Limit > 0 || e.Pace > 0 || e.Kind == retry.EventShedding { // a method that never sheds has no such series
		m.limit.Record(ctx, int64(e.Limit), set)
		m.pace.Record(ctx, e.Pace, set)
	}
}

// A series is a method and at most one more attribute, besides error.type.
type series struct {
	method    string
	key       attribute.Key
	value     string
	errorType string
}

// set returns the attributes of s. They are sorted and hashed once, not by each call.
func (m *metrics) set(s series) metric.MeasurementOption {
	set, ok := m.sets.Load(s)
	if !ok {
		attrs := []attribute.KeyValue{methodKey.String(s.method)}
		if s.key != "" {
			attrs = append(attrs, s.key.String(s.value))
		}
		if s.errorType != "" {
			attrs = append(attrs, attribute.String("error.type", s.errorType))
		}
		set, _ = m.sets.LoadOrStore(s, metric.WithAttributeSet(attribute.NewSet(attrs...)))
	}
	return set.(metric.MeasurementOption)
}
