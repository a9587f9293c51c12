package generator

import (
	"crypto/rand"
	"os"
	"path/filepath"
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
