package retry

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// settings are all that a method's calls go by. Once a call can see them they never
// change: a change makes new ones.
type settings struct {
	// These follow from the rest.
	guards     *guard.Set    // for calls that name no partition
	bare       bool          // a first attempt needs nothing set up
	plain      bool          // a first attempt needs nothing set up but firstLimit or a random key
	firstLimit time.Duration // the nearer of Timeout and Deadline; 0 if there is neither
	timed      bool          // even a call that succeeds needs the clock
	reporting  bool          // something is told of events
	poll       time.Duration // how often a waiting call looks for new settings and for answers
	refusal    *Error        // for calls that find the breaker open, which come in floods

	Policy
	method     *Method
	attemptCap int // an overriding MaxAttempts, which binds calls with other settings too; or 0
	classifier func(error) Class
	decider    func(context.Context, Event) (time.Duration, bool)
	errorMap   func(*Error) error
	observers  []func(context.Context, Event)
	logger     *slog.Logger
	// log is set with logger, so that a program without one links no logging.
	log      func(context.Context, *slog.Logger, Event, []slog.Attr, *Error)
	breaker  guard.Guard // for Policy.Breaker
	limiter  guard.Guard
	decorate guard.Decorator
	control  *control
}

// publish completes s and puts it in force.
func (m *Method) publish(s settings) {
	s.guards = &guard.Set{Method: &m.guards, Local: s.localGuards(), Decorate: s.decorate, Logger: s.logger}
	s.guards.Own = s.guards
	s.guards.Seal()
	m.guards.Own.Store(s.guards)
	s.refusal = refusal(ErrBreakerOpen)
	s.refusal.Method, s.refusal.class, s.refusal.unapplied = s.Name, ClassNotApplied, true
	s.derive()
	m.settings.Store(&s)
}

// localGuards returns the guards that s names, and the default ones where it names none.
func (s *settings) localGuards() (guards [guard.Kinds]guard.Guard) {
	guards[guard.BreakerKind] = s.breaker
	if s.breaker == nil && !s.NoBreaker {
		guards[guard.BreakerKind] = &s.method.adaptive
	}
	if s.RateLimit != nil {
		guards[guard.RateLimitKind] = s.RateLimit.guard
	}
	guards[guard.LimiterKind] = s.limiter
	if s.Bulkhead != nil {
		guards[guard.BulkheadKind] = &s.Bulkhead.guard
	}
	if !s.NoBudget {
		guards[guard.BudgetKind] = (*guard.Budget)(cmp.Or(s.Budget, s.method.budget))
	}
	return guards
}

func (s *settings) derive() {
	s.reporting = s.observers != nil || s.logger != nil || s.decider != nil
	s.firstLimit = min(cmp.Or(s.Timeout, s.Deadline), cmp.Or(s.Deadline, s.Timeout))
	s.timed = max(s.firstLimit, s.MaxElapsed, s.Hedge) > 0 || s.observers != nil || s.decider != nil

	keyed := s.Safety >= KeyAuto
	plainLimit := s.firstLimit > 0 && !s.Uninterruptible && !s.KeepsContext && !s.Outlives
	s.bare = !keyed && !s.timed
	plainKey := s.Safety == KeyAuto && !s.timed && !s.Outlives
	s.plain = s.bare || plainKey || !keyed && plainLimit && s.observers == nil

	s.poll = forever
	if s.control != nil || s.WaitOut > 0 {
		s.poll = time.Second
	}
}

// maxAttempts returns MaxAttempts, or less if that has been lowered for all calls.
func (s *settings) maxAttempts() int {
	limit := s.method.settings.Load().attemptCap
	if limit > 0 && (s.MaxAttempts == Unlimited || limit < s.MaxAttempts) {
		return limit
	}
	return s.MaxAttempts
}
