package retrygen_test

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/retrygen/retrygen/generator"
	"github.com/retrygen/retrygen/internal/testmodule"
)

var sizes = flag.Bool("sizes", false, "print what the runtime adds to a binary")

// program is an HTTP client behind an interface. It takes one more import, the
// directives, the type of the body, and what to call the client through.
const program = `package main

import (
	"context"
	"io"
	"net/http"
	"strings"
	%s
)

%s
type Client interface {
	Put(ctx context.Context, body %s) error
}

type client struct{}

func (client) Put(ctx context.Context, _ %[3]s) error {
	req, _ := http.NewRequestWithContext(ctx, "PUT", "http://127.0.0.1/", io.MultiReader(strings.NewReader("")))
	_, err := http.DefaultClient.Do(req)
	return err
}

var body %[3]s

func main() { println(%s.Put(context.Background(), body)) }
`

const basics = "//retry:idempotent key=auto\n//retry:timeout 1s\n//retry:max-attempts 4\n//retry:backoff linear\n//retry:bulkhead 9"

var programs = map[string]string{
	"bare/main.go":    fmt.Sprintf(program, "", "", "string", "client{}"),
	"basic/main.go":   fmt.Sprintf(program, "", basics, "string", "NewRetryingClient(client{})"),
	"reader/main.go":  fmt.Sprintf(program, "", basics, "io.Reader", "NewRetryingClient(client{})"),
	"control/main.go": fmt.Sprintf(program, `"github.com/retrygen/retrygen/runtime/retrycontrol"`, basics, "string", "NewRetryingClient(client{}, retrycontrol.New().Option())"),
}

func build(t *testing.T, name string) []byte {
	testmodule.Go(t, "build", "-ldflags=-s -w", "-o", name+".bin", "./"+name)
	binary, err := os.ReadFile(name + ".bin")
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

func TestBasicDirectivesLinkNothingThatTheyDoNotUse(t *testing.T) {
	testmodule.Enter(t, programs)
	if err := generator.Run(generator.Options{Stderr: io.Discard}, "./..."); err != nil {
		t.Fatal(err)
	}
	basic := build(t, "basic")
	for name, want := range map[string]bool{
		"retry.(*call).leave": true, "retrycontrol": false, "internal/directive": false,
		"internal/stream": false, "retry.(*steps)": false, "internal/facade.New": false,
	} {
		if bytes.Contains(basic, []byte(name)) != want {
			t.Errorf("%s is linked: %v", name, !want)
		}
	}
	if *sizes {
		bare := len(build(t, "bare"))
		for _, name := range []string{"basic", "reader", "control"} {
			t.Logf("%s adds %d KiB to %d KiB", name, (len(build(t, name))-bare)>>10, bare>>10)
		}
	}
}
