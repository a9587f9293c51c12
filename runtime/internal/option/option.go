// Package option is the inside of a retry.Option, so that this module's other packages
// can make options of the kinds that are declared here.
package option

import (
	"log/slog"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// An Option holds a [Decorator], a [Family], or a setting of package retry's own.
type Option struct{ value any }

// New returns an Option that holds value.
func New(value any) Option { return Option{value} }

// Value returns what o holds.
func Value(o Option) any { return o.value }

// A Decorator may put guards of its own around those of a method or a partition.
type Decorator func(Owner, *guard.Set)

// An Owner is the method that a set of guards is for.
type Owner struct {
	Method  string
	Wrapper *guard.Wrapper
	Logger  *slog.Logger // nil if there is none
}

// A Family names the methods of other wrappers that are given the same options.
type Family []string
