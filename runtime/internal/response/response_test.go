package response_test

import (
	"errors"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/classify"
	"github.com/retrygen/retrygen/runtime/internal/response"
)

// A reply has the fields of go-elasticsearch's.
type reply struct {
	StatusCode int
	Header     http.Header
	Body       io.ReadCloser
}

func TestAResultsWaitCanMakeItsStatusWorthARetry(t *testing.T) {
	wait := http.Header{"Retry-After": {"2"}}
	var f *classify.Response
	if !errors.As(response.Judge(&reply{413, wait, nil}, nil), &f) || f.Hint != 2*time.Second {
		t.Errorf("413 with a wait: %v", f)
	}
	for _, r := range []*reply{{413, nil, nil}, {404, wait, nil}, {200, wait, nil}, {999, nil, nil}, nil} {
		if err := response.Judge(r, nil); err != nil {
			t.Errorf("%+v: %v", r, err)
		}
	}
}

func TestForbidRetryReachesTheResultAndNoOther(t *testing.T) {
	shared := http.Header{}
	for name, result := range map[string]any{
		"fields":   &reply{StatusCode: 503, Header: shared},
		"response": &http.Response{StatusCode: 503, Header: shared},
	} {
		response.Judge(result, nil).(*classify.Response).ForbidRetry()
		if !response.Judge(result, nil).(*classify.Response).Final || len(shared) != 0 {
			t.Errorf("%s: the result is %+v, and the shared header %v", name, result, shared)
		}
	}
}
