module github.com/retrygen/retrygen/runtime/retryredis

go 1.25.0

// These are the oldest versions that pass the tests, so that adding this module upgrades nothing.
require (
	github.com/redis/go-redis/v9 v9.0.5
	github.com/retrygen/retrygen v0.0.0-20270104025244-bf269221321d
	go.uber.org/goleak v1.3.0
)

require (
	github.com/cespare/xxhash/v2 v2.2.0 // indirect
	github.com/dgryski/go-rendezvous v0.0.0-20200823014737-9f7001d12a5f // indirect
)

replace github.com/retrygen/retrygen => ../..
