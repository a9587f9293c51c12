package generator

import (
	"crypto/rand"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"
)

// The go command ignores a file with this prefix.
const draftPrefix = ".retrygen-"

// apply makes one package's changes. It writes every new file in full before it
// renames any into place, so a failure or a kill leaves no file half written.
func apply(changes []change) error {
	drafts := map[string]string{}
	for _, c := range changes {
		if c.want == nil {
			continue
		}
		drafts[c.path] = filepath.Join(filepath.Dir(c.path), draftPrefix+rand.Text())
		defer os.Remove(drafts[c.path]) // it is there only after a failure
		err := os.WriteFile(drafts[c.path], c.want, 0o666)
		if old, missing := os.Stat(c.path); missing == nil && err == nil {
			err = os.Chmod(drafts[c.path], old.Mode())
		}
		if err != nil {
			return err
		}
	}
	for _, c := range changes {
		var err error
		if c.want == nil {
			err = os.RemoveAll(c.path) // which allows for another run having removed it
		} else {
			err = os.Rename(drafts[c.path], c.path)
		}
		if err != nil {
			return err
		}
	}
	if changes != nil {
		sweep(filepath.Dir(changes[0].path))
	}
	return nil
}

// sweep removes the drafts of runs that were killed. A recent one may be in use.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		info, err := e.Info()
		if err == nil && strings.HasPrefix(e.Name(), draftPrefix) && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}

var throughPackageClause = regexp.MustCompile(`(?ms)\A.*?^package \S+`)

// deferRemovals keeps the orphans that go generate may have yet to read. It lists
// every file before it runs a command, and stops at one that has gone. So such an
// orphan loses its code, and gets a go:generate line by which it removes itself.
func deferRemovals(changes []change, dir, tags string) []change {
	current := os.Getenv("GOFILE")
	if current == "" {
		return changes
	}
	command := "rm"
	if runtime.GOOS == "windows" {
		command = "cmd /c del"
	}
	ctx := build.Default
	ctx.BuildTags = strings.Split(tags, ",")
	for i, c := range changes {
		folder, name := filepath.Split(c.path)
		listed, _ := ctx.MatchFile(folder, name)
		// A package's files are read in the order of their names, but external tests come last.
		passed := c.path == filepath.Join(dir, name) && name < current && !strings.HasSuffix(name, "_test.go")
		if head := throughPackageClause.Find(c.have); c.want == nil && head != nil && listed && !passed {
			changes[i].want = fmt.Appendf(nil, "%s\n\n// This file is no longer needed.\n//go:generate %s $GOFILE\n",
				head, command)
		}
	}
	return changes
}
