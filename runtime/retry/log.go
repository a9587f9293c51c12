package retry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/retrygen/retrygen/runtime/internal/redact"
)

// logEvent writes the line for e, if it has one. Messages are constant, and
// whatever comes from users or servers is an attribute, without queries or credentials.
func logEvent(ctx context.Context, logger *slog.Logger, e Event, args []any, stop *Error) {
	level, message := describe(e)
	if message == "" || !logger.Enabled(ctx, level) {
		return
	}
	attrs := []any{"method", e.Method}
	add := func(has bool, keysAndValues ...any) {
		if has {
			attrs = append(attrs, keysAndValues...)
		}
	}
	add(e.Partition != "", "partition", e.Partition)
	if e.Kind == EventBreaker {
		attrs = append(attrs, "state", e.Breaker.String())
	} else {
		add(e.Limit > 0, "limit", e.Limit)
		add(e.Pace > 0, "pace", e.Pace)
	}
	if e.Kind < EventBreaker { // it is about a call
		attrs = append(append(attrs, args...), "attempt", e.Attempt)
		add(e.Err != nil, "error", redact.Text(fmt.Sprint(e.Err)), "class", e.Class.String())
		add(e.Kind == EventWait, "wait", e.Wait)
	}
	if e.Reason != nil {
		attrs = append(attrs, "reason", redact.Text(stop.why()))
		add(stop.fallback != nil, "fallback", true)
	}
	logger.Log(ctx, level, message, attrs...)
}

func describe(e Event) (slog.Level, string) {
	switch {
	case e.Kind == EventWait:
		return slog.LevelInfo, "attempt failed; retrying after a wait"
	case e.Kind == EventHedge:
		return slog.LevelDebug, "attempt is slow; starting another"
	case e.Kind == EventSuccess && e.Attempt > 1:
		return slog.LevelInfo, "call recovered"
	case e.Kind == EventBreaker && e.Breaker == BreakerOpen:
		return slog.LevelWarn, "circuit breaker opened"
	case e.Kind == EventBreaker:
		return slog.LevelInfo, "circuit breaker " + e.Breaker.String()
	case e.Kind == EventShedding && (e.Limit > 0 || e.Pace > 0):
		return slog.LevelWarn, "dependency overloaded; shedding attempts"
	case e.Kind == EventShedding:
		return slog.LevelInfo, "shedding ended"
	case e.Kind != EventStop, e.Attempt == 0 && errors.Is(e.Reason, ErrOverloaded): // the shedding is logged
		return 0, ""
	case e.Reason == nil && e.Class == ClassPermanent:
		return slog.LevelDebug, "call failed; not retried because the error is permanent"
	case e.Reason == nil:
		return slog.LevelInfo, "call failed; not retried because the error is not recognised"
	case errors.Is(e.Reason, context.Canceled):
		return slog.LevelDebug, "call cancelled"
	case e.Attempt == 0 && errors.Is(e.Reason, ErrBreakerOpen): // the opening was logged, and these come in floods
		return slog.LevelDebug, "call refused"
	case e.Attempt == 0:
		return slog.LevelWarn, "call refused"
	}
	return slog.LevelWarn, "call failed; giving up"
}
