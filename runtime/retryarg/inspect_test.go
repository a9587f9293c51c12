package retryarg_test

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"database/sql"
	"encoding/csv"
	"encoding/gob"
	"encoding/json"
	"errors"
	"io"
	"log"
	"log/slog"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryarg"
)

var method = retry.New(retry.Policy{Safety: retry.Idempotent, Backoff: retry.Fixed{}, MaxAttempts: 2, NoBreaker: true, NoBudget: true})

// repeats reports whether a call with value is retried after an attempt that runs during.
func repeats(value any, during func()) bool {
	err := retry.Do(context.Background(), method, func(context.Context) error { during(); return io.ErrUnexpectedEOF }, retryarg.Inspect("v", value))
	return !errors.Is(err, retry.ErrUnsafe)
}

type (
	queries struct {
		db interface {
			Exec(string, ...any) (sql.Result, error)
		}
	}
	builder struct {
		body    io.Reader
		scratch *bytes.Buffer
		extra   any
	}
	node struct {
		next  *node
		value any
	}
	kv      struct{ conn net.Conn }
	spool   struct{ f *os.File }
	restore struct {
		sync.Mutex
		from io.Reader
	}
)

func TestHiddenReadersWritersAndTransactionsStopACall(t *testing.T) {
	r, w := strings.NewReader("text"), new(bytes.Buffer)
	var long *node
	for range 10_000 {
		long = &node{next: long}
	}
	for i, value := range []any{
		new(sql.Tx), queries{new(sql.Tx)}, csv.NewWriter(w), json.NewEncoder(w), json.NewEncoder(io.Discard), gob.NewEncoder(w),
		json.NewDecoder(r), bufio.NewScanner(r), multipart.NewWriter(w), &builder{body: r}, builder{extra: r}, spool{os.Stdin}, &restore{from: r},
		map[string]io.Reader{"a": r}, map[string]any{"a": []any{1, node{value: w}}}, map[any]int{r: 1}, [1]*builder{{body: r}},
		struct{ r *http.Request }{&http.Request{Body: io.NopCloser(r)}}, make(chan int), func(string) {}, slices.Values([]int{}), long,
	} {
		if repeats(value, func() {}) {
			t.Errorf("value %d, a %T, was used twice", i, value)
		}
	}
}

func TestDataLoggersAndClientsDoNot(t *testing.T) {
	w, cycle, nested := new(bytes.Buffer), &node{}, map[string]any{}
	cycle.next, cycle.value, nested["self"] = cycle, cycle, nested
	conn, other := net.Pipe()
	defer conn.Close()
	defer other.Close()
	for i, value := range []any{
		nil, time.Now(), map[string]any{"a": []any{1, "b"}}, &builder{}, &builder{body: http.NoBody}, (*sql.Tx)(nil), cycle, nested,
		slog.New(slog.NewTextHandler(w, nil)), slog.NewJSONHandler(w, nil), log.New(w, "", 0), t,
		http.DefaultClient, &tls.Config{KeyLogWriter: w}, new(sql.DB), queries{new(sql.DB)}, kv{conn},
		func(*node) {}, &http.Request{}, context.WithValue(t.Context(), node{}, w), struct{ at io.ReaderAt }{os.Stdin},
	} {
		if !repeats(value, func() {}) || !repeats(&node{value: value}, func() {}) {
			t.Errorf("value %d, a %T, stopped its call", i, value)
		}
	}
}

func TestArgumentIsJudgedAsItWasPassed(t *testing.T) {
	for _, b := range []*builder{{body: strings.NewReader("text")}, {extra: strings.NewReader("text")}} {
		if repeats(b, func() { *b = builder{} }) {
			t.Error("a reader that the attempt let go of was not seen")
		}
	}
	if b := new(builder); !repeats(b, func() { b.scratch = new(bytes.Buffer) }) {
		t.Error("the attempt's own buffer stopped the call")
	}
}

// This one needs the race detector, or luck.
func TestMemoryUnderALockIsNotRead(t *testing.T) {
	var shared struct {
		mu     sync.Mutex
		values map[int]any
	}
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for i := range 1000 {
			shared.mu.Lock()
			shared.values = map[int]any{i: io.MultiReader()}
			shared.mu.Unlock()
		}
	})
	for range 100 {
		if !repeats(&node{value: &shared}, func() {}) {
			t.Fatal("it was read")
		}
	}
}

func TestCallWithAHiddenReaderIsNotHedged(t *testing.T) {
	m := retry.New(retry.Policy{Safety: retry.Idempotent, Hedge: time.Nanosecond})
	attempts := 0
	_, _ = retry.Hedge(t.Context(), m, func(context.Context) (int, error) {
		attempts++
		time.Sleep(10 * time.Millisecond)
		return 0, nil
	}, retryarg.Inspect("form", map[string]any{"file": io.MultiReader()}))
	if attempts != 1 {
		t.Errorf("%d attempts", attempts)
	}
}

func TestOptionThatCannotBeAppliedStopsACallIfItCouldSetAReader(t *testing.T) {
	type option[T any] struct{ apply func(*T) }
	attempts := func(arg retry.Arg) (n int) {
		_ = retry.Do(t.Context(), method, func(context.Context) error { n++; return io.ErrUnexpectedEOF }, arg)
		return n
	}
	if n := attempts(retryarg.Options("opts", []option[builder]{{func(*builder) {}}})); n != 1 {
		t.Errorf("%d attempts with room for a reader", n)
	}
	if n := attempts(retryarg.Options("opts", []option[int]{{func(*int) {}}})); n != 2 {
		t.Errorf("%d attempts with none", n)
	}
}
