package main

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/retrygen/retrygen/internal/testmodule"
	_ "github.com/retrygen/retrygen/runtime/retry" // scripts run it, so a change to it must not find them cached
)

var update = flag.Bool("update", false, "rewrite the expected files in scripts")

func TestMain(m *testing.M) {
	commands := map[string]func() int{"retrygen": func() int { main(); return 0 }}
	os.Exit(testscript.RunMain(m, commands)) //nolint:staticcheck,nolintlint // the go-internal of go.mod has no testscript.Main
}

// Each script runs in a module of its own, which has the package testdata/fake.
func TestScripts(t *testing.T) {
	testdata := filepath.Join(testmodule.Root(), "testdata")
	topics, err := os.ReadDir(filepath.Join(testdata, "scripts"))
	if err != nil {
		t.Fatal(err)
	}
	caches := strings.Fields(testmodule.Go(t, "env", "GOCACHE", "GOMODCACHE"))
	newerGo := os.Getenv("RETRYGEN_NEWER_GOROOT")
	condition := func(name string) (bool, error) {
		if name != "newer-go" {
			return false, errors.New("unknown condition " + name)
		}
		return newerGo != "", nil
	}
	setup := func(env *testscript.Env) error {
		env.Vars = append(env.Vars, "GOCACHE="+caches[0], "GOMODCACHE="+caches[1], "GOPROXY=off", "GOTOOLCHAIN=local",
			"GOFLAGS=-buildvcs=false", "RETRYGEN_NEWER_GOROOT="+newerGo)
		more, _ := os.ReadFile(filepath.Join(env.WorkDir, "go.mod")) // a script may add lines
		return errors.Join(
			os.WriteFile(filepath.Join(env.WorkDir, "go.mod"), append([]byte(testmodule.GoMod()), more...), 0o666),
			os.CopyFS(filepath.Join(env.WorkDir, "fake"), os.DirFS(filepath.Join(testdata, "fake"))))
	}
	for _, topic := range topics {
		t.Run(topic.Name(), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Dir: filepath.Join(testdata, "scripts", topic.Name()), Setup: setup, Condition: condition,
				UpdateScripts: *update, RequireExplicitExec: true,
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"status": status, "replace": replace, "backdate": backdate, "untouched": untouched,
				},
			})
		})
	}
}

// status N ARGS runs retrygen, which must exit with N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if errors.As(ts.Exec("retrygen", args[1:]...), &exit) {
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit status %d, want %s", code, args[0])
	}
}

// replace FILE OLD NEW edits a file. OLD and NEW may hold Go's escapes.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	unescape := func(s string) []byte {
		s, err := strconv.Unquote(`"` + strings.ReplaceAll(s, `"`, `\"`) + `"`)
		ts.Check(err)
		return []byte(s)
	}
	text, old := []byte(ts.ReadFile(args[0])), unescape(args[1])
	if !bytes.Contains(text, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), bytes.ReplaceAll(text, old, unescape(args[2])), 0o666))
}

var longAgo = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// backdate FILE makes a file old.
func backdate(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.Chtimes(ts.MkAbs(args[0]), longAgo, longAgo))
}

// untouched FILE checks that a file has not been written since it was backdated.
func untouched(ts *testscript.TestScript, negated bool, args []string) {
	info, err := os.Stat(ts.MkAbs(args[0]))
	ts.Check(err)
	if info.ModTime().Equal(longAgo) == negated {
		ts.Fatalf("%s was modified at %v", args[0], info.ModTime())
	}
}
