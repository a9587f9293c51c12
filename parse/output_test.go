package parse

import (
	"strings"
	"testing"

	"github.com/retrygen/retrygen/internal/testmodule"
)

func TestOutputKeepsTheSuffixesOfEveryPlatform(t *testing.T) {
	for platform := range strings.FieldsSeq(testmodule.Go(t, "tool", "dist", "list")) {
		os, arch, _ := strings.Cut(platform, "/")
		for _, suffix := range []string{"", "_test", "_" + os, "_" + arch, "_" + os + "_" + arch + "_test"} {
			if got, want := outputPath("a_js/x"+suffix+".go"), "a_js/x_retry"+suffix+".go"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}
