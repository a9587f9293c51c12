package retry

import (
	"cmp"
	"strconv"
	"time"

	"github.com/retrygen/retrygen/runtime/internal/classify"
)

// A Class is what an error says about its attempt.
type Class uint8

// The classes, least cautious first.
const (
	ClassUnknown    Class = iota // not recognised, so returned like a permanent error
	ClassNotApplied              // a passing failure that certainly took no effect
	ClassTransient               // a passing failure that may have taken effect
	ClassPermanent               // an answer, which a retry would not change
)

// String returns "unknown", "not-applied", "transient" or "permanent".
func (c Class) String() string { return name(c, "unknown", "not-applied", "transient", "permanent") }

func (c Class) retryable() bool { return c == ClassNotApplied || c == ClassTransient }

func name[T ~uint8](v T, names ...string) string {
	if int(v) < len(names) {
		return names[v]
	}
	return strconv.Itoa(int(v))
}

// ClassOf returns the class that a method with no directives or classifier gives
// err, as for a job queue that decides whether to try a job again. An error that holds
// a nil pointer or wraps itself is not recognised, unless a marker is on top of it.
func ClassOf(err error) Class { return new(settings).classify(err).class }

// HintOf returns the least wait that err asks for, such as a server's Retry-After.
func HintOf(err error) (time.Duration, bool) {
	hint := classify.Of(err, giveUpOf).Hint
	return hint, hint > 0
}

// An outcome is all that is known of an attempt that has ended. It is zero for a success.
type outcome struct {
	err   error
	class Class
	classify.Report

	response *classify.Response // its result, if that has a failing status
	eof      bool               // it is an io.EOF that may or may not be a lost connection
	again    bool               // it worked, but its result asks for another

	cancelled, callerExpired bool // the caller's context had ended
	timedOut                 bool // the attempt's own had
}

// isResult reports whether the failure is one that the attempt's result shows.
func (o *outcome) isResult() bool { return o.again || o.response != nil && o.response.Err == nil }

// giveUpOf recognises the error of an inner wrapper.
func giveUpOf(err error) (classify.Verdict, bool) {
	e, ok := err.(*Error) //nolint:errorlint // each node is looked at alone
	if !ok {
		return classify.Verdict{}, false
	}
	return classify.Verdict{Class: classify.Class(e.class), Hint: e.hint, Final: e.final, Throttled: e.throttled}, true
}

// classifyAttempt is classify for what an attempt returned, which may speak of its result.
func (s *settings) classifyAttempt(err error) outcome {
	response, ok := err.(*classify.Response) //nolint:errorlint // only the attempt's own counts
	switch {
	case err == ErrAgain: //nolint:errorlint // likewise
		return outcome{err: err, class: ClassTransient, again: true}
	case !ok:
		return s.classify(err)
	}
	o := outcome{err: err}
	if response.Err != nil {
		o = s.classify(response.Err)
	}
	if o.class == ClassUnknown && o.Inner == nil && !o.Malformed {
		o.class = s.byRules(response)
		if o.class == ClassUnknown && s.classifier != nil {
			o.class = s.classifier(response)
		}
		o.class = cmp.Or(o.class, Class(response.Class))
	}
	o.response, o.Status = response, response.Status
	o.Conflict = o.Conflict || response.Status == 409
	o.Hint, o.Tries = max(o.Hint, response.Hint), max(o.Tries, response.Tries)
	o.Final = o.Final || response.Final
	o.Throttled = o.Throttled || response.Throttled
	return o
}

// classify asks, in order: markers, directives, an inner wrapper, the user's
// classifier, the built-in classes and "transient any".
func (s *settings) classify(err error) outcome {
	o := outcome{err: err, Report: classify.Of(err, giveUpOf)}
	if err == nil || o.Malformed {
		if top, ok := err.(*classify.Marker); ok { //nolint:errorlint // the rest cannot be walked
			o.class, o.Hint = cmp.Or(Class(top.Class), ClassTransient), top.Hint
		}
		return o
	}
	o.class = Class(o.Marked)
	if o.class == ClassUnknown {
		o.class = s.byRules(err)
		// A rule that matches the inner wrapper's last error is one that both
		// layers share. Only a rule about the give-up itself lifts it.
		inner, _ := o.Inner.(*Error) //nolint:errorlint // found bare
		if inner != nil && o.class.retryable() && (inner.Err == nil || !s.byRules(inner.Err).retryable()) {
			o.Inner, o.Final = nil, false
		}
	}
	if o.Inner != nil {
		o.class = cmp.Or(o.class, Class(o.Class))
	}
	if o.class == ClassUnknown && s.classifier != nil {
		o.class = s.classifier(err)
	}
	o.class = cmp.Or(o.class, Class(o.Class))
	if o.class == ClassUnknown && (o.HasMarker || s.TransientAny) { // a marker with no class is After
		o.class = ClassTransient
	}
	return o
}

func (s *settings) byRules(err error) Class {
	for _, r := range s.Rules {
		if r.Match(err) {
			return r.Class
		}
	}
	return ClassUnknown
}

// answer returns nil or a permanent error as the caller gets it.
func (o *outcome) answer() error {
	if o.isResult() {
		return nil
	}
	err := unmark(o.err)
	if (o.HasMarker || o.Inner != nil) && (classify.Of(err, giveUpOf).HasMarker || !maybeApplied(err)) {
		return asAnswer(err)
	}
	return err
}
