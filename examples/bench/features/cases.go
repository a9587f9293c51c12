package features

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"testing"

	"github.com/retrygen/retrygen/examples/bench/internal/report"
	"github.com/retrygen/retrygen/examples/bench/peers"
	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrycontrol"
)

// A feature returns one call with an argument or a stream of size n, which it ignores if it has none.
type feature struct {
	name    string
	large   int // 0 if it has no size
	prepare func(n int) func() error
}

var (
	ctx = context.Background()
	api = NewRetryingAPI(callee{&http.Response{StatusCode: http.StatusOK, Body: http.NoBody}})
)

func fixed(name string, call func() error) feature {
	return feature{name, 0, func(int) func() error { return call }}
}

func plain(name string, opt retry.Option) feature {
	w := NewRetryingAPI(callee{}, opt)
	return fixed(name, func() error { return second(w.Plain(ctx, 1)) })
}

func second[T any](_ T, err error) error { return err }

func ignore(int) error { return nil }

var features = []feature{
	plain("Plain", retry.Option{}),
	{"A pointer, with a map of 1 or 10,000", 10_000, func(n int) func() error {
		r := &Record{Labels: map[string]string{}}
		for i := range n {
			r.Labels[strconv.Itoa(i)] = ""
		}
		return func() error { return api.Pointer(ctx, r) }
	}},
	{"An `any`, with 1 or 10,000 values in it", 10_000, func(n int) func() error {
		values := []any{1, "two", make([]any, n), new(Record)}
		return func() error { return api.Any(ctx, values...) }
	}},
	{"A reader of 1 byte or 1 MiB", 1 << 20, func(n int) func() error {
		body := bytes.NewReader(make([]byte, n))
		return func() error { return api.Reader(ctx, body) }
	}},
	{"A request with such a body", 1 << 20, func(n int) func() error {
		req, _ := http.NewRequestWithContext(ctx, http.MethodPut, "http://127.0.0.1/", bytes.NewReader(make([]byte, n)))
		req.Header = http.Header{"Accept": {"*/*"}, "Authorization": {"Bearer x"}, "Content-Type": {"text/plain"}}
		return func() error { return second(api.Request(req)) } //nolint:bodyclose // there is none
	}},
	{"A callback, 1 or 100 items", 100, func(n int) func() error {
		return func() error { return api.Callback(ctx, n, ignore) }
	}},
	{"The same with `resume`", 100, func(n int) func() error {
		return func() error { return api.Resumed(ctx, 0, n, ignore) }
	}},
	{"An iterator, 1 or 100 items", 100, func(n int) func() error {
		return func() error {
			for _, err := range api.Iterator(ctx, n) {
				if err != nil {
					return err
				}
			}
			return nil
		}
	}},
	{"`Recv`, 1 or 100 items", 100, func(n int) func() error {
		return func() error {
			stream, err := api.Receiver(ctx, n)
			for err == nil {
				_, err = stream.Recv()
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
	}},
	fixed("`key=auto`", func() error { return api.AutoKey(ctx, 1) }),
	fixed("`key=PARAM`", func() error { return api.Key(ctx, "order-7") }),
	fixed("`partition`", func() error { return api.Partition(ctx, "example.com") }),
	fixed("`log`", func() error { return api.Log(ctx, 1000) }),
	fixed("`timeout`", func() error { return api.Timeout(ctx) }),
	fixed("`hedge`", func() error { return second(api.Hedge(ctx, 1)) }),
	fixed("`wait-out`", func() error { return api.WaitOut(ctx) }),
	fixed("`breaker` and `bulkhead`", func() error { return api.Bulkhead(ctx) }),
	fixed("`rate-limit`", func() error { return api.RateLimit(ctx) }),
	plain("An observer", retry.WithObserver(func(context.Context, retry.Event) {})),
	plain("A control", retrycontrol.New().Option()),
}

type service struct{ peers.Service }

func (service) Get(context.Context, int) (peers.User, error) { return peers.User{}, nil }

var pair = peers.Gobreaker.Wrap(service{}, peers.Config{})

func peerCall() error { return second(pair.Get(ctx, 1)) }

func benchmark(call func() error) func(*testing.B) {
	return func(b *testing.B) {
		b.ReportAllocs()
		for range b.N {
			if err := call(); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// ratio returns the median time of call over that of the peers' call. The two take turns.
func ratio(call func() error) string {
	nanoseconds := func(call func() error) float64 {
		r := testing.Benchmark(benchmark(call))
		return float64(r.T) / float64(r.N)
	}
	var ratios []float64
	for range 31 {
		ratios = append(ratios, nanoseconds(call)/nanoseconds(peerCall))
	}
	return fmt.Sprintf("%.2fx", report.Median(ratios))
}

// Report prints each feature's cost as a ratio.
func Report(t *testing.T, out io.Writer) {
	if err := flag.Set("test.benchtime", "5ms"); err != nil {
		t.Fatal(err)
	}
	table := report.Table{{"A success with", "Small", "Large"}}
	for _, f := range features {
		large := ""
		if f.large > 0 {
			large = ratio(f.prepare(f.large))
		}
		table.Add(f.name, ratio(f.prepare(1)), large)
	}
	table.Print(out)
}
