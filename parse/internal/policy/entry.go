// Package policy folds an interface's directives and a method's own into one
// policy, and checks them against the method's signature.
package policy

import (
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
)

// An Entry is a directive as it bears on one method.
type Entry struct {
	*directive.Directive
	Own       bool // it is written on the method
	Inherited bool // but in an embedded interface, whose defaults it may have relied on
	Named     bool // it is on the method, or its methods= has the method's name in full

	// What its names stand for. One that does not resolve has been reported, and is left out.
	Rules []model.Rule
	Func  *Declaration // of if= or on-result
}

// A Declaration is what a name stands for, and how the wrapper writes it.
type Declaration struct {
	types.Object
	Source model.Piece
}

// absent stands for a directive that is not given. It has no name, and is off.
var absent = Entry{Directive: &directive.Directive{Off: true}}

// Binding reports whether it is an error if e cannot apply. Other entries pass over the method.
func (e Entry) Binding() bool { return e.Own && !e.Inherited }

// Entries checks directives that are equally near, and orders them most cautious first.
func (it *Interface) Entries(own bool, directives ...*directive.Directive) (entries []Entry) {
	slots, classified := map[string]*directive.Directive{}, map[string]string{}
	for _, d := range directives {
		switch other := slots[d.Slot]; {
		case own && d.Name == "wrap":
			it.Errorf(d.Pos, "wrap is for an interface, not a method; move it above the interface")
		case own && d.Methods != nil:
			it.Errorf(d.Methods[0].Pos,
				"methods= is for a directive on the interface; remove it, or move the directive there")
		case other != nil && d.Slot != "":
			it.Errorf(d.Pos, "%q conflicts with %q on line %d; keep one",
				d.Text, other.Text, it.Position(other.Pos).Line)
		default:
			slots[d.Slot] = d
			entries = append(entries, Entry{Directive: d, Own: own, Named: own})
		}
	}
	for _, e := range entries {
		if !slices.Contains(directive.Classes, e.Name) {
			continue
		}
		for _, w := range e.Names {
			if class, ok := classified[w.Text]; ok && class != e.Name {
				it.Errorf(w.Pos, "%s is both %s and %s; keep one", w.Text, class, e.Name)
			}
			classified[w.Text] = e.Name
		}
	}
	slices.SortStableFunc(entries, func(x, y Entry) int {
		return slices.Index(directive.Classes, x.Name) - slices.Index(directive.Classes, y.Name)
	})
	return entries
}
