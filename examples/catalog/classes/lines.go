package classes

import "context"

//go:generate go tool retrygen

// HangsUp stands for a client that reports a lost connection as a bare io.EOF.
//
//retry:idempotent
type HangsUp interface {
	Call(ctx context.Context) error
}
