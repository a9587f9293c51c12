package classes

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/elastic/elastic-transport-go/v8/elastictransport"
	"github.com/elastic/go-elasticsearch/v9/esapi"
	"github.com/elastic/go-elasticsearch/v9/typedapi/core/info"
	vault "github.com/hashicorp/vault/api"
	"github.com/slack-go/slack"
	"github.com/stripe/stripe-go/v85"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

func stripeClient(url string) *stripe.Client {
	return stripe.NewClient("sk_test_fake", stripe.WithBackends(stripe.NewBackendsWithConfig(&stripe.BackendConfig{
		URL: &url, MaxNetworkRetries: stripe.Int64(0), LeveledLogger: &stripe.LeveledLogger{Level: stripe.LevelNull},
	})))
}

func TestStripe(t *testing.T) {
	const failure = `{"error": {"type": "api_error"}}`
	call := httpClient(func(t *testing.T, url string) error {
		return second(stripeClient(url).V1Customers.Retrieve(t.Context(), "cus_1", nil))
	})
	call.judgedByStatus(t, failure)
	wantClass(t, call.gets(t, badGateway), transient)
	wantClass(t, call.gets(t, reply(402, `{"error": {"type": "card_error", "code": "card_declined"}}`)), permanent)
	wantHint(t, call.gets(t, reply(429, failure, "Retry-After", "2")), 2*time.Second)

	v2 := httpClient(func(t *testing.T, url string) error {
		return second(stripeClient(url).V2CoreEvents.Retrieve(t.Context(), "evt_1", nil))
	})
	wantHint(t, v2.gets(t, reply(429, `{"error": {"type": "rate_limit"}}`, "Retry-After", "2")), 2*time.Second)

	s := serve(t, reply(500, failure, "Stripe-Should-Retry", "false"))
	err := retry.Do(t.Context(), retry.New(retry.Policy{Safety: retry.Idempotent}), func(context.Context) error { return call(t, s.URL) })
	if s.requests.Load() != 1 || !errors.Is(err, retry.ErrExhausted) {
		t.Errorf("%d requests, although Stripe asked for no retry: %v", s.requests.Load(), err)
	}
}

func TestSlack(t *testing.T) {
	call := httpClient(func(t *testing.T, url string) error {
		return second(slack.New("fake", slack.OptionAPIURL(url+"/")).AuthTestContext(t.Context()))
	})
	call.judgedByStatus(t, "")
	wantHint(t, call.gets(t, reply(429, "", "Retry-After", "2")), 2*time.Second)
	wantThrottle(t, call.gets(t, reply(429, "", "Retry-After", "2")), true)
	wantThrottle(t, call.gets(t, reply(200, `{"ok": false, "error": "ratelimited"}`)), true)
	for code, class := range map[string]retry.Class{
		"service_unavailable": transient, "internal_error": transient,
		"channel_not_found": unknown, "invalid_auth": unknown,
	} {
		wantClass(t, call.gets(t, reply(200, `{"ok": false, "error": "`+code+`"}`)), class)
	}
}

func TestOAuth2(t *testing.T) {
	call := httpClient(func(t *testing.T, url string) error {
		return second((&clientcredentials.Config{TokenURL: url, AuthStyle: oauth2.AuthStyleInHeader}).Token(t.Context()))
	})
	call.judgedByStatus(t, `{"error": "invalid_grant"}`)
	wantClass(t, call.gets(t, badGateway), transient)
	wantHint(t, call.gets(t, reply(503, `{"error": "temporarily_unavailable"}`, "Retry-After", "2")), 2*time.Second)
}

func TestVault(t *testing.T) {
	call := httpClient(func(t *testing.T, url string) error {
		client := must(vault.NewClient(&vault.Config{Address: url, MaxRetries: 0}))
		client.SetToken("fake")
		return second(client.Sys().ListMountsWithContext(t.Context()))
	})
	call.judgedByStatus(t, `{"errors": ["failed"]}`)
	wantClass(t, call.gets(t, badGateway), transient)
}

func elasticTransport(address string) elastictransport.Interface {
	return must(elastictransport.NewClient(elastictransport.WithURLs(must(url.Parse(address))), elastictransport.WithDisableRetry()))
}

func TestElasticsearchTypedAPI(t *testing.T) {
	call := httpClient(func(t *testing.T, url string) error { return second(info.New(elasticTransport(url)).Do(t.Context())) })
	for status, class := range statuses {
		wantClass(t, call.gets(t, reply(status, `{"error": {"type": "failed"}}`)), class)
	}
	wantClass(t, call(t, "http://"+deadAddr(t)), transient)
	wantClass(t, call.gets(t, hangUp), transient)

	// Do drops the status of a page that it cannot decode. Perform keeps it.
	wantClass(t, call.gets(t, badGateway), unknown)
	s := serve(t, badGateway)
	resp, err := retry.Call(t.Context(), threeAttempts(), func(ctx context.Context) (*http.Response, error) {
		return retrywrap.Judge(info.New(elasticTransport(s.URL)).Perform(ctx))
	})
	if err != nil || resp.Body.Close() != nil || s.requests.Load() != 3 {
		t.Errorf("%d requests: %v", s.requests.Load(), err)
	}
}

func threeAttempts() *retry.Method {
	return retry.New(retry.Policy{Safety: retry.Idempotent, Backoff: retry.Fixed{}})
}

// esapi returns a failing status as a result, with a nil error.
func TestElasticsearchResults(t *testing.T) {
	for status, class := range statuses {
		s := serve(t, reply(status, "explanation"))
		resp, err := retry.Call(t.Context(), threeAttempts(), func(ctx context.Context) (*esapi.Response, error) {
			return retrywrap.Judge(esapi.InfoRequest{}.Do(ctx, elasticTransport(s.URL)))
		})
		if err != nil {
			t.Fatal(err)
		}
		want := map[retry.Class]int64{transient: 3, permanent: 1}[class]
		if body := must(io.ReadAll(resp.Body)); s.requests.Load() != want || string(body) != "explanation" {
			t.Errorf("%d: %d requests, want %d, and the body is %q", status, s.requests.Load(), want, body)
		}
		resp.Body.Close()
	}
	wantAttempts(t, 3, func(ctx context.Context) error {
		return second(esapi.InfoRequest{}.Do(ctx, elasticTransport(serve(t, hangUp).URL)))
	})
}
