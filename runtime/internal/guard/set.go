package guard

import (
	"log/slog"
	"sync/atomic"
)

// A Kind is a guard's place in a [Set]. An attempt passes the guards in this order.
type Kind uint8

// The kinds.
const (
	BreakerKind Kind = iota // a breaker, or the default guard
	RateLimitKind
	LimiterKind
	BulkheadKind
	BudgetKind // asked before a retry's backoff, apart from the others
	Kinds
)

// A Set is the guards of one method, or of one of its partitions. Its fields do not
// change once calls use it.
type Set struct {
	Partition string // the value, as text
	Digest    string // tells apart values that Partition does not
	Own       *Set   // the method's own set, which may be this one
	Method    *Method
	Decorate  Decorator // these two are set only in Own, and may be nil
	Logger    *slog.Logger

	Local  [Kinds]Guard // nil where there is none
	Active [Kinds]Guard // what calls use: Local, or a decorator's guards around those

	word    *atomic.Uint64 // the breaker's
	alone   bool           // a first attempt has nothing else to pass
	turns   atomic.Uint32  // between answers and failures, so it is odd after a failure
	budget  *Budget
	breaker Breaker
}

// noWord stands for the word of a breaker that is not there, or is the user's own.
var noWord atomic.Uint64

// Seal completes a set that has its exported fields, but for Active.
func (s *Set) Seal() {
	s.Active = s.Local
	s.breaker, _ = s.Local[BreakerKind].(Breaker)
	s.budget, _ = s.Local[BudgetKind].(*Budget)
	if s.Own.Decorate != nil {
		s.Own.Decorate(s)
	}
	s.word = &noWord
	switch b := s.breaker.(type) {
	case *Circuit:
		s.word = &b.word
	case *Adaptive:
		s.word = &b.word
	}
	own := s.breaker != nil && s.word == &noWord
	s.alone = !own && s.Active == [Kinds]Guard{BreakerKind: s.Local[BreakerKind], BudgetKind: s.Local[BudgetKind]}
}

// Outdated reports whether the method has new guards.
func (s *Set) Outdated() bool { return s.Own != s.Method.Own.Load() }

// A Ticket is an admission that took no lock.
type Ticket uint64

// Admit admits an attempt if the only guard in its way is a breaker that is counting nothing.
func (s *Set) Admit() (Ticket, bool) {
	if !s.alone {
		return 0, false
	}
	word := s.word.Load()
	return Ticket(word), idle(word)
}

// Idle reports whether the guards are counting nothing, so that the success of an attempt
// with a [Ticket] need not be recorded.
func (s *Set) Idle() bool { return idle(s.word.Load()) && s.budget.full() && s.turns.Load()%2 == 0 }

// Recoveries counts the answers that have followed a failure. So a call that has failed sees
// it change once any other attempt has been answered.
func (s *Set) Recoveries() uint32 { return s.turns.Load() / 2 }

func (s *Set) note(o Outcome) {
	turns := s.turns.Load()
	if o == Failed && turns%2 == 0 || o == Healthy && turns%2 == 1 {
		s.turns.CompareAndSwap(turns, turns+1)
	}
}

// State returns the state of the breaker, or Closed if there is none.
func (s *Set) State() State {
	if s.breaker == nil {
		return Closed
	}
	return s.breaker.State()
}

// Budget returns the local budget, or nil.
func (s *Set) Budget() *Budget { return s.budget }

// Withhold says why the default guard has no room for a retry or a hedge, or returns nil.
func (s *Set) Withhold(r Request) error {
	if g, ok := s.breaker.(*Adaptive); ok {
		return g.withhold(r)
	}
	return nil
}

// Watching reports whether the breaker wants the latency of each attempt.
func (s *Set) Watching() bool { return !idle(s.word.Load()) }

// Restricted reports whether the breaker is open or shedding.
func (s *Set) Restricted() bool { return s.word.Load()&(stateMask|shedding) != 0 }

// Unrestricted reports whether the only guard in a retry's way is a default one that merely watches.
func (s *Set) Unrestricted() bool {
	_, ok := s.breaker.(*Adaptive)
	return ok && s.alone && !s.Restricted()
}
