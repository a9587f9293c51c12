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
func logEvent(ctx context.Context, logger *slog.Logger, e Event, args []slog.Attr, stop *Error) {
	level, message := describe(e)
	if message == "" || !logger.Enabled(ctx, level) {
		return
	}
	attrs := []slog.Attr{slog.String("method", e.Method)}
	if e.Partition != "" {
		attrs = append(attrs, slog.String("partition", e.Partition))
	}
	if e.Kind == EventBreaker {
		logger.LogAttrs(ctx, level, message, append(attrs, slog.String("state", e.Breaker.String()))...)
		return
	}
	if e.Limit > 0 {
		attrs = append(attrs, slog.Int("limit", e.Limit))
	}
	if e.Pace > 0 {
		attrs = append(attrs, slog.Float64("pace", e.Pace))
	}
	if e.Kind == EventShedding {
		logger.LogAttrs(ctx, level, message, attrs...)
		return
	}
	attrs = append(append(attrs, args...), slog.Int("attempt", e.Attempt))
	if e.Err != nil {
		attrs = append(attrs, slog.String("error", redact.Text(fmt.Sprint(e.Err))), slog.String("class", e.Class.String()))
	}
	if e.Kind == EventWait {
		attrs = append(attrs, slog.Duration("wait", e.Wait))
	}
	if e.Reason != nil {
		attrs = append(attrs, slog.String("reason", redact.Text(stop.why())))
		if stop.fallback != nil {
			attrs = append(attrs, slog.Bool("fallback", true))
		}
	}
	logger.LogAttrs(ctx, level, message, attrs...)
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
