package guard

import (
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/retrygen/retrygen/internal/setting"
)

// A Config says which guards a method has.
type Config struct {
	RateLimit *RateLimit
	Limiter   Gate
	Breaker   Breaker // nil for the default guard
	Bulkhead  *Bulkhead
	Budget    *Budget // nil for the default
	NoBreaker bool
	NoBudget  bool

	// An option passed these in, so partitions share them.
	SharedBreaker, SharedBulkhead, SharedBudget bool
	MaxPartitions                               int

	// Share, if set, may put gates of its own around those of each new Set. It runs
	// under a lock, on the way to a partition's first attempt.
	Share func(*Set)
}

// A Wrapper is what the methods that are made together have in common.
type Wrapper struct {
	slot   Slot
	mu     sync.Mutex
	copies map[valueID]*guardCopy
	// reported lets methods which were made with one breaker report a change once.
	reported map[Breaker]*atomic.Uint32
}

// Guards are all the guards of one method.
type Guards struct {
	Set        // for calls that name no partition
	config     Config
	wrapper    *Wrapper
	partitions *partitions // outlasts changes of settings
}

// Guards returns the guards of one of w's methods. previous is nil, or the guards
// that it had before its settings changed: those that c still has keep their state.
func (w *Wrapper) Guards(c Config, previous *Guards) *Guards {
	g := &Guards{config: c, wrapper: w}
	if previous == nil {
		g.partitions = new(partitions)
		g.build(c, nil, w.reportedFor(c.Breaker, true))
	} else {
		defer previous.replaced.Store(true)
		g.partitions = previous.partitions
		g.build(c, &previous.Set, w.reportedFor(c.Breaker, false))
	}
	g.partitions.use(g)
	return g
}

// Config returns what g was made with.
func (g *Guards) Config() Config { return g.config }

// reportedFor returns where the last reported state of b is kept, or nil if that is
// with the method. w remembers only the breakers that its methods were made with, since
// changes of settings may bring any number more.
func (w *Wrapper) reportedFor(b Breaker, first bool) *atomic.Uint32 {
	if b == nil || !reflect.ValueOf(b).Comparable() {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if first && w.reported[b] == nil {
		if w.reported == nil {
			w.reported = map[Breaker]*atomic.Uint32{}
		}
		w.reported[b] = new(atomic.Uint32)
	}
	if circuit, ok := b.(*Circuit); ok && w.reported[b] == nil {
		return &circuit.latch.reported
	}
	return w.reported[b]
}

// own are the guards that a method or a partition has by default. They are kept while
// other settings are in force.
type own struct {
	guard    *Adaptive
	budget   *Budget
	reported atomic.Uint32
}

// build fills s with the guards that c names, and with previous's default ones.
func (s *Set) build(c Config, previous *Set, reported *atomic.Uint32) {
	if previous != nil {
		s.own = previous.own
	} else {
		s.own = new(own)
	}
	if s.reported = reported; reported == nil {
		s.reported = &s.own.reported
	}
	if s.Breaker = c.Breaker; c.Breaker == nil && !c.NoBreaker {
		if s.own.guard == nil {
			s.own.guard = new(Adaptive)
		}
		s.Breaker = s.own.guard
	}
	if s.Budget = c.Budget; c.Budget == nil && !c.NoBudget {
		if s.own.budget == nil {
			s.own.budget = NewBudget(setting.BudgetRatio, setting.BudgetBurst)
		}
		s.Budget = s.own.budget
	}
	s.Local.Breaker, _ = s.Breaker.(Opener)
	if s.Local.RateLimit = c.RateLimit; c.RateLimit != nil {
		s.RateLimit = c.RateLimit
	}
	if s.Local.Bulkhead = c.Bulkhead; c.Bulkhead != nil {
		s.Bulkhead = c.Bulkhead
	}
	if s.Limiter, s.Retries = c.Limiter, s.Budget; c.Share != nil {
		c.Share(s)
	}
	s.seal()
}
