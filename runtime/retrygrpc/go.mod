module github.com/retrygen/retrygen/runtime/retrygrpc

go 1.25.0

// These are the oldest versions that work, so that adding this module upgrades nothing:
// 1.63 has grpc.NewClient.
require (
	github.com/retrygen/retrygen v0.0.0-20270104025244-bf269221321d
	google.golang.org/grpc v1.63.0
	google.golang.org/protobuf v1.33.0
)

require (
	golang.org/x/net v0.21.0 // indirect
	golang.org/x/sys v0.28.0 // indirect
	golang.org/x/text v0.14.0 // indirect
	google.golang.org/genproto/googleapis/rpc v0.0.0-20240227224415-6ceb2ff114de // indirect
)

replace github.com/retrygen/retrygen => ../..
