// Package diag collects the errors and warnings of one package.
package diag

import (
	"fmt"
	"go/token"

	"github.com/retrygen/retrygen/internal/model"
)

// A Reporter adds diagnostics to a package. Each message reads "what is wrong; what to write".
type Reporter struct {
	Fset *token.FileSet
	To   *model.Package
}

// Position returns where pos is in its file, whatever //line comments say.
func (r *Reporter) Position(pos token.Pos) token.Position { return r.Fset.PositionFor(pos, false) }

// Errorf reports a mistake, which leaves the package as it was.
func (r *Reporter) Errorf(pos token.Pos, format string, args ...any) {
	r.ErrorAt(r.Position(pos), fmt.Sprintf(format, args...))
}

// ErrorAt reports a mistake at a place that has no [token.Pos].
func (r *Reporter) ErrorAt(pos token.Position, message string) {
	r.To.Warnings = nil
	r.To.Errors = append(r.To.Errors, model.Diagnostic{Pos: pos, Message: message})
}

// Warnf reports something that generates, but not as its author would expect. A package
// with errors has no warnings, since they may only follow from those.
func (r *Reporter) Warnf(pos token.Pos, format string, args ...any) {
	if r.To.Errors == nil {
		warning := model.Diagnostic{Pos: r.Position(pos), Message: "warning: " + fmt.Sprintf(format, args...)}
		r.To.Warnings = append(r.To.Warnings, warning)
	}
}
