package classify_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"testing"

	"github.com/retrygen/retrygen/runtime/internal/classify"
)

func wantClass(t *testing.T, err error, want classify.Class) {
	t.Helper()
	if err == nil {
		t.Fatal("there is no error to classify")
	}
	for _, err := range []error{err, fmt.Errorf("wrapped: %w", err)} {
		if got := classify.Of(err, nil).Class; got != want {
			t.Errorf("class of %q (%T) = %d, want %d", err, err, got, want)
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestStandardSentinels(t *testing.T) {
	for want, errs := range map[classify.Class][]error{
		classify.Transient: {io.ErrUnexpectedEOF, context.DeadlineExceeded, driver.ErrBadConn, &url.Error{Err: io.EOF}, &net.OpError{Err: io.EOF}},
		classify.Permanent: {sql.ErrNoRows, sql.ErrTxDone},
		classify.Unknown:   {io.EOF, context.Canceled, errors.New("connection refused"), &url.Error{Err: context.Canceled}},
	} {
		for _, err := range errs {
			wantClass(t, err, want)
		}
	}
}

type sqlState string

func (s sqlState) Error() string    { return "SQLSTATE " + string(s) }
func (s sqlState) SQLState() string { return string(s) }

func TestSQLStates(t *testing.T) {
	for want, states := range map[classify.Class][]sqlState{
		classify.NotApplied: {"40001", "40P01", "55P03"},
		classify.Transient:  {"25006", "53300", "57P03", "57P01", "57P02", "57P05", "40003", "08000", "08006"},
		classify.Permanent:  {"25P02", "08P01", "23505", "28000", "57014"},
		classify.Unknown:    {""},
	} {
		for _, state := range states {
			wantClass(t, state, want)
		}
	}
}

type (
	MySQLError struct {
		error
		Number   uint16
		SQLState [5]byte
	}
	stateField struct {
		error
		SQLState string
	}
)

func TestOnlyAMethodGivesAStateOfPostgreSQL(t *testing.T) {
	wantClass(t, &MySQLError{error: errFailed, Number: 1213}, classify.NotApplied)
	wantClass(t, stateField{errFailed, "40001"}, classify.Unknown)
}

func TestJoinedErrorsTakeTheMostCautiousClass(t *testing.T) {
	wantClass(t, errors.Join(sqlState("40001"), io.ErrUnexpectedEOF), classify.Transient)
	wantClass(t, errors.Join(io.ErrUnexpectedEOF, sqlState("23505")), classify.Permanent)
}

// A partial's accessor panics.
type partial struct {
	error
	code *int
}

func (p partial) StatusCode() int { return *p.code }

func TestErrorWhoseAccessorPanicsIsNotRecognised(t *testing.T) {
	wantClass(t, partial{error: errors.New("partial")}, classify.Unknown)
}

type fork struct{ branches []error }

func (*fork) Error() string     { return "fork" }
func (f *fork) Unwrap() []error { return f.branches }

func TestOnlyFiniteTreesWithoutNilPointersAreWellFormed(t *testing.T) {
	cycle := &fork{}
	cycle.branches = []error{cycle, cycle}
	doubling := io.EOF
	for range 60 {
		doubling = &fork{[]error{doubling, doubling}}
	}
	for name, c := range map[string]struct {
		err  error
		want bool
	}{
		"nil":                  {nil, true},
		"tree":                 {errors.Join(io.EOF, &url.Error{Err: io.EOF}, &fork{[]error{nil}}), true},
		"nil pointer":          {(*url.Error)(nil), false},
		"nil pointer below":    {&fork{[]error{io.EOF, (*net.OpError)(nil)}}, false},
		"nil embedded pointer": {struct{ *net.OpError }{}, false},
		"cycle":                {cycle, false},
		"too many paths":       {doubling, false},
	} {
		if got := !classify.Of(c.err, nil).Malformed; got != c.want {
			t.Errorf("%s: WellFormed = %v", name, got)
		}
	}
}
