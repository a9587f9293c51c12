package retry

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// A Method is a [Policy] ready to run calls with [Call], [Do] or [Hedge]. It is
// safe for concurrent use. Make it once and keep it, since its guards learn from
// every call.
type Method struct {
	settings atomic.Pointer[settings]
	base     *settings // as the policy and the options gave them
	wrapper  *guard.Wrapper
}

// New returns a Method for retrying closures without the generator. It panics
// if the policy or an option holds a bad value.
func New(policy Policy, opts ...Option) *Method {
	return NewMethods("", map[string]Policy{policy.Name: policy}, opts...)[policy.Name]
}

// NewMethods returns the methods of one wrapper by name. In errors and events
// they are called wrapper.Name. It panics if a policy or an option holds a bad
// value, or if an option names a method that is not there.
func NewMethods(wrapper string, policies map[string]Policy, opts ...Option) map[string]*Method {
	shared := new(guard.Wrapper)
	methods := make(map[string]*Method, len(policies))
	names := slices.Sorted(maps.Keys(policies))
	for _, name := range names {
		p := policies[name]
		p.Name = name
		m := &Method{wrapper: shared}
		m.base = &settings{Policy: p, method: m, shortName: p.Name, hedged: p.Hedge > 0}
		if wrapper != "" {
			m.base.Name = wrapper + "." + p.Name
		}
		m.base.fillIn()
		if err := m.base.apply(opts); err != nil {
			panic(fmt.Sprintf("retry: %s %v", m.base.Name, err))
		}
		m.base.publish()
		methods[p.Name] = m
	}
	checkNames(wrapper, methods, opts)
	for _, name := range names {
		if m := methods[name]; m.base.attach != nil {
			m.base.attach(m)
		}
	}
	return methods
}

// checkNames panics if a ForMethod among opts matches no method.
func checkNames(wrapper string, methods map[string]*Method, opts []Option) {
	for _, o := range opts {
		if o.pattern == "" || methods[o.pattern] != nil {
			continue
		}
		names := slices.Sorted(maps.Keys(methods))
		inFamily := func(other Option) bool { return slices.ContainsFunc(other.family, o.matches) }
		if !slices.ContainsFunc(names, o.matches) && !slices.ContainsFunc(opts, inFamily) {
			panic(fmt.Sprintf("retry: %s guards no method %q; it guards %v", wrapper, o.pattern, names))
		}
	}
}

func require(ok bool, rule string) {
	if !ok {
		panic("retry: " + rule)
	}
}

func isNilPointer[T any](v T) bool {
	r := reflect.ValueOf(v)
	return !r.IsValid() || r.Kind() == reflect.Pointer && r.IsNil()
}
