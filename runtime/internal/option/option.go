// Package option is the inside of a retry.Option, so that this module's other packages
// can make options of the kinds that are declared here.
package option

// An Option holds a guard.Decorator, a [Family], or a setting of package retry's own.
type Option struct{ value any }

// New returns an Option that holds value.
func New(value any) Option { return Option{value} }

// Value returns what o holds.
func Value(o Option) any { return o.value }

// A Family names the methods of other wrappers that are given the same options.
type Family []string
