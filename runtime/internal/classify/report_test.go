package classify_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"testing"

	"github.com/retrygen/retrygen/runtime/internal/classify"
)

func TestEOFIsBareOnlyIfNothingElseKnowsIt(t *testing.T) {
	for _, err := range []error{io.EOF, fmt.Errorf("get: %w", io.EOF), apiError{cause: io.EOF}, errors.Join(io.EOF)} {
		if r := classify.Of(err, nil); !r.BareEOF || r.Class != classify.Unknown {
			t.Errorf("%#v: %+v", err, r)
		}
	}
	for _, err := range []error{
		nil, errors.New("EOF"), &url.Error{Err: io.EOF}, apiError{Status: 404, cause: io.EOF},
		apiError{Code: "NoSuchKey", cause: io.EOF}, errors.Join(io.EOF, context.Canceled),
		&classify.Marker{Err: io.EOF, Class: classify.Permanent},
	} {
		if classify.Of(err, nil).BareEOF {
			t.Errorf("%#v is bare", err)
		}
	}
	wantClass(t, errors.Join(sqlState("40001"), io.EOF), classify.Transient)
}

type MaxAttemptsError struct {
	error
	Attempt int
}

func TestTriesOfAnSDKAreCounted(t *testing.T) {
	sent := func(name, value string) error {
		return responseField{errFailed, &http.Response{StatusCode: 503, Request: &http.Request{Header: http.Header{name: {value}}}}}
	}
	for err, want := range map[error]int{
		sent("X-Stainless-Retry-Count", "0"):               1,
		sent("X-Stainless-Retry-Count", "2"):               3,
		sent("Amz-Sdk-Request", "ttl=1; attempt=2; max=3"): 2,
		sent("Amz-Sdk-Request", "attempt=many"):            0,
		sent("Accept", "2"):                                0,
		&MaxAttemptsError{errFailed, 4}:                    4,
		answer(503):                                        0,
	} {
		if got := classify.Of(fmt.Errorf("get: %w", err), nil).Tries; got != want {
			t.Errorf("%#v: %d tries, want %d", err, got, want)
		}
	}
}
