package retry

import (
	"cmp"
	"path"
	"slices"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/option"
)

// An Option overrides a directive for every method of a wrapper that it fits,
// or for one method with [ForMethod]. Later options win. The functions that
// return an Option panic on a bad value.
type Option option.Option

// A setter is what an Option does.
type setter struct {
	pattern string                // of ForMethod
	apply   func(*settings) error // the error says why the option does not fit
	lasting bool                  // it is about guards, so not for one call
	family  option.Family
}

func (s setter) option() Option { return Option(option.New(s)) }

func setterOf(o Option) setter {
	switch v := option.Value(option.Option(o)).(type) {
	case setter:
		return v
	case option.Decorator:
		return setterOf(setLasting(func(s *settings) { s.decorate = v }))
	case option.Family:
		return setter{apply: always(func(*settings) {}), family: v}
	}
	return setter{apply: always(func(*settings) {})}
}

func always(change func(*settings)) func(*settings) error {
	return func(s *settings) error {
		change(s)
		return nil
	}
}

func set(change func(*settings)) Option { return setter{apply: always(change)}.option() }

func setLasting(change func(*settings)) Option {
	return setter{apply: always(change), lasting: true}.option()
}

// setIfFits is for a duration that only some methods can have. Zero fits all.
func setIfFits(directive string, d time.Duration, change func(*settings)) Option {
	return setter{apply: func(s *settings) error {
		if err := s.method.Fits(directive); err != nil && d > 0 {
			return err
		}
		change(s)
		return nil
	}}.option()
}

func (s setter) matches(method string) bool {
	ok, _ := path.Match(s.pattern, method)
	return ok || s.pattern == method
}

// apply applies the options for all methods, and then those for this one. Only an
// option that has its name in full must fit it.
func (s *settings) apply(opts []Option) (misfit error) {
	for _, o := range opts {
		if o := setterOf(o); o.pattern == "" {
			_ = o.apply(s)
		}
	}
	for _, o := range opts {
		if o := setterOf(o); o.pattern != "" && o.matches(s.method.name) {
			err := o.apply(s)
			if o.pattern == s.method.name {
				misfit = cmp.Or(misfit, err)
			}
		}
	}
	return misfit
}

// ForMethod applies opts to one method, or to those that match a glob such as
// "Poll*", over the wrapper's options. The wrapper's constructor panics if it guards
// no such method, or if an option cannot work for a method that is named in full,
// such as a timeout where there is no context.
func ForMethod(name string, opts ...Option) Option {
	require(name != "", "ForMethod needs a name")
	all := setter{pattern: name, apply: func(s *settings) (misfit error) {
		for _, o := range opts {
			misfit = cmp.Or(misfit, setterOf(o).apply(s))
		}
		return misfit
	}}
	for _, o := range opts {
		require(setterOf(o).pattern == "", "ForMethod does not nest")
		all.lasting = all.lasting || setterOf(o).lasting
	}
	return all.option()
}

// unmatched returns the pattern of a ForMethod among opts that matches none of the names, or "".
func unmatched(opts []Option, names []string) string {
	for _, o := range opts {
		names = append(slices.Clip(names), setterOf(o).family...)
	}
	for _, o := range opts {
		if o := setterOf(o); o.pattern != "" && !slices.ContainsFunc(names, o.matches) {
			return o.pattern
		}
	}
	return ""
}
