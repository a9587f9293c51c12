package retry

import (
	"context"
	"slices"

	"github.com/retrygen/retrygen/runtime/internal/callctx"
)

// ShouldFallBack reports whether err, just returned by a call of m, calls for
// the fallback: m has [Policy.Fallback] set and gave up, the caller did not
// cancel, and the arguments are as they were before the call.
func (m *Method) ShouldFallBack(err error) bool {
	e, ok := err.(*Error) //nolint:errorlint // a wrapped one is another layer's
	return ok && e != nil && e.fallback == m
}

// FallbackContext returns the context for a fallback that is given cause. Its calls
// get keys that leave those of the caller's later calls as they would have been, and
// the first call of a method with m's own name gets the key that m's call had.
func (m *Method) FallbackContext(ctx context.Context, cause error) context.Context {
	e, _ := cause.(*Error) //nolint:errorlint // a wrapped one is another layer's
	if !m.ShouldFallBack(cause) || e.keys == nil {
		return ctx
	}
	a := callctx.Derive(ctx)
	a.Keys = e.keys.Fallback(e.Method)
	return a
}

// FellBack returns the error of a call whose fallback was given cause and returned
// err. Nil stays nil, and a permanent error stays as it is. Any other becomes an
// [Error] that matches both, since err alone could say that nothing was applied or
// retried, and have a wrapper above repeat what m has done.
func (m *Method) FellBack(cause, err error) error {
	if err == nil || !m.ShouldFallBack(cause) {
		return err
	}
	s := m.settings.Load()
	first, v := cause.(*Error), s.classify(err) //nolint:errorlint // ShouldFallBack has checked it
	switch {
	case err == cause: //nolint:errorlint // handed back as it is
		return s.present(first)
	case v.Inner == first: //nolint:errorlint // found bare
		return err
	case v.Inner == nil && !v.class.retryable():
		return v.answer()
	}
	both := *first
	both.Err, both.detail, both.fallback = unmark(err), "the fallback failed too", nil
	if first.Err != nil {
		both.causes = append(slices.Clip(first.causes), first.Err)
	}
	both.hint = max(first.hint, v.Hint)
	both.final = first.final || v.Final
	both.unapplied = first.unapplied && !MaybeApplied(err)
	if v.class != ClassNotApplied {
		both.class = ClassTransient
	}
	return s.present(&both)
}
