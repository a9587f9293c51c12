package retryredis_test

import (
	"context"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/retrygen/retrygen/runtime/retryredis"
)

type echo struct{}

func (echo) Invoice(_ context.Context, id string) (string, error) { return id, nil }
func (echo) Receipt(_ context.Context, id string) (string, error) { return id, nil }

func TestAGeneratedWrappersMethodsBookUnderOneKey(t *testing.T) {
	addr, client := startRedis(t).addr, echo{}
	rdb := redis.NewClient(&redis.Options{Addr: addr})
	payments := NewRetryingPayments(client, retryredis.Share(rdb, "payments"))
	defer rdb.Close()

	for _, get := range []func(context.Context, string) (string, error){payments.Invoice, payments.Receipt} {
		const key = "retrygen:v1:{payments}:rate:retryredis_test.Payments.*"
		before := rdb.HGet(t.Context(), key, "total").Val()
		eventually(t, "a turn is booked", func() bool {
			_, err := get(t.Context(), "1")
			check(t, err)
			return rdb.HGet(t.Context(), key, "total").Val() != before
		})
	}
}
