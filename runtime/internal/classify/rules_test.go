package classify_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/textproto"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/classify"
)

var (
	unknown    = classify.Verdict{}
	notApplied = classify.Verdict{Class: classify.NotApplied}
	transient  = classify.Verdict{Class: classify.Transient}
	permanent  = classify.Verdict{Class: classify.Permanent}
)

func after(d time.Duration) classify.Verdict {
	return classify.Verdict{Class: classify.Transient, Hint: d}
}

func throttle(d time.Duration) classify.Verdict {
	return classify.Verdict{Class: classify.Transient, Hint: d, Throttled: true}
}

func wantVerdict(t *testing.T, name string, err error, want classify.Verdict) {
	t.Helper()
	for _, err := range []error{err, fmt.Errorf("wrapped: %w", err)} {
		if got := classify.Of(err, nil).Verdict; got != want {
			t.Errorf("%s: verdict = %+v, want %+v", name, got, want)
		}
	}
}

// An apiError is that of a client which the rules have never seen.
type apiError struct {
	Code       any
	Message    string
	Status     int
	Retriable  bool
	RetryAfter time.Duration
	cause      error
}

func (e apiError) Error() string { return e.Message }
func (e apiError) Unwrap() error { return e.cause }

type numberedCode int

func (numberedCode) String() string { return "DEADLINE_EXCEEDED" }

type codeGetter struct{ error }

func (codeGetter) Code() numberedCode { return 1 }

func TestCodesAreReadByName(t *testing.T) {
	for name, c := range map[string]struct {
		err  error
		want classify.Verdict
	}{
		"snake case":                  {apiError{Code: "deadline_exceeded"}, transient},
		"upper case":                  {apiError{Code: "UNAVAILABLE"}, transient},
		"a number's name":             {codeGetter{errFailed}, transient},
		"exhausted":                   {apiError{Code: "ResourceExhausted"}, throttle(0)},
		"exhausted by size":           {apiError{Code: "ResourceExhausted", Message: "message larger than max"}, permanent},
		"too large, with 429":         {apiError{Code: "resource_exhausted", Status: 429, Message: "request too large"}, permanent},
		"a full queue":                {apiError{Code: "ResourceExhausted", Message: "queue size limit reached"}, throttle(0)},
		"not found":                   {apiError{Code: "not_found", cause: io.ErrUnexpectedEOF}, permanent},
		"invalid":                     {apiError{Code: "InvalidArgument", cause: io.ErrUnexpectedEOF}, permanent},
		"vague":                       {apiError{Code: "internal"}, unknown},
		"vague over a cut reply":      {apiError{Code: "internal", cause: io.ErrUnexpectedEOF}, transient},
		"aborted, with a wait":        {apiError{Code: "aborted", RetryAfter: time.Second}, after(time.Second)},
		"over an unknown host":        {apiError{Code: "ServiceUnavailable", cause: &net.DNSError{IsNotFound: true}}, permanent},
		"status over an unknown host": {apiError{Status: 502, cause: &net.DNSError{IsNotFound: true}}, transient},
		"never not applied":           {apiError{Code: "unavailable", cause: sqlState("40001")}, transient},
		"throttle with 400":           {apiError{Code: "Throttling", Status: 400}, throttle(0)},
		"throttle with 503":           {apiError{Code: "SlowDown", Status: 503}, throttle(0)},
		"throttle below a 400":        {apiError{Status: 400, cause: apiError{Code: "Throttling"}}, throttle(0)},
		"throttle with 404":           {apiError{Code: "Throttling", Status: 404}, permanent},
		"an item is unavailable":      {apiError{Code: "unavailable", Status: 422}, permanent},
		"spent quota":                 {apiError{Code: "insufficient_quota", Status: 429}, permanent},
		"more than the rate":          {apiError{Code: "rate_limit_exceeded", Status: 429, Message: "Request too large for gpt"}, permanent},
		"in a stream":                 {apiError{Code: "overloaded_error", Status: 200}, transient},
		"a number is not a status":    {apiError{Code: 503}, unknown},
		"status over bad JSON":        {apiError{Status: 502, cause: io.EOF}, transient},
	} {
		wantVerdict(t, name, c.err, c.want)
	}
}

type temporary struct{ error }

func (temporary) Temporary() bool { return true }

func TestAnErrorsOwnWordCountsWhenNothingElseKnowsIt(t *testing.T) {
	wantVerdict(t, "method", temporary{errFailed}, transient)
	wantVerdict(t, "field", apiError{Retriable: true, cause: errFailed}, transient)
	wantVerdict(t, "false", apiError{}, unknown)
	wantVerdict(t, "wait", apiError{RetryAfter: time.Second}, throttle(time.Second))
	wantVerdict(t, "wait beside a status", apiError{RetryAfter: time.Second, Status: 503}, after(time.Second))
	wantVerdict(t, "wait over a cause", apiError{RetryAfter: time.Second, cause: io.ErrUnexpectedEOF}, after(time.Second))
	wantVerdict(t, "beside a 404", apiError{Retriable: true, Status: 404}, permanent)
	wantVerdict(t, "over no rows", apiError{Retriable: true, cause: sql.ErrNoRows}, permanent)
}

func TestAnErrorsOwnWordDoesNotRetryARefusal(t *testing.T) {
	_, missing := os.Open(filepath.Join(t.TempDir(), "missing"))
	for _, cause := range []error{
		context.Canceled, missing, fs.ErrNotExist, fs.ErrPermission, fs.ErrInvalid, errors.Join(context.Canceled),
		rpcError("NoSuchKey"), rpcError("ValidationException"), rpcError("channel_not_found"), rpcError("invalid_request_error"),
	} {
		wantVerdict(t, fmt.Sprintf("over %#v", cause), apiError{Retriable: true, RetryAfter: time.Second, cause: cause}, unknown)
	}
	wantVerdict(t, "its own code", apiError{Retriable: true, Code: "ResourceNotFoundException"}, unknown)
	wantVerdict(t, "a status still counts", apiError{Code: "InvalidState", Status: 503}, transient)
	wantVerdict(t, "and so does a cause", apiError{Code: "InvalidReply", cause: io.ErrUnexpectedEOF}, transient)
}

type worded string

func (w worded) Error() string { return string(w) }

func TestAnErrorOfAnyTypeThatWrapsNothingIsKnownByItsWording(t *testing.T) {
	wantVerdict(t, "whole text", worded("nats: no response from stream"), transient)
	wantVerdict(t, "opening", worded("Invalid TDS stream: EOF"), transient)
	wantVerdict(t, "longer text", worded("nats: timeout invalid"), unknown)
	wantVerdict(t, "with a cause", apiError{Message: "nats: timeout", cause: errFailed}, unknown)
}

type numbered[T int | uint32] struct {
	error
	code T
}

func (e numbered[T]) Code() T { return e.code }

func TestAnRPCStatusThatQuotesSQLiteProvesNothing(t *testing.T) {
	locked := errors.New("database is locked (5) (SQLITE_BUSY)")
	wantVerdict(t, "SQLite", numbered[int]{locked, 5}, notApplied)
	wantVerdict(t, "NotFound", numbered[uint32]{locked, 5}, unknown)
}

type (
	errorList []error
	pointers  []*apiError
	original  struct{ cause error }
)

func (errorList) Error() string    { return "list" }
func (pointers) Error() string     { return "pointers" }
func (*original) Error() string    { return "original" }
func (o *original) OrigErr() error { return o.cause }

func TestCausesWithoutUnwrap(t *testing.T) {
	wantVerdict(t, "OrigErr", &original{io.ErrUnexpectedEOF}, transient)
	wantVerdict(t, "no OrigErr", &original{}, unknown)
	wantVerdict(t, "slice", errorList{nil, statusCode(429)}, throttle(0))
	wantVerdict(t, "slice of pointers", pointers{nil, {Status: 503}}, transient)
	wantVerdict(t, "most cautious", errorList{statusCode(429), statusCode(404)}, permanent)
	wantVerdict(t, "part of a batch proves nothing", errorList{nil, sqlState("40001")}, transient)

	loop, list := &original{}, errorList{nil}
	loop.cause, list[0] = loop, list
	if !classify.Of(loop, nil).Malformed || !classify.Of(list, nil).Malformed {
		t.Error("a cycle is well formed")
	}
}

func TestAFinishedTransactionDoesNotOutrankTheFailure(t *testing.T) {
	rollback := fmt.Errorf("rollback: %w", sql.ErrTxDone)
	wantVerdict(t, "conflict", errors.Join(sqlState("40001"), rollback), notApplied)
	wantVerdict(t, "lost reply", errors.Join(rollback, io.ErrUnexpectedEOF), transient)
	wantVerdict(t, "unknown", errors.Join(errFailed, rollback), unknown)
	wantVerdict(t, "alone", errors.Join(nil, rollback), permanent)
}

func TestSMTPNumbersAreNotHTTPStatuses(t *testing.T) {
	for code, want := range map[int]classify.Verdict{421: transient, 450: transient, 503: permanent, 550: permanent} {
		wantVerdict(t, fmt.Sprint(code), &textproto.Error{Code: code}, want)
	}
}

type rpcError string

func (rpcError) Error() string  { return "rpc" }
func (e rpcError) Code() string { return string(e) }

func TestConflictsAreFoundAnywhereInTheTree(t *testing.T) {
	for name, c := range map[string]struct {
		err  error
		want bool
	}{
		"status":         {apiError{Status: 409}, true},
		"joined":         {errors.Join(io.EOF, fmt.Errorf("put: %w", answer(409))), true},
		"aborted":        {&original{rpcError("Aborted")}, true},
		"already exists": {rpcError("already_exists"), true},
		"in a field":     {apiError{Code: "ABORTED"}, true},
		"other status":   {apiError{Status: 404, Code: 409}, false},
		"other code":     {rpcError("unavailable"), false},
		"panics":         {panicker{}, false},
		"nil pointer":    {(*original)(nil), false},
		"nil":            {nil, false},
	} {
		if got := classify.Of(c.err, nil).Conflict; got != c.want {
			t.Errorf("%s: IsConflict = %v", name, got)
		}
	}
}
