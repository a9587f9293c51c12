package retry

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/runtime/internal/guard"
	"github.com/retrygen/retrygen/runtime/internal/hook"
)

// settings are all that a method's calls go by. Once a call can see them they never
// change: a change makes new ones.
type settings struct {
	guards     *guard.Guards
	plain      bool          // a first attempt needs nothing set up but its gates and firstLimit
	firstLimit time.Duration // the nearer of Timeout and Deadline; 0 if there is neither
	timed      bool          // even a call that succeeds needs the clock
	Policy

	method    *Method
	shortName string // as ForMethod knows it
	hedged    bool   // its calls go through Hedge
	capped    bool   // MaxAttempts binds the calls that began with other settings too
	refusal   *Error // what a call gets that finds the breaker open

	classifier func(error) Class
	decider    func(context.Context, Event) (time.Duration, bool)
	errorMap   func(*Error) error
	observers  []func(context.Context, Event)
	counters   int // how many of the observers only count, and need neither times nor arguments
	logger     *slog.Logger

	passed passedGuards
	share  func(hook.Owner, *guard.Set)
	attach func(*Method) // if set, the settings are live: they may be replaced
}

// passedGuards came from options, so they are one for all partitions.
type passedGuards struct {
	limiter  guard.Gate
	breaker  *CircuitBreaker
	budget   *Budget
	bulkhead *Bulkhead
}

// fillIn gives p's zero fields their defaults, and panics on a bad value.
func (p *Policy) fillIn() {
	p.MaxAttempts = cmp.Or(p.MaxAttempts, setting.MaxAttempts)
	p.MaxHint = cmp.Or(p.MaxHint, setting.MaxHint)
	p.MaxPartitions = cmp.Or(p.MaxPartitions, setting.MaxPartitions)
	if p.Backoff == nil {
		p.Backoff = Exponential{}
	}
	if p.NoBreaker || isNilPointer(p.Breaker) {
		p.Breaker = nil
	}
	if p.NoBudget {
		p.Budget = nil
	}

	require(p.Safety <= KeyParam, "unknown Safety")
	require(p.MaxAttempts > 0 || p.MaxAttempts == Unlimited, "MaxAttempts must be positive")
	require(p.MaxPartitions > 0, "MaxPartitions must be positive")
	require(min(p.MaxHint, p.MaxElapsed, p.Timeout, p.Deadline, p.Hedge) >= 0, "a Policy's durations must not be negative")
	require(p.Timeout == 0 || !p.Uninterruptible, "an uninterruptible method takes no Timeout")
	for _, r := range p.Rules {
		require(r.Match != nil && r.Class > ClassUnknown && r.Class <= ClassPermanent, "a Rule needs a Class and a Match")
	}
	checkBackoff(p.Backoff)
}

// publish completes s and puts it in force.
func (s *settings) publish() {
	config := guard.Config{
		RateLimit: (*guard.RateLimit)(s.RateLimit), Limiter: s.passed.limiter, MaxPartitions: s.MaxPartitions,
		Bulkhead: (*guard.Bulkhead)(s.Bulkhead), SharedBulkhead: s.Bulkhead == s.passed.bulkhead,
		Budget: (*guard.Budget)(s.Budget), SharedBudget: s.Budget != nil && s.Budget == s.passed.budget, NoBudget: s.NoBudget,
		NoBreaker: s.NoBreaker,
	}
	if ours, ok := s.Breaker.(*CircuitBreaker); ok {
		config.Breaker, config.SharedBreaker = (*guard.Circuit)(ours), ours == s.passed.breaker
	} else if s.Breaker != nil {
		config.Breaker, config.SharedBreaker = breakerGate{s.Breaker}, true
	}
	if share := s.share; share != nil {
		owner := hook.Owner{Method: s.Name, Wrapper: s.method.wrapper, Logger: s.logger}
		config.Share = func(guards *guard.Set) { share(owner, guards) }
	}
	var previous *guard.Guards
	if old := s.method.settings.Load(); old != nil {
		previous = old.guards
	}
	s.guards = s.method.wrapper.Guards(config, previous)
	s.refusal = &Error{Method: s.Name, Reason: ErrBreakerOpen, class: ClassNotApplied, unapplied: true, final: true}
	s.deriveFlags()
	s.method.settings.Store(s)
}

func (s *settings) deriveFlags() {
	s.timed = max(s.Timeout, s.Deadline, s.MaxElapsed, s.Hedge) > 0 || s.observed() || s.decider != nil
	s.firstLimit = min(cmp.Or(s.Timeout, s.Deadline), cmp.Or(s.Deadline, s.Timeout))
	limitAlone := s.firstLimit > 0 && !s.Uninterruptible && s.Hedge == 0
	s.plain = (!s.timed || limitAlone) && s.observers == nil && !s.Outlives && s.Safety < KeyAuto
}

func (s *settings) reporting() bool { return s.observers != nil || s.logger != nil || s.decider != nil }

func (s *settings) observed() bool  { return len(s.observers) > s.counters }
func (s *settings) wantsArgs() bool { return s.observed() || s.logger != nil || s.decider != nil }

// attemptLimit returns MaxAttempts, or less if that has been lowered for all calls.
func (s *settings) attemptLimit() int {
	if s.attach == nil {
		return s.MaxAttempts
	}
	now := s.method.settings.Load()
	if now.capped && now.MaxAttempts != Unlimited && (s.MaxAttempts == Unlimited || now.MaxAttempts < s.MaxAttempts) {
		return now.MaxAttempts
	}
	return s.MaxAttempts
}
