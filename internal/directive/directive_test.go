package directive

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func read(comment string) (found []*Directive) {
	for _, line := range Read(1, comment) {
		found = append(found, line.Directives...)
	}
	return found
}

// meaning is a directive without its spelling.
func meaning(d *Directive) Directive {
	m := *d
	m.Pos, m.Text, m.loose = 0, "", false
	for _, list := range []*[]Word{&m.Names, &m.Methods, &m.Selectors} {
		*list = slices.Clone(*list)
		for i := range *list {
			(*list)[i].Pos = 0
		}
	}
	m.Declarations = slices.Clone(m.Declarations)
	for i := range m.Declarations {
		m.Declarations[i].Pos = 0
	}
	return m
}

var spellings = [][]string{
	{
		"//retry:max-attempts 5", "// retry:max-attempts 5", "//Retry:Max-Attempts 5", "//RETRY:MAX-ATTEMPTS 5",
		"//retry:max-attempts=5", "//retry:max-attempts = 5", "//retry:max-attempts 5 // five", "//retry:max-attempts 5//five",
		"//retry: max-attempts 5", "// Retry: max-attempts 5", "//retry :max-attempts 5", "//\tretry:max-attempts\t5\t",
		"//\u00a0retry:max-attempts\u00a05\u200b", "//retry：max-attempts 5", "/// retry:max-attempts 5",
		"/* retry:max-attempts 5 */", "/*\n * retry:max-attempts 5\n */",
	},
	{"//retry:backoff exponential base=1s cap=2s jitter=none", "//retry:backoff=Exponential Jitter=NONE cap = 2S, base=1000ms"},
	{"//retry:transient ErrA, io.EOF", "//retry:transient ErrA,io.EOF,", "//retry:transient ErrA io.EOF", "// retry: transient ErrA , io.EOF"},
	{"//retry:idempotent key=auto methods=Get*,List*", "//retry:Idempotent methods=Get*, List* KEY=Auto"},
	{"//retry:breaker off", "//retry:breaker=OFF"},
	{"//retry:rate-limit 90/m burst=2 wait=0s", "// Retry: Rate-Limit 90/Min wait=0, burst=2"},
	{"//retry:max-attempts unlimited", "// retry: max-attempts=Unlimited"},
	{"//retry:partition req.URL.Host max=5", "// retry: partition = req.URL.Host MAX=5"},
	{"//retry:reset out.Reset, body.Rewind", "// Retry: reset out.Reset(), body.Rewind()"},
	{"//retry:resume req.After from=Version", "//retry:Resume From=Version req.After"},
	{"//retry:errors last", "//retry:errors=Last"},
}

func TestSpellingIsForgiving(t *testing.T) {
	for _, group := range spellings {
		want := meaning(read(group[0])[0])
		for _, comment := range group {
			if found := read(comment); len(found) != 1 || found[0].Err != nil || !reflect.DeepEqual(meaning(found[0]), want) {
				t.Errorf("%q does not read as %q", comment, group[0])
			}
		}
	}
}

func TestProseStaysProse(t *testing.T) {
	for _, comment := range []string{
		"// Retry: only when the caller asks.", "// Retry: once the lock is free", "// Retry: transient errors",
		"// Retry: transient Errors are retried", "// retry: true,", "// Retry: timeout is 5s", "// Retry:  cfg.Retry,",
		"// Retry once", "// retry.Atomic", "//retry later", "// Retry:", "//\tretry:", "// Retries: 3", "// See //retry:idempotent.", "// //retry:idempotent", "//\t//retry:once", "//nolint:errcheck", "// entry:point",
		"// Retry: log the error", "// Retry: reset state", "// Retry: errors are returned", "// Retry: resume where it stopped", "// Retry: breaker open",
	} {
		if lines := Read(1, comment); len(lines) != 1 || lines[0].Directives != nil || lines[0].Text != comment {
			t.Errorf("%q is read as a directive", comment)
		}
	}
}

func TestASecondDirectiveOnALineIsNotDropped(t *testing.T) {
	found := read("//retry:idempotent //retry:timeout 1s // a remark")
	if len(found) != 2 || found[0].Name != "idempotent" || found[1].Name != "timeout" || found[1].Pos != 20 {
		t.Errorf("got %+v", found)
	}
}

func TestAStatusInPlaceOfAnErrorSaysHowToRetryIt(t *testing.T) {
	d := read("//retry:transient 429")[0]
	if got := fmt.Sprintf("%+v", d.Err); !strings.Contains(got, "not a status") || !strings.Contains(got, "func(error) bool") {
		t.Errorf("got %s", got)
	}
}

func TestALongDirectiveIsRefused(t *testing.T) {
	for _, filler := range []string{"ErrA, ", "//retry:once "} {
		found := read("//retry:transient ErrB, " + strings.Repeat(filler, MaxLength))
		if len(found) != 1 || found[0].Err == nil || !strings.Contains(found[0].Err.Reason, "longer than") {
			t.Errorf("with %q: got %d directives", filler, len(found))
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, group := range spellings {
		for _, comment := range group {
			f.Add(comment[2:])
		}
	}
	for _, s := range table {
		for _, form := range s.forms() {
			f.Add("retry:" + form)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		comment := "//" + text
		if strings.Contains(text, "\n") {
			comment = "/*" + text + "*/"
		}
		found := read(comment)
		if rest, ok := strings.CutPrefix(comment, "//retry:"); ok && rest != "" && 'a' <= rest[0] && rest[0] <= 'z' && found == nil {
			t.Fatal("a directive was ignored")
		}
		for _, d := range found {
			if d.Err != nil {
				if d.Err.Pos < 1 || d.Err.Pos > token.Pos(len(comment)+1) || d.Err.Fix == "" {
					t.Fatalf("the error lacks a position or a fix: %+v", d.Err)
				}
				continue
			}
			again := read("//retry:" + d.Text)
			if len(again) != 1 || !reflect.DeepEqual(meaning(again[0]), meaning(d)) {
				t.Fatalf("%q does not mean the same when written cleanly", d.Text)
			}
		}
	})
}
