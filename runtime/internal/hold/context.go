package hold

import (
	"context"
	"time"
)

// A scopeContext is the context of a bounded [Scope]. They are apart, so that a result which
// has the Scope does not keep the parent's values alive.
type scopeContext struct {
	context.Context
	*Scope
	deadline time.Time // zero unless Deadline is to report the time limit
}

// Deadline implements [context.Context].
func (s *scopeContext) Deadline() (time.Time, bool) {
	deadline, ok := s.Context.Deadline()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.deadline.IsZero() || s.returned || ok && deadline.Before(s.deadline) {
		return deadline, ok
	}
	return s.deadline, true
}

// Done implements [context.Context].
func (s *scopeContext) Done() <-chan struct{} {
	s.mu.Lock()
	if s.done == nil {
		s.done = make(chan struct{})
		s.link = newLink(s.Context, s.done)
		if s.returned {
			s.link.weaken()
		}
	}
	s.mu.Unlock()
	_ = s.Err() // which closes the channel if s has ended
	return s.done
}

// Err implements [context.Context].
func (s *scopeContext) Err() error { return s.end(s.Context.Err()) }

// AfterFunc spares contexts derived from s a goroutine each.
func (s *scopeContext) AfterFunc(f func()) (stop func() bool) {
	s.Done()
	return context.AfterFunc(s.link.children, func() {
		_ = s.Err() // which also keeps s, and so its link to the parent, for as long as f waits
		f()
	})
}
