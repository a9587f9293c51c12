package retry

import (
	"cmp"
	"fmt"
	"time"

	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/runtime/internal/guard"
)

type control struct{ attach func([]*Method) }

// WithControl has attach called with a wrapper's methods before their first call. It may keep
// them, to call [Method.Override] and [Method.Status] while the program runs, as package
// retrycontrol does. A call that is waiting then notices an override within a second.
func WithControl(attach func(methods []*Method)) Option {
	require(attach != nil, "WithControl needs a function")
	c := &control{attach}
	return setLasting(func(s *settings) { s.control = c })
}

// Override puts opts in force over m's policy and its constructor's options, in place of any
// earlier override. An attempt in flight is left alone, and a waiting call goes on under the
// new settings.
//
// [WithMaxAttempts] here also binds calls that are running, and [WithOptions] cannot raise it.
// A guard given here is copied for each partition, as a directive's is. One that m has
// already keeps its state.
func (m *Method) Override(opts ...Option) {
	m.overriding.Lock()
	defer m.overriding.Unlock()
	s := m.base
	s.MaxAttempts = 0
	_ = s.apply(opts)
	s.attemptCap = s.MaxAttempts
	s.MaxAttempts = cmp.Or(s.MaxAttempts, m.base.MaxAttempts)
	m.publish(s)
}

// Policy returns the policy in force, with its defaults filled in.
func (m *Method) Policy() Policy { return m.settings.Load().Policy }

// Fits returns nil if the setting of the named directive, such as "timeout", can work for m.
// Otherwise it says why not.
func (m *Method) Fits(directive string) error {
	if why := m.traits.Misfit(directive); why != setting.Fits {
		return fmt.Errorf("%s %s", m.base.Name, why)
	}
	return nil
}

// A Status is the state of the guards of a method, or of one of its partitions. A guard
// that is not there leaves its fields zero.
type Status struct {
	Partition string
	Breaker   BreakerState  // of the default guard too
	Limiter   bool          // there is one from WithLimiter
	OpenFor   time.Duration // until the next probe

	// The default guard is shedding load while Limit or Pace is set.
	Limit    int     // attempts that may be in flight
	InFlight int     // counted only while there is a Limit
	Pace     float64 // attempts that may start each second

	Tokens, MaxTokens float64       // of the budget
	SlotsUsed, Slots  int           // of the bulkhead
	Waiting           int           // attempts queued at the guards
	Paused            time.Duration // what is left of the pause that a server asked of the rate limit
}

// Status returns the state of the guards for calls that name no partition, and that of each
// partition that m remembers, in no order.
func (m *Method) Status() (own Status, partitions []Status) {
	if table, ok := m.guards.Partitions.Load().(interface{ Sets() []*guard.Set }); ok {
		for _, s := range table.Sets() {
			partitions = append(partitions, statusOf(s))
		}
	}
	return statusOf(m.guards.Own.Load()), partitions
}

func statusOf(set *guard.Set) Status {
	s := set.Status()
	return Status{
		set.Partition, BreakerState(set.State()), set.Local[guard.LimiterKind] != nil, s.OpenFor,
		s.Limit, s.InFlight, s.Pace, s.Tokens, s.MaxTokens, s.SlotsUsed, s.Slots, s.Waiting, s.Paused,
	}
}
