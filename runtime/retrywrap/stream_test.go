package retrywrap_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing/iotest"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

func ExampleOpen() {
	// Each download breaks off after five bytes.
	download := func(_ context.Context, offset int) (io.Reader, error) {
		rest := "one unbroken stream"[offset:]
		if len(rest) <= 5 {
			return strings.NewReader(rest), nil
		}
		return io.MultiReader(strings.NewReader(rest[:5]), iotest.ErrReader(io.ErrUnexpectedEOF)), nil
	}

	m := retry.New(retry.Policy{Name: "Download", Safety: retry.Idempotent, Backoff: retry.Fixed{}})
	body, err := retrywrap.Open(context.Background(), m, retrywrap.ByCount, func(ctx context.Context, s *retrywrap.Stream) (io.Reader, error) {
		offset := 0
		retrywrap.Advance(s, &offset)
		body, err := download(ctx, offset)
		retrywrap.HoldReader(s, &body, nil)
		return body, err
	})
	if err == nil {
		_, err = io.Copy(os.Stdout, body)
	}
	fmt.Println(",", err)
	// Output: one unbroken stream, <nil>
}
