package retrywrap_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

func quick() *retry.Method { return newMethod(retry.WithBackoff(retry.Fixed{})).Method }

func mark[P any](s *retrywrap.Stream, at P) {
	if n, ok := any(at).(int); ok {
		retrywrap.Mark(s, n)
	} else {
		retrywrap.MarkCopy(s, at)
	}
}

// resumeAt delivers items and fails, and returns the position of the second attempt.
func resumeAt[P any](t *testing.T, resume retrywrap.Resume, move func(*retrywrap.Stream, *P), start P, items ...P) string {
	var at P
	err := retrywrap.Feed(t.Context(), quick(), resume, func(ctx context.Context, s *retrywrap.Stream) error {
		at = start
		if move(s, &at); retry.Attempt(ctx) > 1 {
			return nil
		}
		for _, item := range items {
			_ = s.Deliver(func() error { mark(s, item); return nil })
		}
		return errTransient
	})
	if errors.Is(err, retry.ErrUnsafe) && errors.Is(err, errBoom) {
		return "unsafe"
	}
	return fmt.Sprint(at)
}

func TestAPositionThatWouldLoseOrRepeatStopsTheStream(t *testing.T) {
	const count, field = retrywrap.ByCount, retrywrap.ByField
	for i, test := range [][2]string{
		{resumeAt(t, count, retrywrap.Advance, 5, 0, 0), "7"},
		{resumeAt(t, count, retrywrap.Advance, -1, 0), "unsafe"},
		{resumeAt(t, count, retrywrap.Advance, -1), "-1"},
		{resumeAt[int8](t, count, retrywrap.Advance, 126, 0), "127"},
		{resumeAt[int8](t, count, retrywrap.Advance, 126, 0, 0), "unsafe"},
		{resumeAt[uint64](t, count, retrywrap.Advance, 0, 0), "1"},
		{resumeAt[uint64](t, count, retrywrap.Advance, math.MaxUint64, 0), "unsafe"},
		{resumeAt(t, field, retrywrap.Move, "start"), "start"},
		{resumeAt(t, field, retrywrap.Move, "", "", "b"), "b"},
		{resumeAt(t, field, retrywrap.Move, "", "a", ""), "unsafe"},
		{resumeAt(t, field, retrywrap.Move, nil, []byte{1}, []byte{}), "unsafe"},
		{resumeAt(t, field, retrywrap.Move, 0, 4, 0), "unsafe"},
		{resumeAt(t, field, retrywrap.Move, -1, -1, 0), "0"},
		{resumeAt(t, field, retrywrap.Move, 0, 4, 4, 5), "unsafe"},
		{resumeAt(t, field, retrywrap.Move, 4, 4, 5), "5"},
		{resumeAt(t, field, retrywrap.Move, -1, 0), "0"},
		{resumeAt(t, retrywrap.NoResume, retrywrap.Move, 0, 4), "unsafe"},
	} {
		if test[0] != test[1] {
			t.Errorf("case %d: got %s, want %s", i, test[0], test[1])
		}
	}
}

func TestADownloadIsNeverSpliced(t *testing.T) {
	response := func(status int, length int64, body io.Reader, header ...string) *http.Response {
		resp := &http.Response{StatusCode: status, ContentLength: length, Body: io.NopCloser(body), Header: http.Header{}}
		for i := 0; i < len(header); i += 2 {
			resp.Header.Set(header[i], header[i+1])
		}
		return resp
	}
	rest := func(status int, length int64, header ...string) *http.Response {
		return response(status, length, strings.NewReader("def"), header...)
	}
	ignored := rest(200, -1)
	ignored.Request = &http.Request{Header: http.Header{"Range": {"bytes=3-"}}}
	inflated := rest(206, -1, "Content-Range", "bytes 3-5/6")
	inflated.Uncompressed = true

	for why, second := range map[string]*http.Response{
		"":                         rest(206, 3, "Content-Range", "bytes 3-5/6", "ETag", "1"),
		"the object has changed":   rest(206, 3, "Content-Range", "bytes 3-5/6", "ETag", "2"),
		"object has changed":       rest(206, 3, "Last-Modified", "today"),
		"412":                      rest(412, 3),
		"from 2 on, not from 3":    rest(206, 3, "Content-Range", "bytes 2-4/6"),
		"from 0 on, not from 3":    ignored,
		"6 bytes where 3 were":     rest(200, 6),
		"compressed":               inflated,
		"no attempts left":         rest(503, 3),
		"method returned no strea": {StatusCode: 206},
	} {
		broken := io.MultiReader(strings.NewReader("abc"), iotest.ErrReader(io.ErrUnexpectedEOF))
		next := response(200, 6, broken, "ETag", "1", "Last-Modified", "yesterday")
		resp, _ := retrywrap.Open(t.Context(), quick(), retrywrap.ByCount, func(_ context.Context, s *retrywrap.Stream) (resp *http.Response, _ error) {
			resp, next = next, second
			retrywrap.HoldReader(s, &resp.Body, resp)
			return retrywrap.Judge(resp, nil)
		})
		got, err := io.ReadAll(resp.Body)
		if why == "" {
			expect(t, string(got), err, "abcdef", nil)
		} else if string(got) != "abc" || err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %q, %v; want it to stop with %q", got, err, why)
		}
	}
}

func TestAFailingResponseIsTheCallersToRead(t *testing.T) {
	for status, attempts := range map[int]int{404: 1, 503: 3} {
		resp, err := retrywrap.Open(t.Context(), quick(), retrywrap.ByCount, func(_ context.Context, s *retrywrap.Stream) (*http.Response, error) {
			attempts--
			resp := &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader("sorry"))}
			retrywrap.HoldReader(s, &resp.Body, resp)
			return retrywrap.Judge(resp, nil)
		})
		if err != nil || attempts != 0 {
			t.Fatalf("%d: got %v, with %d attempts to go", status, err, attempts)
		}
		got, err := io.ReadAll(resp.Body)
		expect(t, string(got), err, "sorry", nil)
	}
}

func TestKeepLeavesTheFirstAttemptTheCallersOwn(t *testing.T) {
	type request struct{ Name string }
	original := &request{"a"}
	kept := original
	swap := retrywrap.Keep(&kept, retrywrap.Copy)
	original.Name = "b"
	if kept != original {
		t.Error("the first attempt would not get the caller's own")
	}
	swap()
	if kept.Name != "a" {
		t.Errorf("the copy is %+v", kept)
	}
}

func TestADownloadIsNotResumedFromAnotherVersionOrAShortRange(t *testing.T) {
	type info struct{ ETag *string }
	type output struct {
		*info
		ContentRange string
		Body         io.Reader
	}
	one, two := &info{new(string)}, &info{new(string)}
	*one.ETag, *two.ETag = "1", "2"
	for why, second := range map[string]output{
		"":             {one, "bytes 3-5/6", strings.NewReader("def")},
		"has changed":  {two, "bytes 3-5/6", strings.NewReader("def")},
		"only up to 4": {one, "bytes 3-4/6", strings.NewReader("de")},
	} {
		next := output{one, "", io.MultiReader(strings.NewReader("abc"), iotest.ErrReader(io.ErrUnexpectedEOF))}
		out, _ := retrywrap.Open(t.Context(), quick(), retrywrap.ByCount, func(_ context.Context, s *retrywrap.Stream) (out output, _ error) {
			out, next = next, second
			retrywrap.HoldReader(s, &out.Body, out)
			return out, nil
		})
		got, err := io.ReadAll(out.Body)
		if why == "" {
			expect(t, string(got), err, "abcdef", nil)
		} else if err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %q, %v; want it to stop with %q", got, err, why)
		}
	}
}
