module github.com/retrygen/retrygen/runtime/retryotel

go 1.25.0

// These are the oldest versions that work, so that adding this module upgrades nothing:
// 1.27 has synchronous gauges.
require (
	github.com/retrygen/retrygen v0.0.0-20270104025244-bf269221321d
	go.opentelemetry.io/otel v1.27.0
	go.opentelemetry.io/otel/metric v1.27.0
	go.opentelemetry.io/otel/sdk v1.27.0
	go.opentelemetry.io/otel/sdk/metric v1.27.0
	go.opentelemetry.io/otel/trace v1.27.0
)

require (
	github.com/go-logr/logr v1.4.1 // indirect
	github.com/go-logr/stdr v1.2.2 // indirect
	golang.org/x/sys v0.28.0 // indirect
)

replace github.com/retrygen/retrygen => ../..
