package generator

import (
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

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
