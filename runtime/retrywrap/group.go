package retrywrap

import (
	"reflect"
	"slices"

	"github.com/retrygen/retrygen/runtime/internal/option"
	"github.com/retrygen/retrygen/runtime/retry"
)

// A Group is the wrappers that one constructor makes: its own, and one for each
// interface that wrapped results lead to. It is used only until that returns.
type Group struct {
	opts    []retry.Option
	members map[reflect.Type]any
}

// NewGroup returns a group whose members get opts, and guard the named methods between them.
func NewGroup(opts []retry.Option, methods ...string) *Group {
	return &Group{append(slices.Clip(opts), retry.Option(option.New(option.Family(methods)))), map[reflect.Type]any{}}
}

// Options returns the options for a member.
func (g *Group) Options() []retry.Option { return g.opts }

// Member returns the group's wrapper of type W, which build makes if there is none.
// build may ask for other members, and for this one, but must not use them yet.
func Member[W any](g *Group, build func() *W) *W {
	w, ok := g.members[reflect.TypeFor[W]()].(*W)
	if !ok {
		w = new(W)
		g.members[reflect.TypeFor[W]()] = w
		*w = *build()
	}
	return w
}
