// Retrygen writes a retrying wrapper for each interface that has retry comments.
//
// Usage:
//
//	retrygen [flags] [packages]
//
// Given this in payments.go,
//
//	//go:generate go tool retrygen
//
//	type Payments interface {
//		//retry:idempotent
//		//retry:timeout 500ms
//		Invoice(ctx context.Context, id string) (Invoice, error)
//
//		Refund(ctx context.Context, id string) error
//	}
//
// "go generate" writes payments_retry.go, with the type RetryingPayments and its
// constructor NewRetryingPayments. The wrapper retries Invoice after a transient
// error, and never sends Refund twice. Each gets a guard against outages and
// overload. Commit the file. Directives also go on a function type, and on an alias
// of a concrete type.
//
// The flags are:
//
//	-check
//		write nothing; print a diff of stale, missing and orphaned output
//	-explain [-json]
//		write nothing; print each method's effective policy and worst case
//	-tags list
//		build tags, separated by commas
//	-version
//		print the version
//	-h
//		print the flags and every directive
//
// It exits with 0 on success, when it prints at most warnings; with 1 for errors in
// source or stale output; and with 2 for bad usage. A package with errors is left as it was.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/retrygen/retrygen/generator"
	"github.com/retrygen/retrygen/internal/directive"
)

const synopsis = "usage: retrygen [-check | -explain [-json]] [-tags list] [packages]\n"

const introduction = `
Retrygen writes x_retry.go beside each x.go that has an interface with retry
comments. The default package is ".". Run it with //go:generate go tool retrygen.

  //retry:max-attempts 4
  type Payments interface {
  	//retry:idempotent
  	Invoice(ctx context.Context, id string) (Invoice, error)
  	Refund(ctx context.Context, id string) error // unmarked, so never sent twice
  }

  payments := NewRetryingPayments(client)

Flags:
`

const directives = `
A directive on an interface is the default for its methods, or for those that
match methods=GLOB,GLOB at its end. One on a method overrides it. Directives also
go on a function type, and on an alias of a concrete type: type X = *pkg.Client.

%s
Exit status: 0 on success, 1 for errors in source or stale output, 2 for bad usage.
`

func main() {
	// Most of what go list and this process allocate stays live, so collecting a small heap
	// gains nothing. The ballast is never touched, and so takes no memory of its own.
	ballast := make([]byte, 64<<20)
	_ = os.Setenv("GOGC", cmp.Or(os.Getenv("GOGC"), "800"))
	status := run(os.Args[1:], os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(status)
}

func run(args []string, stdout, stderr io.Writer) int {
	opts := generator.Options{Stdout: stdout, Stderr: stderr}
	flags := flag.NewFlagSet("retrygen", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&opts.Check, "check", false, "write nothing; print a diff of stale, missing and orphaned output")
	flags.BoolVar(&opts.Explain, "explain", false, "write nothing; print each method's effective policy and worst case")
	flags.BoolVar(&opts.JSON, "json", false, "with -explain, print JSON")
	flags.StringVar(&opts.Tags, "tags", "", "build tags, as a comma-separated `list`")
	version := flags.Bool("version", false, "print the version")

	err := flags.Parse(args)
	patterns := flags.Args()
	for _, p := range patterns {
		if err == nil && strings.HasPrefix(p, "-") {
			err = fmt.Errorf("%s must come before the packages", p)
		}
	}
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stdout, synopsis, introduction)
		flags.SetOutput(stdout)
		flags.PrintDefaults()
		fmt.Fprintf(stdout, directives, directive.Help())
		return 0
	case err != nil:
	case *version:
		fmt.Fprintln(stdout, "retrygen", moduleVersion(), runtime.Version())
		return 0
	case opts.Check && opts.Explain:
		err = errors.New("-check and -explain do not go together")
	case opts.JSON && !opts.Explain:
		err = errors.New("-json needs -explain")
	}
	if err != nil {
		fmt.Fprintf(stderr, "retrygen: %v\n%sRun retrygen -h for the flags and directives.\n", err, synopsis)
		return 2
	}

	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	err = generator.Run(opts, patterns...)
	if err != nil {
		fmt.Fprintln(stderr, err)
		return 1
	}
	return 0
}

func moduleVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
