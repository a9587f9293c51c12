// Package diag collects the errors and warnings of one package.
package diag

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
)

// A Problem is an obstacle to a directive: what is wrong, and what to write instead.
type Problem struct {
	Subject string // the method that Reason goes on from, or ""
	Reason  string
	Fix     string

	// These are about an obstacle to a default. A surprising one is worth a warning, and a
	// routine one not even a note.
	Surprising, Routine bool
	question            bool
}

// Newf returns a problem with the given reason. Its fix is to remove the directive.
func Newf(format string, args ...any) *Problem {
	return &Problem{Reason: fmt.Sprintf(format, args...), Fix: "remove the directive"}
}

// Fixf gives p another fix.
func (p *Problem) Fixf(format string, args ...any) *Problem {
	p.Fix = fmt.Sprintf(format, args...)
	return p
}

// Asks is Fixf for a question, which is an error even for a default, since only the author can answer it.
func (p *Problem) Asks(format string, args ...any) *Problem {
	p.question = true
	return p.Fixf(format, args...)
}

// IsQuestion reports whether p, which may be nil, is a question.
func (p *Problem) IsQuestion() bool { return p != nil && p.question }

// AsSurprise marks p, which may be nil, as surprising.
func (p *Problem) AsSurprise() *Problem {
	if p != nil {
		p.Surprising = true
	}
	return p
}

func (p *Problem) String() string { return strings.TrimSpace(p.Subject+" "+p.Reason) + "; " + p.Fix }

// Note returns the reason for a list of methods, where "it" stands for the name.
func (p *Problem) Note() string {
	if p.Subject == "" {
		return p.Reason
	}
	return "it " + p.Reason
}

// A Reporter adds diagnostics to a package. Each message reads "what is wrong; what to write".
type Reporter struct {
	fset *token.FileSet
	pkg  *model.Package
}

// NewReporter returns a Reporter for pkg.
func NewReporter(fset *token.FileSet, pkg *model.Package) *Reporter { return &Reporter{fset, pkg} }

// Position returns where pos is in its file, whatever //line comments say.
func (r *Reporter) Position(pos token.Pos) token.Position { return r.fset.PositionFor(pos, false) }

// Errorf reports a mistake, which leaves the package as it was.
func (r *Reporter) Errorf(pos token.Pos, format string, args ...any) {
	r.ErrorAt(r.Position(pos), fmt.Sprintf(format, args...))
}

// ErrorAt reports a mistake at a place that has no [token.Pos].
func (r *Reporter) ErrorAt(pos token.Position, message string) {
	r.pkg.Warnings = nil
	r.pkg.Errors = append(r.pkg.Errors, model.Diagnostic{Pos: pos, Message: message})
}

// Warnf reports something that generates, but not as its author would expect. A package
// with errors has no warnings, since they may only follow from those.
func (r *Reporter) Warnf(pos token.Pos, format string, args ...any) {
	if r.pkg.Errors == nil {
		warning := model.Diagnostic{Pos: r.Position(pos), Message: "warning: " + fmt.Sprintf(format, args...)}
		r.pkg.Warnings = append(r.pkg.Warnings, warning)
	}
}
