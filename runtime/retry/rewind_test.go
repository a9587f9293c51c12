package retry_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryarg"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

func tempFile(t *testing.T, text string, flag int) *os.File {
	path := filepath.Join(t.TempDir(), "payload")
	equal(t, "writing the file", os.WriteFile(path, []byte(text), 0o600), nil)
	f := must(os.OpenFile(path, flag, 0))
	t.Cleanup(func() { f.Close() })
	return f
}

func readAll(r io.Reader) string { return string(must(io.ReadAll(r))) }

// sendAll returns what each attempt of a failing call read from r.
func sendAll[R io.Reader](ctx context.Context, r R) (string, error) {
	var sent []string
	err := retry.Do(ctx, idempotent(), func(context.Context) error {
		sent = append(sent, readAll(r))
		return errTransient
	}, retrywrap.Rewind("r", &r))
	return fmt.Sprint(sent), err
}

func TestReaderIsRewoundToWhereItStood(t *testing.T) {
	check := func(r io.Reader, send func() (string, error)) {
		t.Helper()
		must(io.CopyN(io.Discard, r, int64(len("skip:"))))
		sent, err := send()
		equal(t, fmt.Sprintf("sent from a %T", r), sent, "[data data data]")
		stopped(t, err, retry.ErrExhausted, 3)
		equal(t, "left in the caller's reader", readAll(r), "")
	}
	const text = "skip:data"
	for _, r := range []io.Reader{
		strings.NewReader(text), bytes.NewReader([]byte(text)), bytes.NewBufferString(text),
		tempFile(t, text, os.O_RDONLY), io.NewSectionReader(strings.NewReader(text), 0, 9),
		struct{ io.ReadSeeker }{strings.NewReader(text)},
	} {
		check(r, func() (string, error) { return sendAll(t.Context(), r) })
	}
	buffer, file := bytes.NewBufferString(text), tempFile(t, text, os.O_RDWR)
	check(buffer, func() (string, error) { return sendAll(t.Context(), buffer) })
	check(file, func() (string, error) { return sendAll(t.Context(), file) })
}

func TestReaderThatCannotBeRewoundStopsTheCallWithTheRealCause(t *testing.T) {
	pipe, w, err := os.Pipe()
	equal(t, "making a pipe", err, nil)
	defer pipe.Close()
	must(w.WriteString("data"))
	w.Close()

	for _, r := range []io.Reader{pipe, io.MultiReader(strings.NewReader("data")), newBody("data")} {
		sent, err := sendAll(t.Context(), r)
		equal(t, "sent", sent, "[data]")
		equal(t, "last error", stopped(t, err, retry.ErrUnsafe, 1).Err, errBoom)
		contains(t, err.Error(), "r cannot be sent again")
	}
}

func TestFileOpenedForAppendingIsNotWrittenTwice(t *testing.T) {
	f := tempFile(t, "", os.O_RDWR|os.O_APPEND)
	err := retry.Do(t.Context(), idempotent(), func(context.Context) error {
		must(f.WriteString("line"))
		return errTransient
	}, retrywrap.Rewind("f", &f))
	stopped(t, err, retry.ErrUnsafe, 1)
}

func TestAbsentReaderDoesNotStopARetry(t *testing.T) {
	for _, r := range []io.Reader{nil, (*bytes.Reader)(nil), http.NoBody} {
		equal(t, "attempts", len(inEachAttempt(t.Context(), idempotent(), retry.Attempt, retrywrap.Rewind("r", &r))), 3)
	}
}

func TestReaderInAFieldIsRewoundAndPutBack(t *testing.T) {
	for _, r := range []io.Reader{strings.NewReader("data"), tempFile(t, "data", os.O_RDONLY)} {
		in := &struct{ Body io.Reader }{r}
		sent := inEachAttempt(t.Context(), idempotent(), func(context.Context) string { return readAll(in.Body) }, retrywrap.Rewind("in.Body", &in.Body))
		equal(t, "sent", fmt.Sprint(sent), "[data data data]")
		equal(t, "the field after the call", in.Body, r)
	}
}

func TestFailedAttemptThatGoesOnReadingTakesNothingFromTheNext(t *testing.T) {
	for _, r := range []io.Reader{strings.NewReader("data"), bytes.NewBufferString("data"), tempFile(t, "data", os.O_RDONLY)} {
		var stale io.Reader
		sent, _ := retry.Call(t.Context(), idempotent(), func(context.Context) (string, error) {
			if stale == nil {
				stale = r
				return "", errTransient
			}
			_, _ = io.Copy(io.Discard, stale)
			return readAll(r), nil
		}, retrywrap.Rewind("r", &r))
		equal(t, "sent", sent, "data")
	}
}

func TestAttemptMaySeekOnlyWhileItIsTheLatest(t *testing.T) {
	var r io.ReadSeeker = struct{ io.ReadSeeker }{tempFile(t, "data", os.O_RDONLY)}
	given := inEachAttempt(t.Context(), idempotent(), func(context.Context) io.Seeker {
		equal(t, "position", must(r.Seek(0, io.SeekCurrent)), 0)
		equal(t, "size", must(r.Seek(0, io.SeekEnd)), 4)
		return r
	}, retrywrap.Rewind("r", &r))
	_, err := given[0].Seek(0, io.SeekStart)
	contains(t, fmt.Sprint(err), "attempt is over")
}

// A transport may get its answer before it has sent the whole body.
func TestAttemptMayGoOnReadingAfterTheCall(t *testing.T) {
	for _, r := range []io.Reader{strings.NewReader("data"), bytes.NewBufferString("data"), tempFile(t, "data", os.O_RDONLY)} {
		sent := make(chan string)
		_ = retry.Do(t.Context(), idempotent(), func(context.Context) error {
			go func(r io.Reader) { sent <- readAll(r) }(r)
			return nil
		}, retrywrap.Rewind("r", &r))
		equal(t, "sent", <-sent, "data")
	}
}

func TestOnlyTheLastAttemptClosesAFile(t *testing.T) {
	file := tempFile(t, "data", os.O_RDONLY)
	var r io.ReadCloser = file
	var given []io.ReadCloser
	_ = retry.Do(t.Context(), idempotent(), func(ctx context.Context) error {
		given = append(given, r)
		if retry.Attempt(ctx) == 3 {
			given[1].Close()
			equal(t, "sent", readAll(r), "data")
			return r.Close()
		}
		if retry.Attempt(ctx) == 1 {
			r.Close()
		}
		return errTransient
	}, retrywrap.Rewind("r", &r))
	matches(t, file.Close(), os.ErrClosed)
}

func TestInspectStopsACallWhoseAnyHoldsAStream(t *testing.T) {
	attempts := func(args ...any) int {
		return len(inEachAttempt(t.Context(), idempotent(), retry.Attempt, retryarg.Inspect("args", args...)))
	}
	equal(t, "plain values", attempts(1, "two", nil, []byte("four")), 3)
	equal(t, "a reader", attempts(1, strings.NewReader("two")), 1)
	equal(t, "a writer", attempts(io.Discard), 1)
}

func TestFileOverwrittenInPlaceIsNotSentAgain(t *testing.T) {
	f := tempFile(t, "data", os.O_RDWR)
	equal(t, "backdating", os.Chtimes(f.Name(), time.Time{}, time.Unix(1e9, 0)), nil)
	err := retry.Do(t.Context(), idempotent(), func(context.Context) error {
		must(f.WriteString("DATA"))
		return errTransient
	}, retrywrap.Rewind("f", &f))
	stopped(t, err, retry.ErrUnsafe, 1)
}
