package classes

import (
	"net/http"
	"testing"
	"time"

	"github.com/retrygen/retrygen/examples/clients/openapi/orderapi"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

// judgeOrder returns the error of an attempt, as a wrapper makes it.
func judgeOrder(t *testing.T, h http.HandlerFunc) error {
	client, err := orderapi.NewClientWithResponses(serve(t, h).URL)
	must(t, err)
	_, err = retrywrap.Judge(client.GetOrderWithResponse(t.Context(), 1))
	return err
}

func TestOpenAPIResultIsJudgedByItsStatus(t *testing.T) {
	for status, class := range statuses {
		if err := judgeOrder(t, reply(status, "")); class == transient {
			wantClass(t, err, transient)
		} else if err != nil && status != http.StatusConflict { // which a keyed call has to know of
			t.Errorf("status %d: got %v, want the result passed on", status, err)
		}
	}
}

func TestOpenAPIRetryAfterIsAHintInEveryForm(t *testing.T) {
	now := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	later := now.Add(9 * time.Second)
	for _, value := range []string{"9", later.Format(http.TimeFormat), later.Format(time.RFC850), later.Format(time.ANSIC)} {
		wantHint(t, judgeOrder(t, reply(503, "", "Date", now.Format(http.TimeFormat), "Retry-After", value)), 9*time.Second)
	}
}

// The result is nil here, and its StatusCode method would panic.
func TestOpenAPILostConnectionIsTransient(t *testing.T) {
	wantClass(t, judgeOrder(t, hangUp), transient)
}
