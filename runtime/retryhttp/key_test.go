package retryhttp_test

import (
	"context"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryhttp"
)

// keyServer answers with code, and reports each request's keys.
func keyServer(t *testing.T, code int) (url string, keys chan []string) {
	keys = make(chan []string, 10)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		keys <- r.Header.Values("Idempotency-Key")
		w.WriteHeader(code)
	}).URL, keys
}

func TestAttemptsShareAKeyAndCallsDoNot(t *testing.T) {
	url, keys := keyServer(t, 503)
	m, client := method(retry.KeyAuto), newClient(t, nil)
	var perCall []string
	for range 2 {
		if attempts, err := call(t.Context(), m, client, url); attempts != 3 || len(keys) != 3 {
			t.Fatalf("%d attempts and %d requests, want 3 of each: %v", attempts, len(keys), err)
		}
		first, second, third := <-keys, <-keys, <-keys
		if len(first) != 1 || !slices.Equal(first, second) || !slices.Equal(first, third) {
			t.Fatalf("one call sent %q, %q and %q", first, second, third)
		}
		perCall = append(perCall, first[0])
	}
	if perCall[0] == perCall[1] {
		t.Errorf("two calls sent %q", perCall[0])
	}
}

func TestKeyHeader(t *testing.T) {
	for name, tt := range map[string]struct {
		key    string
		header http.Header
		want   []string
	}{
		"absent without a key":       {"", http.Header{}, nil},
		"added beside other headers": {"k", http.Header{"Accept": {"text/plain"}}, []string{"k"}},
		"added to a nil header":      {"k", nil, []string{"k"}},
		"stays one line of text":     {"é 5%\r\nX: y", http.Header{}, []string{"%C3%A9%205%25%0D%0AX:%20y"}},
		"the user's is kept":         {"k", http.Header{"Idempotency-Key": {"mine"}}, []string{"mine"}},
		"in any spelling":            {"k", http.Header{"idempotency-key": {"mine"}}, []string{"mine"}},
		"also if it has no value":    {"k", http.Header{"Idempotency-Key": nil}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			url, keys := keyServer(t, 200)
			ctx := retry.WithIdempotencyKey(t.Context(), tt.key)
			req, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
			req.Header = tt.header.Clone()
			resp, err := retryhttp.Transport{}.RoundTrip(req)
			if err != nil {
				t.Fatal(err)
			}
			resp.Body.Close()
			if got := <-keys; !slices.Equal(got, tt.want) {
				t.Errorf("the server got %q, want %q", got, tt.want)
			}
			if !reflect.DeepEqual(req.Header, tt.header) || req.Context() != ctx {
				t.Errorf("the caller's request was changed: %v", req.Header)
			}
		})
	}
}

func TestEveryAttemptSendsTheKeysThatAClientMadeForTheFirst(t *testing.T) {
	url, keys := keyServer(t, 503)
	made := 0
	_ = retry.Do(t.Context(), retry.New(retry.Policy{Safety: retry.KeyAuto, Backoff: retry.Fixed{}, MaxAttempts: 2}), func(ctx context.Context) (err error) {
		made++
		req, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
		req.Header.Set("Idempotency-Key", strconv.Itoa(made))
		resp, err := retryhttp.Transport{}.RoundTrip(req)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		return retryhttp.CheckResponse(resp)
	})
	if first, second := <-keys, <-keys; first[0] != "1" || second[0] != "1" {
		t.Errorf("the attempts sent %q and %q", first, second)
	}
}
