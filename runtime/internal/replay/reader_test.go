package replay_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retryhttp"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

const text = "0123456789"

// checkLateRead has the failed attempt read in the middle of the retry.
func checkLateRead[R io.Reader](t *testing.T, r R, want error) {
	t.Helper()
	var stale io.Reader
	var sent bytes.Buffer
	original := r
	err := failOnce(t.Context(), func() { stale = r }, func() {
		must(io.CopyN(&sent, r, 2))
		_, _ = stale.Read(make([]byte, 4))
		_, _ = io.Copy(io.Discard, stale)
		must(io.Copy(&sent, r))
	}, retrywrap.Rewind("r", &r))
	if !errors.Is(err, want) || err == nil && sent.String() != text || any(r) != any(original) {
		t.Errorf("a %T in a %v: sent %q with error %v, and left a %T", original, reflect.TypeFor[R](), &sent, err, r)
	}
}

// A blob is a reader of the caller's own type.
type blob struct{ r io.ReadSeeker }

func (b *blob) Read(p []byte) (int, error)                   { return b.r.Read(p) }
func (b *blob) Seek(offset int64, whence int) (int64, error) { return b.r.Seek(offset, whence) }
func (b *blob) Checksum() string                             { return "sum" }

func TestSeekerOfItsOwnKindIsSoughtBackOnceItStandsStill(t *testing.T) {
	const ms = time.Millisecond
	for lateRead, want := range map[time.Duration]error{0: nil, 5 * ms: retry.ErrUnsafe, 500 * ms: retry.ErrUnsafe} {
		synctest.Test(t, func(t *testing.T) {
			original := &blob{&lockedReader{r: strings.NewReader(text)}}
			var r io.Reader = original
			err := retry.Do(t.Context(), method(retry.WithBackoff(retry.Fixed{Wait: time.Second, Jitter: retry.NoJitter})), func(ctx context.Context) error {
				if r != io.Reader(original) || retry.Attempt(ctx) == 2 && readAll(r) != text {
					t.Error("an attempt did not get the whole of the caller's reader")
				}
				if retry.Attempt(ctx) == 2 {
					return nil
				}
				must(r.Read(make([]byte, 2)))
				if lateRead > 0 {
					time.AfterFunc(lateRead, func() { must(original.Read(make([]byte, 2))) })
				}
				return errFlaky
			}, retrywrap.Rewind("r", &r))
			if !errors.Is(err, want) {
				t.Errorf("a read after %v: got %v, want %v", lateRead, err, want)
			}
		})
	}
}

type lockedReader struct {
	mu sync.Mutex
	r  io.ReadSeeker
}

func (l *lockedReader) Read(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.r.Read(p)
}

func (l *lockedReader) Seek(offset int64, whence int) (int64, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.r.Seek(offset, whence)
}

// The server answers before it has read the body, so net/http is still writing when the attempt returns.
func TestSeekerOfItsOwnKindArrivesWholeAfterAnEarlyAnswer(t *testing.T) {
	payload := bytes.Repeat([]byte(text), 1<<20)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1)%2 == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if got, _ := io.ReadAll(r.Body); !bytes.Equal(got, payload) {
			t.Errorf("%d bytes arrived", len(got))
		}
	}))
	defer server.Close()
	for range 5 {
		var r io.Reader = &blob{bytes.NewReader(payload)}
		err := retry.Do(t.Context(), method(), func(ctx context.Context) error {
			resp, err := server.Client().Do(must(http.NewRequestWithContext(ctx, http.MethodPut, server.URL, r)))
			if err != nil {
				return retry.Transient(err)
			}
			defer resp.Body.Close()
			return retryhttp.CheckResponse(resp)
		}, retrywrap.Rewind("r", &r))
		if err != nil {
			t.Error(err)
		}
	}
}

func TestUnlinkedFileSurvivesAClientThatClosesIt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it is opened again through /proc")
	}
	f := openText(t, text, os.O_RDONLY)
	if err := os.Remove(f.Name()); err != nil {
		t.Fatal(err)
	}
	var r io.ReadCloser = f
	got := ""
	err := failOnce(t.Context(), func() { r.Close() }, func() { got = readAll(r) }, retrywrap.Rewind("r", &r))
	if err != nil || got != text {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestLateReadTakesNothingFromARetry(t *testing.T) {
	file := func() *os.File { return openText(t, text, os.O_RDONLY) }
	checkLateRead(t, file(), nil)
	checkLateRead[io.Reader](t, file(), nil)
	checkLateRead[io.ReadSeeker](t, file(), nil)
	checkLateRead[fs.File](t, file(), nil)
	checkLateRead[http.File](t, file(), nil)
	checkLateRead[multipart.File](t, file(), nil)
	checkLateRead(t, io.NewSectionReader(file(), 0, 10), nil)
	checkLateRead[io.Reader](t, struct{ io.ReadSeeker }{file()}, nil)
	checkLateRead(t, io.NopCloser(strings.NewReader(text)), nil)
	if runtime.GOOS == "linux" {
		one, other := file(), file()
		if err := errors.Join(os.Remove(one.Name()), os.Remove(other.Name())); err != nil {
			t.Fatal(err)
		}
		checkLateRead(t, one, nil)
		checkLateRead[io.Reader](t, other, nil)
	}
}

type (
	name     struct{}
	size     struct{}
	length   struct{}
	filename struct{}
)

func (name) Name() string            { return "notes.txt" }
func (size) Size() int64             { return 10 }
func (length) Len() int              { return 10 }
func (filename) Filename() string    { return "notes.txt" }
func (filename) ContentType() string { return "text/plain" }

func methodsOf(r io.Reader) (names []string) {
	for i := range reflect.TypeOf(r).NumMethod() {
		m := reflect.TypeOf(r).Method(i)
		names = append(names, m.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "Reset" || name == "SyscallConn" })
}

func TestEveryAttemptSeesTheMethodsOfItsReader(t *testing.T) {
	type seeker = io.ReadSeeker
	memory := func() *strings.Reader { return strings.NewReader(text) }
	for _, r := range []io.Reader{
		struct{ seeker }{memory()},
		struct {
			seeker
			name
			size
		}{seeker: memory()},
		struct {
			seeker
			length
		}{seeker: memory()},
		struct {
			seeker
			filename
		}{seeker: memory()},
		struct {
			*strings.Reader
			io.Closer
			name
		}{Reader: memory()},
		struct{ *os.File }{openText(t, text, os.O_RDONLY)},
		openText(t, text, os.O_RDONLY),
		&blob{memory()},
	} {
		want := methodsOf(r)
		check := func() {
			var sent strings.Builder // which io.Copy fills with WriteTo, if there is one
			if must(io.Copy(&sent, r)); !slices.Equal(methodsOf(r), want) || sent.String() != text {
				t.Errorf("an attempt read %q from a reader with %v, want %v", &sent, methodsOf(r), want)
			}
		}
		if err := failOnce(t.Context(), check, check, retrywrap.Rewind("r", &r)); err != nil {
			t.Error(err)
		}
	}
}

func TestFileThatTheClientClosesIsOpenedAgain(t *testing.T) {
	original := openText(t, text, os.O_RDONLY)
	var r io.Reader = original
	send := func() {
		f := r.(*os.File)
		defer f.Close()
		if f.Name() != original.Name() || readAll(f) != text {
			t.Errorf("%s was not sent whole", f.Name())
		}
	}
	if err := failOnce(t.Context(), send, send, retrywrap.Rewind("r", &r)); err != nil {
		t.Error(err)
	}
}

func TestAnotherFileOfTheSameNameIsNotSent(t *testing.T) {
	f := openText(t, text, os.O_RDONLY)
	var r io.Reader = f
	err := failOnce(t.Context(), func() {
		if err := errors.Join(f.Close(), os.Remove(f.Name()), os.WriteFile(f.Name(), []byte("other"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}, func() {}, retrywrap.Rewind("r", &r))
	if !errors.Is(err, retry.ErrUnsafe) {
		t.Errorf("got %v", err)
	}
}

func TestReopenedFileKeepsItsAccessAndIsClosed(t *testing.T) {
	f := openText(t, text, os.O_RDWR|os.O_APPEND)
	var second *os.File
	err := failOnce(t.Context(), func() {}, func() { second = f; must(f.WriteString("!")) }, retrywrap.Rewind("f", &f))
	if got := string(must(os.ReadFile(f.Name()))); err != nil || got != text+"!" || !errors.Is(second.Close(), os.ErrClosed) {
		t.Errorf("got %v, and the file holds %q", err, got)
	}
}

// A remote is a download whose reads take a while, unless it is closed.
type remote struct {
	io.ReadSeeker
	takes  time.Duration
	closed chan struct{}
}

func (r remote) Close() error { close(r.closed); return nil }

func (r remote) Read(p []byte) (int, error) {
	select {
	case <-r.closed:
		return 0, io.ErrClosedPipe
	case <-time.After(r.takes):
		return r.ReadSeeker.Read(p)
	}
}

func TestReadThatOutlastsItsAttempt(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		takes, deadline, ends time.Duration
		closes                bool
		want                  error
	}{
		{takes: 10 * ms, closes: true, ends: 10 * ms},
		{takes: 500 * ms, ends: 500 * ms},
		{takes: time.Hour, closes: true, ends: 50 * ms, want: retry.ErrUnsafe},
		{takes: time.Hour, ends: time.Second, want: retry.ErrUnsafe},
		{takes: time.Hour, deadline: 100 * ms, ends: 100 * ms, want: retry.ErrDeadline},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var r io.ReadCloser = remote{strings.NewReader(text), c.takes, make(chan struct{})}
				began := time.Now()
				m := retry.New(retry.Policy{Safety: retry.Idempotent, Backoff: retry.Fixed{}, Deadline: c.deadline})
				err := retry.Do(t.Context(), m, func(ctx context.Context) error {
					if retry.Attempt(ctx) > 1 {
						if at := must(r.(io.Seeker).Seek(0, io.SeekCurrent)); at != 0 {
							t.Errorf("the retry starts at %d", at)
						}
						return nil
					}
					go r.Read(make([]byte, 4)) //nolint:errcheck // its attempt is over
					if synctest.Wait(); c.closes {
						r.Close()
					}
					return errFlaky
				}, retrywrap.Rewind("r", &r))
				if took := time.Since(began); !errors.Is(err, c.want) || took < c.ends || took > c.ends+ms {
					t.Errorf("got %v after %v", err, took)
				}
				time.Sleep(time.Hour)
			})
		})
	}
}

func TestHeadersDoNotPileUpOnARequestInAField(t *testing.T) {
	for _, body := range []io.Reader{nil, strings.NewReader(text)} {
		req := must(http.NewRequest(http.MethodPut, "http://127.0.0.1/", body))
		in := &struct{ Req *http.Request }{req}
		var cookies []int
		_ = retry.Do(t.Context(), method(), func(context.Context) error {
			in.Req.Header.Add("Cookie", "a=1")
			cookies = append(cookies, len(in.Req.Header["Cookie"]))
			return errFlaky
		}, retrywrap.Rewind("in.Req", &in.Req))
		if !slices.Equal(cookies, []int{1, 1, 1}) || in.Req != req {
			t.Errorf("attempts sent %v cookies", cookies)
		}
	}
}

// A client with retries of its own may count on a Close that does nothing.
func TestAttemptMayReadAgainAfterClose(t *testing.T) {
	var r io.ReadSeekCloser = struct {
		io.ReadSeeker
		io.Closer
	}{strings.NewReader(text), io.NopCloser(nil)}
	send := func() {
		if r.Close(); readAll(r) != text {
			t.Error("it was not sent whole")
		}
	}
	if err := failOnce(t.Context(), send, send, retrywrap.Rewind("r", &r)); err != nil {
		t.Error(err)
	}
}

func TestEveryMixOfIOMethodsGetsAStandIn(t *testing.T) {
	type (
		seeker = io.ReadSeeker
		closer = io.ReadSeekCloser
	)
	m := strings.NewReader(text)
	c := &countedCloser{ReadSeeker: m}
	for _, original := range []io.Reader{
		&struct{ seeker }{m},
		&struct{ closer }{c},
		&struct {
			seeker
			io.ReaderAt
		}{m, m},
		&struct {
			closer
			io.ReaderAt
		}{c, m},
		&struct {
			seeker
			io.WriterTo
		}{m, m},
		&struct {
			closer
			io.WriterTo
		}{c, m},
		&struct {
			seeker
			io.ReaderAt
			io.WriterTo
		}{m, m, m},
		&struct {
			closer
			io.ReaderAt
			io.WriterTo
		}{c, m, m},
	} {
		r := original
		check := func() {
			if r == original || !slices.Equal(methodsOf(r), methodsOf(original)) {
				t.Errorf("a reader with %v went as a %T", methodsOf(original), r)
			}
		}
		if err := failOnce(t.Context(), check, check, retrywrap.Rewind("r", &r)); err != nil {
			t.Error(err)
		}
	}
}

type countedCloser struct {
	io.ReadSeeker
	closes int
}

func (c *countedCloser) Close() error { c.closes++; return nil }

func TestOnlyTheLastStandInClosesItsReader(t *testing.T) {
	original := &countedCloser{ReadSeeker: strings.NewReader(text)}
	var r, first, last io.ReadCloser = original, nil, nil
	err := failOnce(t.Context(), func() { first = r; r.Close() }, func() { last = r }, retrywrap.Rewind("r", &r))
	first.Close()
	if err != nil || original.closes != 0 {
		t.Fatalf("got %v, and the failed attempt made %d closes", err, original.closes)
	}
	last.Close()
	last.Close()
	if original.closes != 1 {
		t.Errorf("%d closes after the call", original.closes)
	}
}

func TestFileForADownloadGoesAsItself(t *testing.T) {
	original := openText(t, "", os.O_WRONLY)
	f := original
	var second *os.File
	err := failOnce(t.Context(), func() {}, func() { second = f }, retrywrap.Rewind("f", &f))
	if err != nil || second != original {
		t.Errorf("got %v; want the retry to have the caller's file", err)
	}
}

func TestRequestIsRetriedAsItBeganAndKeepsTheLastEdits(t *testing.T) {
	for _, headers := range []int{0, 3, 20} {
		original := must(http.NewRequest(http.MethodGet, "http://127.0.0.1/a", nil))
		for i := range headers {
			original.Header.Set(fmt.Sprint("X-", i), "kept")
		}
		req, want := original, original.Header.Clone()
		err := failOnce(t.Context(), func() {
			clear(req.Header)
			req.URL.Path += "/first"
		}, func() {
			req.Header.Set("Authorization", "second")
			req.URL.Path += "/second"
		}, retrywrap.Rewind("req", &req))
		want.Set("Authorization", "second")
		if err != nil || req != original || !reflect.DeepEqual(req.Header, want) || req.URL.Path != "/a/second" {
			t.Errorf("got %v, and left %v with %v", err, req.URL, req.Header)
		}
	}
}
