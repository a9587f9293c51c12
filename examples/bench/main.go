// Command bench measures retrygen beside its peers and prints the tables of
// docs/performance.md. Run it in this folder:
//
//	go run .              # every part
//	go run . cost storms  # the parts named
//
// The parts are generator, cost, features, scale, storms, overload, random, loopback, sweep and
// jitter. The storms also draw docs/storm.svg, and overload docs/overload.svg.
package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"github.com/retrygen/retrygen/examples/bench/cost"
	"github.com/retrygen/retrygen/examples/bench/features"
	"github.com/retrygen/retrygen/examples/bench/generate"
	"github.com/retrygen/retrygen/examples/bench/jitter"
	"github.com/retrygen/retrygen/examples/bench/loopback"
	"github.com/retrygen/retrygen/examples/bench/scale"
	"github.com/retrygen/retrygen/examples/bench/storm"
)

// The generator is first because a child's peak memory starts at its parent's.
var parts = []struct {
	name   string
	report func(*testing.T, io.Writer)
}{
	{"generator", generate.Report},
	{"cost", cost.Report},
	{"features", features.Report},
	{"scale", scale.Report},
	{"storms", storm.Report},
	{"overload", storm.Overload},
	{"random", storm.Random},
	{"loopback", loopback.Report},
	{"sweep", storm.Sweep},
	{"jitter", jitter.Report},
}

func main() {
	out, wanted := os.Stdout, os.Args[1:]
	var names []string
	var tests []testing.InternalTest
	for _, part := range parts {
		names = append(names, part.name)
		if len(wanted) == 0 || slices.Contains(wanted, part.name) {
			tests = append(tests, testing.InternalTest{Name: part.name, F: func(t *testing.T) {
				fmt.Fprintf(out, "## %s\n\n", part.name)
				part.report(t, out)
			}})
		}
	}
	if len(tests) < len(wanted) {
		fmt.Fprintf(os.Stderr, "usage: go run . [part ...]\nthe parts are %v\n", names)
		os.Exit(2)
	}
	fmt.Fprintf(out, "%s, %s/%s, %d cores\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))

	// The parts run as tests because testing/synctest needs a *testing.T. What
	// package testing prints is kept apart from the tables.
	os.Stdout = os.Stderr
	testing.Main(regexp.MatchString, tests, nil, nil)
}
