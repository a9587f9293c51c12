// Package policy folds an interface's directives and a method's own into one
// policy. What it needs to know of types, it is told.
package policy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/parse/internal/diag"
)

// An Entry is a directive as it bears on one method. The zero Entry is none.
type Entry struct {
	*directive.Directive
	Own       bool // it is written on the method
	Inherited bool // but in an embedded interface, whose defaults it may have relied on
	Named     bool // it is on the method, or its methods= has the method's name in full
}

// Binding reports whether it is an error if e cannot apply. Other entries pass over the method.
func (e Entry) Binding() bool { return e.Own && !e.Inherited }

// Entries checks directives that are equally near, and orders them most cautious first.
func Entries(report *diag.Reporter, directives []*directive.Directive, own bool) (entries []Entry) {
	slots, classified := map[string]*directive.Directive{}, map[string]string{}
	for _, d := range directives {
		switch other := slots[d.Slot]; {
		case own && d.Name == "wrap":
			report.Error(d.Pos, diag.Newf("wrap is for an interface, not a method").Fixf("move it above the interface"))
			continue
		case own && d.Methods != nil:
			report.Error(d.Methods[0].Pos, diag.Newf("methods= is for a directive on the interface").
				Fixf("remove it, or move the directive there"))
			continue
		case other != nil && d.Slot != "":
			line := report.Position(other.Pos).Line
			report.Error(d.Pos, diag.Newf("%q conflicts with %q on line %d", d.Text, other.Text, line).Fixf("keep one"))
			continue
		}
		slots[d.Slot] = d
		entries = append(entries, Entry{Directive: d, Own: own, Named: own})
		if !slices.Contains(directive.Classes, d.Name) {
			continue
		}
		for _, w := range d.Names {
			if class, ok := classified[w.Text]; ok && class != d.Name {
				report.Error(w.Pos, diag.Newf("%s is both %s and %s", w.Text, class, d.Name).Fixf("keep one"))
			}
			classified[w.Text] = d.Name
		}
	}
	slices.SortStableFunc(entries, func(x, y Entry) int {
		return cmp.Compare(slices.Index(directive.Classes, x.Name), slices.Index(directive.Classes, y.Name))
	})
	return entries
}

// Directives are all that bear on one method.
type Directives struct {
	Method  string
	Entries []Entry  // nearest first
	Notes   []string // for -explain

	defaults *Defaults
	causes   map[setting.Misfit]diag.Problem // what in the source leads to each misfit, as far as is known
}

// Nearest returns the entry that wins the slot. Its Directive is nil if there is none.
func (d *Directives) Nearest(slot string) Entry {
	for _, e := range d.Entries {
		if e.Slot == slot {
			return e
		}
	}
	return Entry{}
}

// All returns the entries of a directive that adds up, nearest first, as far as one that says off.
func (d *Directives) All(name string) (entries []Entry) {
	for _, e := range d.Entries {
		if e.Name == name && e.Off {
			break
		} else if e.Name == name {
			entries = append(entries, e)
		}
	}
	return entries
}

// Names returns the names in all those entries.
func (d *Directives) Names(name string) (names []directive.Word) {
	for _, e := range d.All(name) {
		names = append(names, e.Names...)
	}
	return names
}

// Take returns the directive that wins the slot, or nil if there is none, it is
// off, or there is an obstacle.
func (d *Directives) Take(slot string, obstacle diag.Problem) *directive.Directive {
	if e := d.Nearest(slot); e.Directive != nil && !e.Off && d.Fits(e, obstacle) {
		return e.Directive
	}
	return nil
}

// Fits reports whether there is no obstacle to e. If there is one, it is an error
// for the method's own directive, and a note for a default.
func (d *Directives) Fits(e Entry, obstacle diag.Problem) bool {
	d.defaults.tried(e.Directive, obstacle)
	switch {
	case obstacle == diag.None:
		return true
	case e.Binding(), obstacle.Question:
		d.defaults.report.Error(e.Pos, obstacle.Explains(e.Name+" cannot apply"))
		return false
	case obstacle.Routine:
		return false
	case e.Slot == directive.Safety:
		d.passOver(e, obstacle, "once")
	case e.Name == "timeout", e.Name == "deadline", e.Name == "partition", e.Name == "wrap-results":
		d.passOver(e, obstacle, e.Name+" off")
	}
	d.Notes = append(d.Notes, obstacle.Note(fmt.Sprintf("%q does not apply", e.Text)))
	return false
}

// Warn reports that e applies, but perhaps not as its author would expect.
func (d *Directives) Warn(e Entry, p diag.Problem) { d.defaults.report.Warn(e.Pos, p) }

// Use records that a name in a directive fits this method. One in a default that
// fits no method is an error.
func (d *Directives) Use(w directive.Word) { d.defaults.used[w] = true }
