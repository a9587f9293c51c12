package classes

import (
	"errors"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-github/v93/github"
)

func callGitHub(t *testing.T, h http.HandlerFunc) error {
	url := serve(t, h).URL + "/"
	client, err := github.NewClient(github.WithURLs(&url, nil))
	must(t, err)
	_, _, err = client.Repositories.Get(t.Context(), "owner", "repo")
	return err
}

func TestGitHubErrorsAreClassedByStatus(t *testing.T) {
	for status, class := range statuses {
		wantClass(t, callGitHub(t, reply(status, `{"message": "failed"}`)), class)
	}
	wantHint(t, callGitHub(t, reply(503, "", "Retry-After", "2")), 2*time.Second)
}

func TestGitHubSecondaryRateLimitIsAHintEvenWithStatus403(t *testing.T) {
	err := callGitHub(t, reply(403, `{"documentation_url": "/rest#secondary-rate-limits"}`, "Retry-After", "7"))
	if !errors.As(err, new(*github.AbuseRateLimitError)) {
		t.Fatalf("got %v, want an AbuseRateLimitError", err)
	}
	wantHint(t, err, 7*time.Second)
}

func TestGitHubSpentQuotaWithNoEndIsPermanent(t *testing.T) {
	err := callGitHub(t, reply(403, "{}", "X-RateLimit-Remaining", "0"))
	if !errors.As(err, new(*github.RateLimitError)) {
		t.Fatalf("got %v, want a RateLimitError", err)
	}
	wantClass(t, err, permanent)
}

func TestGitHubSpentQuotaWaitsForItsReset(t *testing.T) {
	reset := strconv.FormatInt(time.Now().Add(20*time.Second).Unix(), 10)
	s := serve(t, reply(403, "{}", "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", reset))
	client, err := github.NewClient(github.WithURLs(new(s.URL+"/"), nil))
	must(t, err)
	for range 2 { // the second time, the client refuses by itself
		_, _, err = client.Repositories.Get(t.Context(), "owner", "repo")
		if class, wait := judge(err); class != transient || wait < 5*time.Second || wait > 24*time.Second {
			t.Errorf("class %v and a wait of %v, want transient and about 20s: %v", class, wait, err)
		}
	}
	s.wantRequests(t, "a spent quota", 1)
}
