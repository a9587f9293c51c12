package retry_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestImportsOnlyItsInternalsAndALightStandardLibrary(t *testing.T) {
	const module = "github.com/retrygen/retrygen/"
	out := string(must(exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()))
	contains(t, out, module+"runtime/retry")
	for path := range strings.FieldsSeq(out) {
		first, _, _ := strings.Cut(path, "/")
		ours := path == module+"runtime/retry" || strings.HasPrefix(path, module) && strings.Contains(path, "/internal/")
		if strings.Contains(first, ".") && !ours || path == "net/http" || path == "crypto/tls" {
			t.Errorf("the runtime depends on %s", path)
		}
	}
}
