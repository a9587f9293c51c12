// Package layers carries word between the layers of a call, inside one process
// and across the network, so that only one of them retries.
package layers

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
)

// ShouldRetryHeader is the HTTP header in which "false" says that a layer
// behind the server has given up.
const ShouldRetryHeader = "X-Should-Retry"

type watchKey struct{}

// Watch returns a context, and a flag that is set once a wrapper called with
// that context has retried or refused a call and then given up.
func Watch(ctx context.Context) (context.Context, *atomic.Bool) {
	gaveUp := new(atomic.Bool)
	return context.WithValue(ctx, watchKey{}, gaveUp), gaveUp
}

// GiveUp sets the flag of the nearest Watch, if there is one.
func GiveUp(ctx context.Context) {
	if gaveUp, ok := ctx.Value(watchKey{}).(*atomic.Bool); ok {
		gaveUp.Store(true)
	}
}

// EscapeKey makes an idempotency key safe as a header or metadata value.
// Distinct keys stay distinct: "%" and every byte that is not visible ASCII
// become %XX.
func EscapeKey(key string) string {
	var b strings.Builder
	for _, c := range []byte(key) {
		if c <= ' ' || c > '~' || c == '%' {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}
