package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/retrygen/retrygen/internal/testmodule"
)

// The page is followed in a new module. A Go block is saved under the file name that
// comes before it, a link to one of the example's files is copied, and a console block
// is run and must print what it shows.
func TestTheTutorialWorksAsWritten(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(testmodule.Root(), name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	// The new module is offline, and needs this one's own versions, which the workspace raises.
	t.Setenv("GOWORK", "off")
	testmodule.Go(t, "mod", "download")
	_, requirements, _ := strings.Cut(read("go.mod"), "\nrequire") // with the tool line, as go get -tool leaves them
	testmodule.Enter(t, map[string]string{"go.mod": testmodule.GoMod() + "\nrequire" + requirements, "go.sum": read("go.sum")})

	page, commands := strings.ReplaceAll(read("docs/tutorial.md"), "\r\n", "\n"), 0
	blocks := regexp.MustCompile("(?s)`(\\w+\\.go)`:\n\n```go\n(.*?)```|```console\n(.*?)```|\\.\\./(examples/tutorial/\\w+\\.go)")
	for _, block := range blocks.FindAllStringSubmatch(page, -1) {
		if block[1] != "" {
			testmodule.Write(t, block[1], block[2])
		}
		if block[4] != "" {
			testmodule.Write(t, filepath.Base(block[4]), read(block[4]))
		}
		for _, step := range strings.Split("\n"+block[3], "\n$ ")[1:] {
			command, want, _ := strings.Cut(step, "\n")
			got, err := exec.CommandContext(t.Context(), "sh", "-c", command).CombinedOutput()
			if commands++; err != nil || gist(string(got)) != gist(want) {
				t.Fatalf("%s: %v\n%s\nwant:\n%s", command, err, got, want)
			}
		}
	}
	if commands == 0 {
		t.Error("the page has no commands")
	}
}

// gist drops layout, and the module and time that go test prints.
func gist(output string) string {
	return strings.Join(strings.Fields(regexp.MustCompile(`(?m)^ok\s.*`).ReplaceAllString(output, "ok")), " ")
}
