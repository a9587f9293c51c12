package classify_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/retrygen/retrygen/runtime/internal/classify"
)

// A link counts the calls of its methods, and its text repeats its cause's.
type link struct {
	code  string
	cause error
	calls *int
}

func (l link) Error() string { *l.calls++; return "link: " + l.cause.Error() }
func (l link) Unwrap() error { *l.calls++; return l.cause }
func (l link) Code() string  { *l.calls++; return l.code }

func TestWorkIsLinearInTheLengthOfAChain(t *testing.T) {
	const length = 150
	for _, code := range []string{"", "internal", "unavailable", "resource_exhausted", "SlowDown"} {
		for _, err := range []error{errFailed, io.ErrUnexpectedEOF} {
			calls := 0
			for range length {
				err = link{code, err, &calls}
			}
			if classify.Of(err, nil); calls > 5*length {
				t.Errorf("code %q: %d calls for %d links", code, calls, length)
			}
		}
	}
}

// Searching a type that embeds another allocates, so this shows that it is not done again.
func TestATypeIsSearchedOnce(t *testing.T) {
	var err error = &struct{ temporary }{}
	if n := testing.AllocsPerRun(100, func() { classify.Of(err, nil) }); n > 2 { // those of calling Temporary
		t.Errorf("%v allocations", n)
	}
}

var refused = &url.Error{Op: "Get", Err: &net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}}

var commonErrors = []struct {
	name string
	err  error
}{
	{"plain", errors.New("not found")},
	{"number", errors.New("user 42 not found")},
	{"text", errors.New("unexpected status 404")},
	{"wrapped", fmt.Errorf("get: %w", fmt.Errorf("user 1: %w", errFailed))},
	{"marker", &classify.Marker{Err: errFailed, Class: classify.Permanent}},
	{"refused", refused},
	{"errno", syscall.EMFILE},
	{"status", statusCode(404)},
	{"struct", &richError{Op: "get", status: 503, Message: "later"}},
}

type richError struct {
	status      int
	Op, Message string
}

func (e *richError) Error() string   { return e.Op + ": " + e.Message }
func (e *richError) StatusCode() int { return e.status }

func TestCommonErrorsAllocateNothing(t *testing.T) {
	for _, c := range commonErrors {
		if n := testing.AllocsPerRun(100, func() { classify.Of(c.err, nil) }); n > 0 {
			t.Errorf("%s: %v allocations", c.name, n)
		}
	}
}

func BenchmarkOf(b *testing.B) {
	for _, c := range commonErrors {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				classify.Of(c.err, nil)
			}
		})
	}
}

// A panicker has one of each kind of accessor, and they all panic.
type panicker struct{ cause error }

func (panicker) Error() string             { panic("Error") }
func (panicker) Code() string              { panic("Code") }
func (panicker) Retryable() bool           { panic("Retryable") }
func (panicker) HasErrorLabel(string) bool { panic("HasErrorLabel") }
func (p panicker) Unwrap() error           { return p.cause }

func TestCauseOfAnErrorThatPanicsStillCounts(t *testing.T) {
	if got := classify.Of(panicker{io.ErrUnexpectedEOF}, nil).Verdict; got != transient {
		t.Errorf("verdict = %+v", got)
	}
	if !classify.Of(struct{ *original }{}, nil).Malformed {
		t.Error("an error whose OrigErr panics is well formed")
	}
}

// One MethodByName with a variable name makes the linker keep every exported method.
func TestLinkerStillDropsUnusedMethods(t *testing.T) {
	program := filepath.Join(t.TempDir(), "program")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, "./testdata/deadcode").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	binary := must(os.ReadFile(program))
	if !bytes.Contains(binary, []byte("text of a method that is read")) {
		t.Error("Code was dropped, or the program's strings cannot be found")
	}
	if bytes.Contains(binary, []byte("text of a method that nothing calls")) {
		t.Error("an unused method was kept")
	}
}
