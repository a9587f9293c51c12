package hold

import "context"

// canceller returns the context that ends ctx, without the values added since. A
// request's values may lead to its results, and a server's context, which outlasts
// them all, would keep them alive through whatever is registered with it.
func canceller(ctx context.Context) context.Context {
	if c, ok := ctx.Value(cancellerKey).(context.Context); ok && c.Done() == ctx.Done() {
		return c
	}
	return ctx
}

// cancellerKey is the key under which package context finds the nearest context that
// can be cancelled. It is learnt by being asked for it.
var cancellerKey = func() any {
	parent, stop := context.WithCancel(context.Background())
	defer stop()
	spy := &keySpy{Context: parent, key: parent}
	_, cancel := context.WithCancel(spy)
	cancel()
	return spy.key
}()

type keySpy struct {
	context.Context
	key any
}

func (s *keySpy) Value(key any) any {
	s.key = key
	return s.Context.Value(key)
}
