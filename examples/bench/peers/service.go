// Package peers puts one interface behind a generated wrapper, and behind a
// hand-written wrapper for each of the other retry libraries. All make three
// attempts, retry the same errors, and build once whatever calls can share.
package peers

import (
	"context"
	"errors"
	"net/http"
)

//go:generate go tool retrygen

// A Service has a method with no result, one with one, and one with several.
//
//retry:idempotent
//retry:transient ErrUnavailable
type Service interface {
	Ping(ctx context.Context) error
	Get(ctx context.Context, id int) (User, error)
	List(ctx context.Context, from int) (users []User, next int, more bool, err error)
}

// Writes is a Service whose methods are not marked.
//
//retry:transient ErrUnavailable
type Writes interface {
	Ping(ctx context.Context) error
	Get(ctx context.Context, id int) (User, error)
	List(ctx context.Context, from int) (users []User, next int, more bool, err error)
}

// A User is a small result.
type User struct {
	ID   int
	Name string
}

// A Service's errors. Only ErrUnavailable is worth a retry.
var (
	ErrUnavailable = errors.New("unavailable")
	ErrNotFound    = errors.New("not found")

	// ErrThrottled is an ErrUnavailable with the status 429.
	ErrThrottled error = throttled{}
)

type throttled struct{}

func (throttled) Error() string   { return "too many requests" }
func (throttled) StatusCode() int { return http.StatusTooManyRequests }
func (throttled) Unwrap() error   { return ErrUnavailable }

// transient is the peers' classifier.
func transient(err error) bool {
	return errors.Is(err, ErrUnavailable) || errors.Is(err, context.DeadlineExceeded)
}

// A page is List's results, for libraries that pass on only one.
type page struct {
	users []User
	next  int
	more  bool
}

func list(ctx context.Context, s Service, from int) (p page, err error) {
	p.users, p.next, p.more, err = s.List(ctx, from)
	return p, err
}
