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

// A feature prepares one call of api with an argument or a stream of size n, which it ignores if it has none.
type feature struct {
	name    string
	large   int // 0 if it has no size
	prepare func(api API, n int) func() error
	option  retry.Option
}

var (
	ctx      = context.Background()
	bare API = callee{&http.Response{StatusCode: http.StatusOK, Body: http.NoBody}}
)

func (f feature) wrapped(n int) func() error { return f.prepare(NewRetryingAPI(bare, f.option), n) }

func sized(name string, large int, prepare func(API, int) func() error) feature {
	return feature{name: name, large: large, prepare: prepare}
}

func fixed(name string, call func(API) error) feature {
	return sized(name, 0, func(api API, _ int) func() error {
		return func() error { return call(api) }
	})
}

func plain(name string, option retry.Option) feature {
	f := fixed(name, func(api API) error { return second(api.Plain(ctx, 1)) })
	f.option = option
	return f
}

func second[T any](_ T, err error) error { return err }

func ignore(int) error { return nil }

var features = []feature{
	plain("Plain", retry.Option{}),
	sized("A pointer, with a map of 1 or 10,000", 10_000, func(api API, n int) func() error {
		r := &Record{Labels: map[string]string{}}
		for i := range n {
			r.Labels[strconv.Itoa(i)] = ""
		}
		return func() error { return api.Pointer(ctx, r) }
	}),
	sized("An `any`, with 1 or 10,000 values in it", 10_000, func(api API, n int) func() error {
		values := []any{1, "two", make([]any, n), new(Record)}
		return func() error { return api.Any(ctx, values...) }
	}),
	sized("A reader of 1 byte or 1 MiB", 1<<20, func(api API, n int) func() error {
		body := bytes.NewReader(make([]byte, n))
		return func() error { return api.Reader(ctx, body) }
	}),
	sized("A request with such a body", 1<<20, func(api API, n int) func() error {
		req, _ := http.NewRequestWithContext(ctx, http.MethodPut, "http://127.0.0.1/", bytes.NewReader(make([]byte, n)))
		req.Header = http.Header{"Accept": {"*/*"}, "Authorization": {"Bearer x"}, "Content-Type": {"text/plain"}}
		return func() error { return second(api.Request(req)) } //nolint:bodyclose // there is none
	}),
	sized("A callback, 1 or 100 items", 100, func(api API, n int) func() error {
		return func() error { return api.Callback(ctx, n, ignore) }
	}),
	sized("The same with `resume`", 100, func(api API, n int) func() error {
		return func() error { return api.Resumed(ctx, 0, n, ignore) }
	}),
	sized("An iterator, 1 or 100 items", 100, func(api API, n int) func() error {
		return func() error {
			for _, err := range api.Iterator(ctx, n) {
				if err != nil {
					return err
				}
			}
			return nil
		}
	}),
	sized("`Recv`, 1 or 100 items", 100, func(api API, n int) func() error {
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
	}),
	fixed("`key=auto`", func(api API) error { return api.AutoKey(ctx, 1) }),
	fixed("`key=PARAM`", func(api API) error { return api.Key(ctx, "order-7") }),
	fixed("`partition`", func(api API) error { return api.Partition(ctx, "example.com") }),
	fixed("`log`", func(api API) error { return api.Log(ctx, 1000) }),
	fixed("`timeout`", func(api API) error { return api.Timeout(ctx) }),
	fixed("`hedge`", func(api API) error { return second(api.Hedge(ctx, 1)) }),
	fixed("`wait-out`", func(api API) error { return api.WaitOut(ctx) }),
	fixed("`breaker` and `bulkhead`", func(api API) error { return api.Bulkhead(ctx) }),
	fixed("`rate-limit`", func(api API) error { return api.RateLimit(ctx) }),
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

// ratio returns the median of what the wrapper adds to a call of size n, over the time of the peers' call.
// All take turns.
func (f feature) ratio(n int) string {
	nanoseconds := func(call func() error) float64 {
		r := testing.Benchmark(benchmark(call))
		return float64(r.T) / float64(r.N)
	}
	wrapped, direct := f.wrapped(n), f.prepare(bare, n)
	var ratios []float64
	for range 15 {
		ratios = append(ratios, (nanoseconds(wrapped)-nanoseconds(direct))/nanoseconds(peerCall))
	}
	return fmt.Sprintf("%.2fx", report.Median(ratios))
}

// Report prints each feature's cost as a ratio.
func Report(t *testing.T, out io.Writer) {
	if err := flag.Set("test.benchtime", "25ms"); err != nil {
		t.Fatal(err)
	}
	table := report.Table{{"A success with", "Small", "Large"}}
	for _, f := range features {
		large := ""
		if f.large > 0 {
			large = f.ratio(f.large)
		}
		table.Add(f.name, f.ratio(1), large)
	}
	table.Print(out)
}
