package retry

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// A Method is a [Policy] ready to run calls with [Call], [Do], [Hedge] or [Method.Start].
// It is safe for concurrent use. Make it once and keep it, since its guards learn from
// every call.
type Method struct {
	settings atomic.Pointer[settings]
	name     string // as ForMethod knows it
	traits   setting.Method
	base     settings // as the policy and the options gave them

	overriding sync.Mutex
	guards     guard.Method
	adaptive   guard.Adaptive // the default guard
	budget     *Budget        // the default budget
}

// New returns a Method for retrying closures without the generator. It panics
// if the policy or an option holds a bad value.
func New(policy Policy, opts ...Option) *Method {
	return NewMethods("", map[string]Policy{policy.Name: policy}, opts...)[policy.Name]
}

// NewMethods returns the methods of one wrapper, given their policies by name. In errors
// and events they are called wrapper.name. It panics if a policy or an option holds a bad
// value, or if an option names a method that is not there.
func NewMethods(wrapper string, policies map[string]Policy, opts ...Option) map[string]*Method {
	names := slices.Sorted(maps.Keys(policies))
	if pattern := unmatched(opts, names); pattern != "" {
		panic(fmt.Sprintf("retry: %s guards no method %q; it guards %v", wrapper, pattern, names))
	}
	common := new(guard.Wrapper)
	methods := make(map[string]*Method, len(names))
	controlled := map[*control][]*Method{}
	for _, name := range names {
		p := policies[name]
		p.Name = name
		if wrapper != "" {
			p.Name = wrapper + "." + name
		}
		m := newMethod(name, p, common, opts)
		methods[name] = m
		if c := m.base.control; c != nil {
			controlled[c] = append(controlled[c], m)
		}
	}
	for c, methods := range controlled {
		c.attach(methods)
	}
	return methods
}

func newMethod(name string, p Policy, wrapper *guard.Wrapper, opts []Option) *Method {
	p.fillIn()
	m := &Method{name: name, budget: NewBudget(BudgetConfig{})}
	m.traits = setting.Method{Retried: p.Safety != Unmarked, Interruptible: !p.Uninterruptible, Hedged: p.Hedge > 0}
	m.guards = guard.Method{Name: p.Name, Wrapper: wrapper, MaxPartitions: p.MaxPartitions}
	m.base = settings{Policy: p, method: m, breaker: guardOf(p.Breaker)}
	declared := m.base.localGuards()
	if err := m.base.apply(opts); err != nil {
		panic(fmt.Sprintf("retry: %v", err))
	}
	for kind, g := range m.base.localGuards() {
		if g != declared[kind] {
			m.guards.Passed[kind] = g
		}
	}
	m.publish(m.base)
	return m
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
	shortest := min(p.MaxHint, p.MaxElapsed, p.WaitOut, p.Timeout, p.Deadline, p.Hedge)
	require(shortest >= 0, "a Policy's durations must not be negative")
	require(p.Timeout == 0 || !p.Uninterruptible, "an uninterruptible method takes no Timeout")
	for _, r := range p.Rules {
		require(r.Match != nil && r.Class > ClassUnknown && r.Class <= ClassPermanent, "a Rule needs a Class and a Match")
	}
	checkBackoff(p.Backoff)
}

func require(ok bool, rule string) {
	if !ok {
		panic("retry: " + rule)
	}
}

func isNilPointer(v any) bool {
	r := reflect.ValueOf(v)
	return !r.IsValid() || r.Kind() == reflect.Pointer && r.IsNil()
}
