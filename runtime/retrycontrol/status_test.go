package retrycontrol_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrycontrol"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

func TestCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := retrycontrol.New()
		s := newService(c, "shop.Payments")
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		_, _ = s.call(cancelled, "Get", nil)
		_, _ = s.call(t.Context(), "Get", errDown)
		time.Sleep(2 * time.Second)
		_, _ = s.call(t.Context(), "Get", errors.New("not found"))
		equal(t, find(t, c, "shop.Payments.Get").LastError.Text, "down")
		time.Sleep(40 * time.Second)
		_, _ = s.call(t.Context(), "Get", nil)
		set(t, c, "breaker open")
		_, _ = s.call(t.Context(), "Get", nil)
		set(t, c, "")

		all := retrycontrol.Counts{
			Calls: 5, Succeeded: 1, Errors: 1, GaveUp: 1, Refused: 1, Cancelled: 1, Unrecognised: 1, FailedAttempts: 3, Retries: 2,
			Reasons: map[string]int64{"no attempts left": 1, "circuit breaker open": 1},
		}
		for _, recent := range []retrycontrol.Counts{all, {Calls: 2, Succeeded: 1, Refused: 1, Reasons: map[string]int64{"circuit breaker open": 1}}, {}} {
			if m := find(t, c, "shop.Payments.Get"); !reflect.DeepEqual(m.Recent, recent) || !reflect.DeepEqual(m.Total, all) {
				t.Errorf("got %+v of %+v, want %+v", m.Recent, m.Total, recent)
			}
			time.Sleep(40 * time.Second)
		}
		runtime.KeepAlive(s)
	})
}

func TestTheLeastHealthyComeFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := retrycontrol.New()
		var policies []retry.Policy
		for _, name := range strings.Split("ABCDEFGH", "") {
			policies = append(policies, retry.Policy{Name: name, Safety: retry.Idempotent})
		}
		s := newService(c, "", policies...)
		set(t, c, trips+" methods=G\n"+trips+" methods=E\nbreaker open methods=H")
		for range 200 {
			_, _ = s.call(t.Context(), "B", nil)
			_, _ = s.call(t.Context(), "C", nil)
			_, _ = s.call(t.Context(), "D", errors.New("who are you?"))
			_, _ = s.call(t.Context(), "F", nil)
		}
		for _, name := range strings.Split("CFFFG", "") {
			s.attempts(t, name)
		}
		s.failFor(t, "E", "eu")
		set(t, c, c.String()+"\ntimeout 1s")
		is(t, s.refusal(t, "E", retrywrap.Partition("us")), nil)

		var got []string
		for _, m := range c.Snapshot().Methods {
			got = append(got, fmt.Sprint(m.Name, " ", m.Health, " ", m.Problems))
		}
		equal(t, strings.Join(got, "\n"), strings.Join([]string{
			"G down [breaker open, next probe in 1h0m0s 100% of calls failed: circuit breaker open]",
			"H down [breaker held open by line 3]",
			"F degraded [1% of calls failed: no attempts left]",
			"E degraded [1 of 2 partitions unhealthy 50% of calls failed: circuit breaker open]",
			"D degraded [every call returned an error that is not retried]",
			"C flaky [under 1% of calls failed: no attempts left]",
			"B healthy []",
			"A idle []",
		}, "\n"))
		equal(t, find(t, c, "E").Unhealthy[0].Value, "eu")
		runtime.KeepAlive(s)
	})
}

func TestUnrecognisedErrorsShow(t *testing.T) {
	c := retrycontrol.New()
	s := newService(c, "", retry.Policy{Name: "A"}, retry.Policy{Name: "B"})
	for range 10 {
		for _, err := range []error{nil, errors.New("oops"), errors.New("oops"), errors.New("oops")} {
			_, _ = s.call(t.Context(), "A", err)
			_, _ = s.call(t.Context(), "B", retry.Permanent(err))
		}
	}
	equal(t, find(t, c, "A").Health, retrycontrol.Degraded)
	equal(t, strings.HasPrefix(find(t, c, "A").Problems[0], "75% of calls returned an error that nothing recognises"), true)
	equal(t, find(t, c, "B").Health, retrycontrol.Healthy)
	runtime.KeepAlive(s)
}

func TestSheddingShows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := retrycontrol.New()
		s := newService(c, "shop.Payments")
		var tokens atomic.Int64
		var calls sync.WaitGroup
		defer calls.Wait()
		for i := range 10_000 { // 1,000 calls a second at a quota of 100
			if i%10 == 0 {
				tokens.Store(1)
			}
			calls.Go(func() {
				_ = retry.Do(t.Context(), s["Send"], func(context.Context) error {
					if tokens.Add(-1) < 0 {
						return retry.After(errDown, time.Millisecond)
					}
					return nil
				})
			})
			time.Sleep(time.Millisecond)
		}
		m := find(t, c, "shop.Payments.Send")
		equal(t, m.Health, retrycontrol.Degraded)
		equal(t, m.Recent.Reasons[retry.ErrOverloaded.Error()], m.Recent.Refused)
		contains(t, request(c, http.MethodGet, "").Body.String(), "throttled: paced at")
		runtime.KeepAlive(s)
	})
}

func request(c *retrycontrol.Control, method, query string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	c.Handler().ServeHTTP(w, httptest.NewRequest(method, "/debug/retry?"+query, strings.NewReader("max-attempts 1")))
	return w
}

func TestThePageIsReadOnly(t *testing.T) {
	c := retrycontrol.New()
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete} {
		equal(t, request(c, method, "").Code, http.StatusMethodNotAllowed)
	}
	w := request(c, http.MethodGet, "refresh=5")
	contains(t, w.Body.String(), "No wrapper has this control", `http-equiv="refresh" content="5"`)
	contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'none'")
	equal(t, c.String(), "")
}

func TestValuesAndErrorsStayText(t *testing.T) {
	const markup = `"><script>alert(1)</script>`
	c := retrycontrol.New()
	s := newService(c, "shop."+markup)
	set(t, c, trips+" methods=*,<script> # </pre>"+markup)
	contains(t, fmt.Sprint(c.Set(markup)), "line 1")
	s.failFor(t, "Get", "\u202eabc")
	secret := "https://me:" + strings.Repeat("hunter2", 100) + "@db.example/a?token=hunter2 "
	_, _ = s.call(t.Context(), "Get", retry.Transient(errors.New(markup+" "+secret+strings.Repeat("x", 1<<20))), retrywrap.Partition(markup))
	_, _ = s.call(t.Context(), "Send", (*os.PathError)(nil))

	for _, query := range []string{"", "q=" + markup, "format=json"} {
		body := request(c, http.MethodGet, query).Body.String()
		contains(t, body, "alert(1)", "https://REDACTED@db.example/a?REDACTED", "a malformed *fs.PathError")
		if strings.Contains(body, "<script") || strings.Contains(body, "hunter2") || len(body) > 20<<10 {
			t.Errorf("?%s gives %.5000s", query, body)
		}
	}
	contains(t, request(c, http.MethodGet, "").Body.String(), `\u202eabc`, "The latest settings were refused")
	set(t, c, c.String())
	equal(t, strings.Contains(request(c, http.MethodGet, "").Body.String(), "were refused"), false)
	runtime.KeepAlive(s)
}

func TestResponsesAreBounded(t *testing.T) {
	c := retrycontrol.New()
	set(t, c, trips)
	var services []service
	for i := range 200 {
		services = append(services, newService(c, fmt.Sprint("shop.Service", i)))
	}
	for i := range 10_000 {
		services[199].failFor(t, "List", fmt.Sprint("tenant-", i))
	}
	equal(t, len(c.Snapshot().Methods[0].Unhealthy), 10_000)

	page := request(c, http.MethodGet, "").Body.String()
	contains(t, page, "9800 more are unhealthy", "100 more methods", "599 idle")
	equal(t, len(page) < 400<<10, true)

	var got retrycontrol.Snapshot
	is(t, json.Unmarshal(request(c, http.MethodGet, "format=json").Body.Bytes(), &got), nil)
	m := got.Methods[0]
	equal(t, fmt.Sprintln(m.Name, m.Health, m.Partitions, len(m.Unhealthy), m.UnhealthyLeftOut, got.MethodsLeftOut), "shop.Service199.List down 10000 200 9800 100\n")

	is(t, json.Unmarshal(request(c, http.MethodGet, "format=json&q=TENANT-9876").Body.Bytes(), &got), nil)
	equal(t, fmt.Sprintln(len(got.Methods), len(got.Methods[0].Unhealthy), got.Methods[0].Unhealthy[0].Value), "1 1 tenant-9876\n")
	runtime.KeepAlive(services)
}
