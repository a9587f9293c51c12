package generator

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/internal/testmodule"
)

func TestAFailedWriteChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	testmodule.Write(t, "a_retry.go", "old")
	err := apply([]change{{path: "a_retry.go", want: []byte("new")}, {path: "missing/b_retry.go", want: []byte("new")}})
	entries, _ := os.ReadDir(".")
	if err == nil || readFile(t, "a_retry.go") != "old" || len(entries) != 1 {
		t.Errorf("got %v, and files %v", err, entries)
	}
}

func TestAnOrphanThatHasGoneIsNoError(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := apply([]change{{path: "a_retry.go", have: []byte("old")}, {path: "b_retry.go", want: []byte("new")}}); err != nil {
		t.Fatal(err)
	}
	if got := readFile(t, "b_retry.go"); got != "new" {
		t.Errorf("got %q", got)
	}
}

// Each round has files to write and orphans to remove, which appear and vanish while
// the other runs list, scan and plan.
func TestRunsAtOnceDoNotFailOnEachOther(t *testing.T) {
	const sources, orphans, runs, rounds = 30, 100, 4, 5
	files := map[string]string{}
	for i := range sources {
		files[fmt.Sprintf("s%d.go", i)] = fmt.Sprintf("package m\n\nimport \"io\"\n\n//retry:idempotent\ntype S%d interface{ Put(io.Reader) error }\n", i)
	}
	testmodule.Enter(t, files)
	for range rounds {
		for i := range orphans {
			testmodule.Write(t, fmt.Sprintf("o%d_retry.go", i), model.Header+"\n\npackage m\n")
			testmodule.Write(t, fmt.Sprintf("left%d/o_retry.go", i%10), model.Header+"\n\npackage left\n")
		}
		var wg sync.WaitGroup
		for range runs {
			wg.Go(func() {
				if err := Run(Options{Stderr: io.Discard}, "./..."); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		if err := Run(Options{Check: true, Stdout: io.Discard, Stderr: io.Discard}, "./..."); err != nil {
			t.Fatal(err)
		}
		outputs, _ := filepath.Glob("*_retry.go")
		if drafts, _ := filepath.Glob(draftPrefix + "*"); len(outputs) != sources || drafts != nil {
			t.Fatalf("%d outputs, and the drafts %v", len(outputs), drafts)
		}
		for _, name := range outputs {
			if err := os.Remove(name); err != nil {
				t.Fatal(err)
			}
		}
	}
}
