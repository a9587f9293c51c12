package retryredis_test

import "context"

//go:generate go tool retrygen

// Payments talks to a vendor that allows 200 requests a second in all.
//
//retry:idempotent
//retry:rate-limit 200/s
type Payments interface {
	Invoice(ctx context.Context, id string) (string, error)
	Receipt(ctx context.Context, id string) (string, error)
}
