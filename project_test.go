// These tests are about the repository as a whole.
package retrygen_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/retrygen/retrygen/internal/testmodule"
)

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
			case imported == module+"internal/setting", imported == module+"internal/trait":
			case to < from || from < 0 && to >= 0:
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
