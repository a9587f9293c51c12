package values

import (
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// These are what package streams asks.

// Consumed returns the name and the kind of an argument that an attempt uses up, or "".
func (f *Finder) Consumed(m Method) (label, what string) {
	a := &Analysis{Method: m, Finder: f}
	for i, t := range m.In {
		if isContext(t) {
			continue
		}
		at := m.Param(i)
		for _, found := range slices.Concat(f.inputs.find(at, t, a.typeVouched), f.callers.find(at, t, a.typeVouched)) {
			if found.kind != handler && found.kind != options && !a.markedReplayable(found.Label) {
				return found.Label, string(found.kind)
			}
		}
	}
	for _, w := range m.Directives.Names("reset") {
		if p, problem := a.resetMethod(w.Text); problem.Reason == "" {
			return p.Label, "reset before each retry"
		}
	}
	return "", ""
}

// An Open is a result, or a part of one, that outlives the call.
type Open struct {
	model.Place
	Type types.Type
}

// Opens returns the results of m that outlive the call, and whether those are all.
func (f *Finder) Opens(m Method) (opens []Open, all bool) {
	a := &Analysis{Method: m, Finder: f}
	all = a.findHeld().Reason == ""
	for _, found := range a.held {
		opens = append(opens, Open{found.Place, found.typ})
	}
	return opens, all
}

// Keeps returns the function that copies parameter i of m one level deep, if the caller could
// change it before a later attempt and it may be read.
func (f *Finder) Keeps(m Method, i int) (copier string) {
	a, t := &Analysis{Method: m, Finder: f}, m.In[i]
	pointer := shape.Pointee(t) != nil
	switch {
	case a.markedReplayable(m.Param(i).Label) || a.typeVouched(t):
	case f.isData(t), pointer && isMessage(t), pointer && a.Stream.Resume != nil && a.Stream.Resume.Param.Var == i:
		return model.CopyPointer
	case shape.IsMap(t):
		return model.CopyMap
	case shape.ElementOf(t) != nil:
		return model.CopySlice
	}
	return ""
}
