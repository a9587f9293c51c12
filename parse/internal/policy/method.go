package policy

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// A Method is one that is being modelled, with its types and all the directives that bear on it.
type Method struct {
	*model.Method
	*Interface
	Type    *types.Signature
	In, Out []types.Type // of its parameters and results

	entries []Entry                     // nearest first
	causes  map[setting.Misfit]*Problem // what in the source leads to each misfit, as far as is known
}

// NewMethod returns the method with the given model and type, which has directives of its own.
func (it *Interface) NewMethod(of *model.Method, sig *types.Signature, own []Entry) *Method {
	m := &Method{of, it, sig, shape.Types(sig.Params()), shape.Types(sig.Results()), own, map[setting.Misfit]*Problem{}}
	for _, e := range it.Defaults {
		applies := e.Methods == nil
		for _, glob := range e.Methods {
			applies = applies || matches(glob, m.Name)
			e.Named = e.Named || glob.Text == m.Name
		}
		if applies && e.Name != "wrap" {
			m.entries = append(m.entries, e)
		}
	}
	return m
}

// Problemf returns a problem whose reason goes on from m's name, as in "has no error result".
func (m *Method) Problemf(format string, args ...any) *Problem {
	p := NewProblem(format, args...)
	p.subject = m.Name
	return p
}

// Notef adds a note for -explain.
func (m *Method) Notef(format string, args ...any) {
	m.Notes = append(m.Notes, fmt.Sprintf(format, args...))
}

// Nearest returns the entry that wins the slot. If there is none, the result has no name and is off.
func (m *Method) Nearest(slot string) Entry {
	for _, e := range m.entries {
		if e.Slot == slot {
			return e
		}
	}
	return absent
}

// Safety returns the entry that marks the method. One such as Close takes no default mark,
// even if a directive of its own has it guarded.
func (m *Method) Safety() Entry {
	e := m.Nearest(directive.Safety)
	if m.isCleanup() && m.isNamed() && !e.Named {
		return absent
	}
	return e
}

// All returns the entries of a directive that adds up, nearest first, as far as one that says off.
func (m *Method) All(name string) (entries []Entry) {
	for _, e := range m.entries {
		if e.Name == name && e.Off {
			break
		} else if e.Name == name {
			entries = append(entries, e)
		}
	}
	return entries
}

// Listed returns the names in all those entries.
func (m *Method) Listed(name string) (names []directive.Word) {
	for _, e := range m.All(name) {
		names = append(names, e.Names...)
	}
	return names
}

// take returns the entry that wins the slot, or absent if it is off or there is an obstacle.
func (m *Method) take(slot string, obstacle *Problem) Entry {
	if e := m.Nearest(slot); !e.Off && m.Fits(e, obstacle) {
		return e
	}
	return absent
}

// Fits reports whether there is no obstacle to e. If there is one, it is an error
// for the method's own directive, and a note for a default.
func (m *Method) Fits(e Entry, obstacle *Problem) bool {
	m.tried(e, obstacle)
	switch {
	case obstacle == nil:
		return true
	case e.Binding(), obstacle.IsQuestion():
		m.Errorf(e.Pos, "%s cannot apply: %v", e.Name, obstacle)
		return false
	case obstacle.Routine:
		return false
	case e.Slot == directive.Safety:
		m.passOver(e, obstacle, "once")
	case slices.Contains([]string{"timeout", "deadline", "partition", "wrap-results"}, e.Name):
		m.passOver(e, obstacle, e.Name+" off")
	}
	m.Notef("%q does not apply: %s", e.Text, obstacle.Note())
	return false
}

// FitsName is Fits for the name w in e, and records whether the name has found a use.
func (m *Method) FitsName(e Entry, w directive.Word, obstacle *Problem) bool {
	if obstacle == nil || obstacle.IsQuestion() {
		m.Used[w] = true
	}
	return m.Fits(e, obstacle)
}
