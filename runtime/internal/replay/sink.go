package replay

import (
	"context"
	"errors"
	"reflect"
	"sync"

	"github.com/retrygen/retrygen/runtime/internal/arg"
)

var (
	errDelivered    = errors.New("it is a callback that has been handed data")
	errUnwatched    = errors.New("it holds a callback that cannot be watched")
	errStillCalling = errors.New("the failed attempt is still calling it")
)

// Sink returns the Arg for the callbacks that label, such as "fn" or "opts.OnItem",
// leads to from the parameter *param. Unless they are replayable, the call is not
// repeated once one has been called.
func Sink(label string, param any, replayable bool) arg.Arg {
	variable, fields := reflect.ValueOf(param).Elem(), fieldsOf(label)
	switch set, lendable := survey(variable, fields); {
	case set && lendable:
		return replay(label, &sink{variable: variable, fields: fields, replayable: replayable})
	case set && !replayable:
		return replay(label, spent{errUnwatched})
	}
	return arg.Arg{}
}

// A sink gives each attempt stand-ins for callbacks, which tell it when they are called.
type sink struct {
	variable   reflect.Value
	fields     path
	replayable bool

	latest   *deliveries // nil before the first attempt
	takeBack func()      // nil unless the variable has the stand-ins
}

// deliveries are the calls that one attempt makes.
type deliveries struct {
	gate gate

	mu          sync.Mutex
	first, last error // that a callback returned
}

func (s *sink) Start() {
	s.latest = &deliveries{}
	s.takeBack = lend(s.variable, s.fields, s.latest.watch)
}

func (s *sink) TakeBack() {
	if s.takeBack != nil {
		s.takeBack()
		s.takeBack = nil
	}
}

func (s *sink) Settle(ctx context.Context) {
	if s.replayable && s.latest != nil {
		s.latest.gate.drain(ctx)
	}
}

func (s *sink) Rewind() error {
	switch {
	case s.latest == nil:
	case s.replayable && !s.latest.gate.close():
		return errStillCalling
	case !s.replayable && !s.latest.gate.closeUnused():
		return errDelivered
	}
	return nil
}

// Finish leaves the last attempt's gate open, since a subscription calls back for ever.
func (s *sink) Finish(bool) {}

func (s *sink) Answered(err error) bool {
	if s.latest == nil {
		return false
	}
	s.latest.mu.Lock()
	first, last := s.latest.first, s.latest.last
	s.latest.mu.Unlock()
	return last != nil && (errors.Is(err, last) || errors.Is(err, first))
}

// watch returns the stand-in for fn. Once a retry has taken over, it drops what it is
// handed, and returns false or an error.
func (d *deliveries) watch(fn reflect.Value) reflect.Value {
	t := fn.Type()
	fails := t.NumOut() == 1 && t.Out(0) == reflect.TypeFor[error]()
	return reflect.MakeFunc(t, func(args []reflect.Value) (results []reflect.Value) {
		if !d.gate.enter() {
			for out := range t.Outs() {
				results = append(results, reflect.Zero(out))
			}
			if fails {
				results[0] = reflect.ValueOf(errAttemptOver)
			}
			return results
		}
		defer d.gate.leave()
		if t.IsVariadic() {
			results = fn.CallSlice(args)
		} else {
			results = fn.Call(args)
		}
		if fails && !results[0].IsNil() {
			d.failed(results[0].Interface().(error))
		}
		return results
	})
}

func (d *deliveries) failed(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.last = err; d.first == nil {
		d.first = err
	}
}
