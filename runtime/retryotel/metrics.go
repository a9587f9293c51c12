package retryotel

import (
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
)

// The gauges are recorded by calls, not read by callbacks, which would keep every
// wrapper's budget alive for as long as the provider.
type metrics struct {
	calls, waits                            metric.Float64Histogram
	attempts, repeats, giveUps, transitions metric.Int64Counter
	breaker, limit                          metric.Int64Gauge
	tokens, pace                            metric.Float64Gauge
}

func newMetrics(meter metric.Meter) *metrics {
	// The SDK's default buckets are meant for milliseconds.
	var seconds metric.Float64HistogramOption = metric.WithExplicitBucketBoundaries(
		0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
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

// create makes an instrument with one of a meter's methods, each of which has its own type of option.
func create[I, O any](method func(string, ...O) (I, error), name, unit, description string, opts ...O) I {
	opts = append(opts, metric.WithUnit(unit).(O), metric.WithDescription(description).(O))
	instrument, err := method(name, opts...)
	if err != nil {
		otel.Handle(err)
	}
	return instrument
}
