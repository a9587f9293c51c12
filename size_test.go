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

// program is a client behind an interface. It takes its imports, the directives, the type of
// the body, how the client sends, and what to call the client through.
const program = `package main

import (
	"context"
	"io"
	%s
)

%s
type Client interface {
	Put(ctx context.Context, body %s) error
}

type client struct{}

func (client) Put(ctx context.Context, _ %[3]s) error {
	%[4]s
	return err
}

var (
	body %[3]s
	_    io.Reader
)

func main() { println(%[5]s.Put(context.Background(), body)) }
`

const (
	basics = "//retry:idempotent key=auto\n//retry:timeout 1s\n//retry:max-attempts 4\n//retry:backoff linear\n//retry:bulkhead 9"
	byHTTP = `req, _ := http.NewRequestWithContext(ctx, "PUT", "http://127.0.0.1/", nil); _, err := http.DefaultClient.Do(req)`
	byNet  = `_, err := new(net.Dialer).DialContext(ctx, "tcp", "127.0.0.1:1")`

	wrapped = "NewRetryingClient(client{})"
)

var programs = map[string]string{
	"http/main.go":    fmt.Sprintf(program, `"net/http"`, "", "string", byHTTP, "client{}"),
	"basic/main.go":   fmt.Sprintf(program, `"net/http"`, basics, "string", byHTTP, wrapped),
	"net/main.go":     fmt.Sprintf(program, `"net"`, "", "string", byNet, "client{}"),
	"netonly/main.go": fmt.Sprintf(program, `"net"`, basics, "string", byNet, wrapped),
	"reader/main.go":  fmt.Sprintf(program, `"net/http"`, basics, "io.Reader", byHTTP, wrapped),
	"control/main.go": fmt.Sprintf(program, `"net/http"; "github.com/retrygen/retrygen/runtime/retrycontrol"`,
		basics, "string", byHTTP, "NewRetryingClient(client{}, retrycontrol.New().Option())"),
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
		"retry.(*Loop).Next": true, "retrycontrol": false, "internal/directive": false, "retrywrap": false,
	} {
		if bytes.Contains(basic, []byte(name)) != want {
			t.Errorf("%s is linked: %v", name, !want)
		}
	}
	limits := map[[2]string]int{{"http", "basic"}: 750, {"net", "netonly"}: 1200}
	if *sizes {
		limits[[2]string{"http", "reader"}], limits[[2]string{"http", "control"}] = 2000, 2000
	}
	for pair, limit := range limits {
		bare := len(build(t, pair[0]))
		added := (len(build(t, pair[1])) - bare) >> 10
		t.Logf("%s adds %d KiB to %d KiB", pair[1], added, bare>>10)
		if added > limit {
			t.Errorf("%s adds more than %d KiB", pair[1], limit)
		}
	}
}
