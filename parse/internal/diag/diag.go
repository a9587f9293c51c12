// Package diag collects the errors and warnings of one package.
package diag

import (
	"cmp"
	"fmt"
	"go/token"

	"github.com/retrygen/retrygen/internal/model"
)

// A Problem says what is wrong, and what to write instead. The zero Problem is none.
type Problem struct {
	Subject string // the method that Reason goes on from, or ""
	Reason  string
	Fix     string

	// These are about an obstacle to a default. A surprising one is worth a warning, and a
	// routine one not even a note. A question is an error all the same, since only the author can answer it.
	Surprising, Routine, Question bool
}

// None is the absence of a problem.
var None Problem

// Newf returns a problem with the given reason.
func Newf(format string, args ...any) Problem { return Problem{Reason: fmt.Sprintf(format, args...)} }

// Aboutf returns a problem whose reason goes on from a method's name, as in "has no
// error result". Where methods are listed together, "it" stands for the name.
func Aboutf(method, format string, args ...any) Problem {
	return Problem{Subject: method, Reason: fmt.Sprintf(format, args...)}
}

// Fixf returns p with the given fix.
func (p Problem) Fixf(format string, args ...any) Problem {
	p.Fix = fmt.Sprintf(format, args...)
	return p
}

// Asks is Fixf for a problem that is a question.
func (p Problem) Asks(format string, args ...any) Problem {
	p.Question = true
	return p.Fixf(format, args...)
}

// Explains returns p as the reason for a fact: "timeout cannot apply: Get takes no context".
// If p has no fix, the directive that it is an obstacle to must go.
func (p Problem) Explains(fact string) Problem {
	return Problem{Reason: fact + ": " + p.why(), Fix: cmp.Or(p.Fix, "remove the directive")}
}

// Note returns p as the reason for a fact, without the method's name or the fix.
func (p Problem) Note(fact string) string {
	if p.Subject != "" {
		p.Subject = "it"
	}
	return fact + ": " + p.why()
}

func (p Problem) why() string {
	if p.Subject == "" {
		return p.Reason
	}
	return p.Subject + " " + p.Reason
}

// A Reporter adds diagnostics to a package, each once.
type Reporter struct {
	fset   *token.FileSet
	pkg    *model.Package
	seen   map[model.Diagnostic]bool
	errors int
}

// NewReporter returns a Reporter for pkg.
func NewReporter(fset *token.FileSet, pkg *model.Package) *Reporter {
	return &Reporter{fset: fset, pkg: pkg, seen: map[model.Diagnostic]bool{}}
}

// Position returns where pos is in its file, whatever //line comments say.
func (r *Reporter) Position(pos token.Pos) token.Position { return r.fset.PositionFor(pos, false) }

// Error reports a mistake, which leaves the package as it was.
func (r *Reporter) Error(pos token.Pos, p Problem) { r.ErrorAt(r.Position(pos), p) }

// ErrorAt is Error for a place that has no [token.Pos].
func (r *Reporter) ErrorAt(pos token.Position, p Problem) {
	r.errors++
	r.pkg.Warnings = nil
	r.add(&r.pkg.Errors, model.Diagnostic{Pos: pos, Reason: p.why(), Fix: p.Fix})
}

// Errors returns how many errors have been reported, repeats included.
func (r *Reporter) Errors() int { return r.errors }

// Warn reports something that generates, but not as its author would expect. A package
// with errors has no warnings, since they may only follow from those.
func (r *Reporter) Warn(pos token.Pos, p Problem) {
	if r.errors == 0 {
		r.add(&r.pkg.Warnings, model.Diagnostic{Pos: r.Position(pos), Reason: p.why(), Fix: p.Fix, Warning: true})
	}
}

func (r *Reporter) add(list *[]model.Diagnostic, d model.Diagnostic) {
	if !r.seen[d] {
		r.seen[d], *list = true, append(*list, d)
	}
}
