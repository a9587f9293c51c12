package migrating

import (
	"net/http"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/retrygen/retrygen/runtime/retry"
)

func oldClient(tune func(*retryablehttp.Client)) *http.Client {
	client := retryablehttp.NewClient()
	client.RetryMax = 4
	tune(client)
	return client.StandardClient()
}

// Transport repeats the requests that can be sent twice.
type Transport interface {
	//retry:idempotent if=retryhttp.Idempotent
	//retry:max-attempts 5
	//retry:backoff exponential base=1s cap=30s
	//retry:partition req.URL.Host
	RoundTrip(req *http.Request) (*http.Response, error)
}

func newClient(base http.RoundTripper, opts ...retry.Option) *http.Client {
	return &http.Client{Transport: NewRetryingTransport(base, opts...)}
}
