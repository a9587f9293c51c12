package retry

import (
	"cmp"
	"path"
	"slices"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/guard"
	"github.com/retrygen/retrygen/runtime/internal/option"
)

// An Option overrides a directive for every method of a wrapper that it fits,
// or for one method with [ForMethod]. Later options win. The functions that
// return an Option panic on a bad value.
type Option option.Option

// A setter is what an Option does.
type setter struct {
	change    func(*settings) // may be nil
	directive string          // the change is for the methods that this fits
	lasting   bool            // it is about guards, so not for one call

	pattern string // these two are ForMethod's
	scoped  []Option
	family  option.Family
}

func (s setter) option() Option { return Option(option.New(s)) }

func (o Option) setter() (s setter) {
	switch v := option.Value(option.Option(o)).(type) {
	case setter:
		return v
	case guard.Decorator:
		s.change, s.lasting = func(s *settings) { s.decorate = v }, true
	case option.Family:
		s.family = v
	}
	return s
}

func set(change func(*settings)) Option { return setter{change: change}.option() }

func setLasting(change func(*settings)) Option { return setter{change: change, lasting: true}.option() }

// setIfFits is for a duration that only some methods can have. Zero fits all.
func setIfFits(directive string, d time.Duration, change func(*settings)) Option {
	if d == 0 {
		return set(change)
	}
	return setter{change: change, directive: directive}.option()
}

func (s setter) matches(method string) bool {
	ok, _ := path.Match(s.pattern, method)
	return ok || s.pattern == method
}

// apply applies the options for all methods, and then those for this one. Only an
// option that has its name in full must fit it.
func (s *settings) apply(opts []Option) (misfit error) {
	_ = s.applyEach(opts)
	for _, o := range opts {
		if o := o.setter(); o.matches(s.method.name) {
			err := s.applyEach(o.scoped)
			if o.pattern == s.method.name {
				misfit = cmp.Or(misfit, err)
			}
		}
	}
	return misfit
}

// applyEach applies the options that fit, and says why the first of the others does not.
func (s *settings) applyEach(opts []Option) (misfit error) {
	for _, o := range opts {
		o := o.setter()
		err := s.method.Fits(o.directive)
		if err == nil && o.change != nil {
			o.change(s)
		}
		misfit = cmp.Or(misfit, err)
	}
	return misfit
}

// ForMethod applies opts to one method, or to those that match a glob such as
// "Poll*", over the wrapper's options. The wrapper's constructor panics if it guards
// no such method, or if an option cannot work for a method that is named in full,
// such as a timeout where there is no context.
func ForMethod(name string, opts ...Option) Option {
	require(name != "", "ForMethod needs a name")
	for _, o := range opts {
		require(o.setter().pattern == "", "ForMethod does not nest")
	}
	return setter{pattern: name, scoped: opts, lasting: slices.ContainsFunc(opts, Option.isLasting)}.option()
}

func (o Option) isLasting() bool { return o.setter().lasting }

// unmatched returns the pattern of a ForMethod among opts that matches none of the names, or "".
func unmatched(opts []Option, names []string) string {
	for _, o := range opts {
		names = append(slices.Clip(names), o.setter().family...)
	}
	for _, o := range opts {
		if o := o.setter(); o.pattern != "" && !slices.ContainsFunc(names, o.matches) {
			return o.pattern
		}
	}
	return ""
}
