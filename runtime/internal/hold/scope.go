// Package hold looks after results that go on using their attempt's context, such
// as a response's body. It keeps that context alive while they are in use, and
// closes those that the caller will not get.
package hold

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"
)

// A Scope is what one attempt has opened. A nil *Scope holds nothing.
//
// After Bound it also has the attempt's context. That ends with its parent, at its time limit
// unless that has been lifted, or when the attempt and all its results have let go of it.
type Scope struct {
	bounded bool
	timer   *time.Timer

	mu       sync.Mutex
	held     []Result
	users    int // results that have not let go
	returned bool
	err      error
	done     chan struct{} // nil until Done is called, and so is link
	link     *link
}

// A Result is something open.
type Result struct {
	Value any
	Close func(ctx context.Context, value any) // ctx says how long it may take
}

// Bound returns a child of parent that ends after limit, unless that is 0. It reports the
// limit as a deadline only if shown is set: a stream's must not, since gRPC would send
// that to the server.
func (s *Scope) Bound(parent context.Context, limit time.Duration, shown bool) context.Context {
	s.bounded = true
	ctx := &scopeContext{Context: parent, Scope: s}
	if limit > 0 && shown {
		ctx.deadline = time.Now().Add(limit)
	}
	s.Limit(limit)
	return ctx
}

// Bounded reports whether s has a context.
func (s *Scope) Bounded() bool { return s != nil && s.bounded }

// Limit has a bounded attempt expire after d from now, or never if d is 0. It reports
// whether that came before any earlier limit had passed.
func (s *Scope) Limit(d time.Duration) (inTime bool) {
	if s.timer != nil && !s.timer.Stop() {
		return false
	}
	s.timer = nil
	if d > 0 {
		s.timer = time.AfterFunc(d, func() { _ = s.end(context.DeadlineExceeded) })
	}
	return true
}

// end ends the context with err, unless that is nil or it has ended. It returns the context's error.
func (s *Scope) end(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.err = err
	}
	if s.err != nil {
		s.link.end()
	}
	return s.err
}

// Cancel ends the attempt's context, if it has one.
func (s *Scope) Cancel() {
	if s.Bounded() {
		_ = s.end(context.Canceled)
	}
}

// End says that the attempt has returned, and lifts its time limit. It reports whether
// that came too late for a result, whose context is dead.
func (s *Scope) End() (expired bool) {
	if !s.Bounded() {
		return false
	}
	inTime := s.Limit(0)
	s.count(0, true)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.link.weaken()
	return !inTime && s.held != nil
}

// Keep has the context outlast the attempt, until Release is called or nothing refers to it.
func (s *Scope) Keep() { s.count(+1, false) }

// Release undoes one Keep.
func (s *Scope) Release() { s.count(-1, false) }

func (s *Scope) count(users int, returned bool) {
	if !s.Bounded() {
		return
	}
	s.mu.Lock()
	s.users += users
	s.returned = s.returned || returned
	unused := s.returned && s.users == 0
	s.mu.Unlock()
	if unused {
		s.Cancel()
	}
}

// Add has r closed unless the caller gets it.
func (s *Scope) Add(r Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held = append(s.held, r)
}

// Take removes the results from s, and returns those that are new to seen, which may be nil.
// had says whether there was any.
func (s *Scope) Take(seen *Seen) (results []Result, had bool) {
	if s == nil {
		return nil, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	results, s.held = s.held, nil
	return slices.DeleteFunc(results, seen.repeats), results != nil
}

// Seen are the results of a hedged call that have been returned or closed. Attempts may
// all return one value, as from a cache, and a loser must leave it be.
type Seen struct {
	mu     sync.Mutex
	values []any
}

func (s *Seen) repeats(r Result) bool {
	if s == nil || !reflect.ValueOf(r.Value).Comparable() {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	repeated := slices.Contains(s.values, r.Value)
	s.values = append(s.values, r.Value)
	return repeated
}
