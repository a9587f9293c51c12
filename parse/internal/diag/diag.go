// Package diag collects the errors and warnings of one package.
package diag

import (
	"fmt"
	"go/token"

	"github.com/retrygen/retrygen/internal/model"
)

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
