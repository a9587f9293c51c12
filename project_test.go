// These tests are about the repository as a whole.
package retrygen_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/retrygen/retrygen/internal/testmodule"
)

func TestFrozenWrappersStillWork(t *testing.T) {
	testmodule.Go(t, "vet", "./testdata/frozen", "./testdata/frozen/second")
	testmodule.Go(t, "test", "./testdata/frozen", "./testdata/frozen/second")
}

func TestFrozenWrappersUseWhatTemplatesName(t *testing.T) {
	read := func(patterns ...string) (text string) {
		for _, pattern := range patterns {
			files, _ := filepath.Glob(pattern)
			for _, file := range files {
				data, err := os.ReadFile(file)
				if err != nil {
					t.Fatal(err)
				}
				text += string(data)
			}
		}
		return text
	}
	frozen := read("testdata/frozen/*_retry.go", "testdata/frozen/*/*_retry.go")
	names := regexp.MustCompile(`\.(retry|retrywrap)\("(\w+)"\)`).FindAllStringSubmatch(read("templates/*.go"), -1)
	if len(names) == 0 {
		t.Fatal("found no runtime name in the templates")
	}
	for _, name := range names {
		if !regexp.MustCompile(`\b` + name[1] + `\.` + name[2] + `\b`).MatchString(frozen) {
			t.Errorf("no frozen wrapper uses %s.%s; freeze a new one that does", name[1], name[2])
		}
	}
}

func TestImportsRunOneWay(t *testing.T) {
	const module = "github.com/retrygen/retrygen/"
	layers := []string{"cmd", "generator", "templates", "parse", "internal"}
	layer := func(path string) int {
		top, _, _ := strings.Cut(strings.TrimPrefix(path, module), "/")
		return slices.Index(layers, top)
	}
	for line := range strings.Lines(testmodule.Go(t, "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			from, to := layer(paths[0]), layer(imported)
			switch {
			case !strings.HasPrefix(imported, module):
			case paths[0] == module+"runtime/retrycontrol" && imported == module+"internal/directive": // for live settings
			case imported == module+"internal/setting":
			case paths[0] == module+"generator" && to < 0: // for the defaults that -explain prints
			case to < from || from < 0 && to >= 0:
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
