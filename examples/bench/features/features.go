// Package features measures a success through each feature of a generated wrapper, beside one
// plain call through cenkalti/backoff and gobreaker.
package features

import (
	"context"
	"io"
	"iter"
	"net/http"
)

//go:generate go tool retrygen

// A Record is an argument that attempts may change.
type Record struct {
	ID     int
	Name   string
	Labels map[string]string
}

// A Stream gives items until io.EOF.
type Stream interface {
	Recv() (int, error)
	Close() error
}

// API has a method for each feature.
//
//retry:idempotent
type API interface {
	Plain(ctx context.Context, id int) (int, error)
	Pointer(ctx context.Context, r *Record) error
	Any(ctx context.Context, values ...any) error
	Reader(ctx context.Context, body io.Reader) error
	//retry:idempotent if=retryhttp.Idempotent
	Request(req *http.Request) (*http.Response, error)
	Callback(ctx context.Context, n int, each func(int) error) error
	Iterator(ctx context.Context, n int) iter.Seq2[int, error]
	Receiver(ctx context.Context, n int) (Stream, error)

	//retry:resume offset length=n
	Resumed(ctx context.Context, offset, n int, each func(int) error) error
	//retry:idempotent key=auto
	AutoKey(ctx context.Context, id int) error
	//retry:idempotent key=key
	Key(ctx context.Context, key string) error
	//retry:partition host
	Partition(ctx context.Context, host string) error
	//retry:log id
	Log(ctx context.Context, id int) error
	//retry:timeout 1m
	Timeout(ctx context.Context) error
	//retry:hedge 1m
	Hedge(ctx context.Context, id int) (int, error)
	//retry:wait-out 1m
	WaitOut(ctx context.Context) error
	//retry:breaker
	//retry:bulkhead 100
	Bulkhead(ctx context.Context) error
	//retry:rate-limit 1000000/s burst=1000000
	RateLimit(ctx context.Context) error
}

// callee answers at once.
type callee struct{ response *http.Response }

func (callee) Plain(_ context.Context, id int) (int, error)      { return id, nil }
func (callee) Pointer(context.Context, *Record) error            { return nil }
func (callee) Any(context.Context, ...any) error                 { return nil }
func (callee) Reader(context.Context, io.Reader) error           { return nil }
func (c callee) Request(*http.Request) (*http.Response, error)   { return c.response, nil }
func (callee) AutoKey(context.Context, int) error                { return nil }
func (callee) Key(context.Context, string) error                 { return nil }
func (callee) Partition(context.Context, string) error           { return nil }
func (callee) Log(context.Context, int) error                    { return nil }
func (callee) Timeout(context.Context) error                     { return nil }
func (callee) Hedge(_ context.Context, id int) (int, error)      { return id, nil }
func (callee) WaitOut(context.Context) error                     { return nil }
func (callee) Bulkhead(context.Context) error                    { return nil }
func (callee) RateLimit(context.Context) error                   { return nil }
func (callee) Receiver(_ context.Context, n int) (Stream, error) { return &countdown{n}, nil }

func (callee) Callback(_ context.Context, n int, each func(int) error) error {
	for i := range n {
		if err := each(i); err != nil {
			return err
		}
	}
	return nil
}

func (c callee) Resumed(ctx context.Context, _, n int, each func(int) error) error {
	return c.Callback(ctx, n, each)
}

func (callee) Iterator(_ context.Context, n int) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for i := range n {
			if !yield(i, nil) {
				return
			}
		}
	}
}

type countdown struct{ left int }

func (*countdown) Close() error { return nil }

func (c *countdown) Recv() (int, error) {
	if c.left == 0 {
		return 0, io.EOF
	}
	c.left--
	return c.left, nil
}
