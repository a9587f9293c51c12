package classes

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stripe/stripe-go/v85"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryhttp"
)

// stripe-go puts a fresh key on each write.
func TestStripeChargesOnceThoughItsReplyIsLost(t *testing.T) {
	for _, chosen := range []string{"", "order-7"} {
		charges, requests := map[string]bool{}, 0
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			charges[r.Header.Get("Idempotency-Key")] = true
			requests++
			if requests == 1 {
				w.WriteHeader(http.StatusGatewayTimeout)
				_, _ = io.WriteString(w, `{"error": {"type": "api_error"}}`)
				return
			}
			_, _ = io.WriteString(w, `{"id": "pi_1"}`)
		}))
		client := stripe.NewClient("sk_test_fake", stripe.WithBackends(stripe.NewBackendsWithConfig(&stripe.BackendConfig{
			URL: &server.URL, HTTPClient: &http.Client{Transport: retryhttp.Transport{}},
			MaxNetworkRetries: stripe.Int64(0), LeveledLogger: &stripe.LeveledLogger{Level: stripe.LevelNull},
		})))
		m := retry.New(retry.Policy{Safety: retry.KeyAuto, Backoff: retry.Fixed{}})
		err := retry.Do(retry.WithIdempotencyKey(t.Context(), chosen), m, func(ctx context.Context) error {
			return second(client.V1PaymentIntents.Create(ctx, &stripe.PaymentIntentCreateParams{Amount: stripe.Int64(100)}))
		})
		server.Close()
		if err != nil || requests != 2 || len(charges) != 1 || chosen != "" && !charges[chosen] {
			t.Errorf("got %v after %d requests with the keys %v", err, requests, charges)
		}
	}
}
