// Package generator parses packages, renders their wrappers, and then writes,
// checks or explains them.
//
// It is a part of the retrygen command, and its API is not for other programs.
package generator

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse"
	"github.com/retrygen/retrygen/templates"
)

// Options say what Run does, and where it prints. By default it writes the wrappers, and removes orphaned ones.
type Options struct {
	Check   bool      // only print how the files on disk differ
	Explain bool      // only print each method's policy
	JSON    bool      // and not as a table
	Tags    string    // build tags, separated by commas
	Stdout  io.Writer // for diffs and explanations
	Stderr  io.Writer // for warnings
}

// Run handles the packages that match patterns in the current directory. A package
// with errors is left as it was, and does not hold up the others. The error has a
// line for each mistake in source.
func Run(opts Options, patterns ...string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	packages, err := parse.Load(opts.Tags, patterns, templates.Render)
	if err != nil {
		return fmt.Errorf("retrygen: %w", err)
	}

	var errs []error
	var sound []*model.Package
	reported := map[model.Diagnostic]bool{} // several packages may share a dependency's
	for _, pkg := range packages {
		for _, d := range slices.Concat(pkg.Warnings, pkg.Errors) { // a package has only one kind
			d.Pos.Filename = relative(dir, d.Pos.Filename)
			switch {
			case reported[d]:
			case pkg.Errors == nil:
				fmt.Fprintln(opts.Stderr, d)
			default:
				errs = append(errs, d)
			}
			reported[d] = true
		}
		if pkg.Errors == nil {
			sound = append(sound, pkg)
		}
	}
	if opts.Explain {
		errs = append(errs, explain(opts.Stdout, dir, sound, opts.JSON))
		return errors.Join(errs...)
	}
	for _, pkg := range sound {
		changes, err := plan(pkg)
		if err == nil && opts.Check {
			errs = append(errs, check(opts.Stdout, dir, changes))
		} else if err == nil {
			err = apply(deferRemovals(changes, dir, opts.Tags))
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("retrygen: %w", err))
		}
	}
	return errors.Join(errs...)
}

// relative shortens a path that lies under dir.
func relative(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}
