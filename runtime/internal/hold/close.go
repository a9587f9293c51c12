package hold

import (
	"context"
	"time"
)

// Closing takes no longer than closeTime, since a Close may drain a reply from a server that
// has gone quiet. Even a call that is out of time leaves it graceTime, to send a rollback.
const (
	closeTime = time.Second
	graceTime = 100 * time.Millisecond
)

// Close closes results for a call with the given context that has so much time left.
func Close(call context.Context, left time.Duration, results []Result) {
	if len(results) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(call), min(max(left, graceTime), closeTime))
	defer cancel()
	defer context.AfterFunc(call, func() { time.AfterFunc(graceTime, cancel) })()

	panics := make(chan any)
	go func() {
		defer func() {
			panicked := recover()
			select {
			case panics <- panicked:
			case <-ctx.Done():
				rethrow(panicked)
			}
		}()
		for _, r := range results {
			r.Close(ctx, r.Value)
		}
	}()
	select {
	case panicked := <-panics:
		rethrow(panicked)
	case <-ctx.Done():
	}
}

func rethrow(panicked any) {
	if panicked != nil {
		panic(panicked)
	}
}
