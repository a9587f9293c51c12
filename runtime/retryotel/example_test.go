package retryotel_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryotel"
)

// A call fails three times, and then its counters are read.
func ExampleWithTelemetry() {
	reader := sdkmetric.NewManualReader() // or an exporter, such as Prometheus's
	telemetry := retryotel.WithTelemetry(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)))

	// A generated constructor takes the same option.
	invoice := retry.New(retry.Policy{Name: "Invoice", Safety: retry.Idempotent}, telemetry)
	_ = retry.Do(context.Background(), invoice, func(context.Context) error {
		return retry.Transient(errors.New("billing is down"))
	})

	var collected metricdata.ResourceMetrics
	if err := reader.Collect(context.Background(), &collected); err != nil {
		log.Panic(err)
	}
	for _, m := range collected.ScopeMetrics[0].Metrics {
		if counter, ok := m.Data.(metricdata.Sum[int64]); ok {
			fmt.Println(m.Name, counter.DataPoints[0].Value)
		}
	}
	// Unordered output:
	// retry.attempts 3
	// retry.repeats 2
	// retry.give_ups 1
}
