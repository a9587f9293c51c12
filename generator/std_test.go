package generator

import (
	"fmt"
	"go/types"
	"io"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/retrygen/retrygen/internal/testmodule"
)

// stdInterfaces returns a file that embeds each exported method-set interface of
// the standard library.
func stdInterfaces(t *testing.T) (files map[string]string) {
	all, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, "std")
	if err != nil {
		t.Fatal(err)
	}
	files = map[string]string{}
	hidden := regexp.MustCompile(`(^|/)(internal|vendor)(/|$)`)
	for _, pkg := range all {
		for _, name := range pkg.Types.Scope().Names() {
			obj, ok := pkg.Types.Scope().Lookup(name).(*types.TypeName)
			if !ok || !obj.Exported() || hidden.MatchString(pkg.PkgPath) {
				continue
			}
			if iface, ok := obj.Type().Underlying().(*types.Interface); !ok || !iface.IsMethodSet() {
				continue
			}
			if generic, ok := obj.Type().(interface{ TypeParams() *types.TypeParamList }); ok && generic.TypeParams().Len() > 0 {
				name += "[" + strings.Repeat("int,", generic.TypeParams().Len()) + "]"
			}
			id := fmt.Sprintf("%s%d", obj.Name(), len(files))
			files[strings.ToLower(id)+".go"] = fmt.Sprintf(
				"package m\n\nimport p %q\n\n//retry:idempotent\n//retry:timeout 1s\ntype %s interface{ p.%s }\n\nvar _ p.%[3]s = NewRetrying%[2]s(nil)\n",
				pkg.PkgPath, id, name)
		}
	}
	return files
}

// Every interface is made idempotent, with a timeout. Where that is refused, the
// test follows the advice in the message, and then all of them must compile.
func TestEveryInterfaceOfTheStandardLibrary(t *testing.T) {
	files := stdInterfaces(t)
	if len(files) < 150 {
		t.Fatalf("found only %d interfaces", len(files))
	}
	testmodule.Enter(t, files)

	refusals := Run(Options{Stderr: io.Discard}, ".")
	if refusals == nil {
		t.Fatal("nothing was refused, not even the writer in io.WriterTo")
	}
	advice := regexp.MustCompile(`^(\w+\.go):.* cannot be repeated: .*?(//retry:once methods=\w+|//retry:replayable \w+$)`)
	changed := map[string]bool{}
	for line := range strings.SplitSeq(refusals.Error(), "\n") {
		m := advice.FindStringSubmatch(line)
		if m == nil {
			t.Fatal(line)
		}
		files[m[1]], changed[m[1]] = strings.Replace(files[m[1]], "type ", m[2]+"\ntype ", 1), true
		testmodule.Write(t, m[1], files[m[1]])
	}
	generate(t, ".")
	testmodule.Go(t, "vet", ".")
	t.Logf("wrapped %d interfaces; %d have a method that is not safe to repeat", len(files), len(changed))
}
