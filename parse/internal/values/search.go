package values

import (
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/shape"
	"github.com/retrygen/retrygen/parse/internal/typesource"
)

// Limits on looking inside one parameter or result.
const (
	maxFindings  = 256
	maxTypes     = 200_000
	maxInstances = 10_000 // of generic types, which a few lines can multiply and go/types makes slowly
)

// A kind is what a search looks for, as a noun for messages.
type kind string

const (
	nothing  kind = ""
	tooLarge kind = "a type too large to inspect"
)

// A search looks for values of some kinds inside parameters or results: through
// pointers, visible fields, slices, arrays and maps.
type search struct {
	from   *typesource.Writer
	kindOf func(types.Type) kind
	hidden bool                  // it looks in other packages' unexported fields too
	skips  func(types.Type) bool // whether not to look inside a type; may be nil
	known  map[types.Type]kind   // what first returns
}

// Whether a search looks in other packages' unexported fields too.
const (
	visibleFields = false
	allFields     = true
)

func (f *Finder) newSearch(kindOf func(types.Type) kind, skips func(types.Type) bool, hidden bool) *search {
	return &search{f.Writer, kindOf, hidden, skips, map[types.Type]kind{}}
}

// has reports whether there is anything to find in t.
func (s *search) has(t types.Type) bool { return s.first(t) != nothing }

// A finding is a value that was looked for.
type finding struct {
	model.Place
	kind kind
	typ  types.Type

	// unreachable says that no loop or selector reaches every such value: it is in a map,
	// in a recursive type, or past a limit.
	unreachable bool
	outer       types.Type // what the last step leads from, if that step cannot be written
}

// A part is something inside a value.
type part struct {
	typ       types.Type
	step      model.Step
	reachable bool
}

func (s *search) parts(t types.Type) (parts []part) {
	if s.skips != nil && s.skips(t) {
		return nil
	}
	if shape.IsTypeParam(t) {
		for _, term := range terms(t) {
			parts = append(parts, part{typ: term})
		}
		return parts
	}
	step := model.Step{Nilable: shape.IsPointer(t)}
	t = shape.Deref(t)
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for f := range u.Fields() {
			step.Field = f.Name()
			visible := s.from.Sees(f) && f.Name() != "_"
			if visible || f.Embedded() || s.hidden { // the exported fields of a hidden embedded struct are promoted
				parts = append(parts, part{f.Type(), step, visible})
			}
		}
		return parts
	case *types.Slice:
		return []part{{u.Elem(), step, true}}
	case *types.Array:
		return []part{{u.Elem(), step, true}}
	case *types.Map:
		return []part{{typ: u.Elem()}}
	}
	if step.Nilable {
		return []part{{typ: t}}
	}
	return nil
}

// terms returns the types that a constraint lists.
func terms(constraint types.Type) (all []types.Type) {
	switch c := constraint.Underlying().(type) {
	case *types.Interface:
		for e := range c.EmbeddedTypes() {
			all = append(all, terms(e)...)
		}
	case *types.Union:
		for term := range c.Terms() {
			all = append(all, terms(term.Type())...)
		}
	default:
		all = append(all, constraint)
	}
	return all
}

// first returns the kind of some value in t, or nothing.
func (s *search) first(t types.Type) kind {
	k, ok := s.known[t]
	if !ok {
		k = s.explore(t)
		s.known[t] = k
	}
	return k
}

func (s *search) explore(t types.Type) kind {
	seen, instances := map[types.Type]bool{}, 0
	for queue := []types.Type{t}; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		k, known := s.known[t]
		if _, basic := t.(*types.Basic); basic || seen[t] || known && k == nothing {
			continue
		}
		if k == tooLarge {
			return k
		}
		if isInstance(t) {
			instances++
		}
		seen[t] = true
		if len(seen) > maxTypes || instances > maxInstances {
			return tooLarge
		}
		if k := s.kindOf(t); k != nothing {
			return k
		}
		for _, p := range s.parts(t) {
			queue = append(queue, p.typ)
		}
	}
	for t := range seen {
		s.known[t] = nothing
	}
	return nothing
}

// isInstance reports whether t is, or points to, an instance of a generic type.
func isInstance(t types.Type) bool {
	named, ok := types.Unalias(shape.Target(t)).(*types.Named)
	return ok && named.TypeArgs().Len() > 0
}

// find returns what is in the parameter or result at start, but for
// the types that ignore, which may be nil, is true of.
func (s *search) find(start model.Place, t types.Type, ignore func(types.Type) bool) (found []finding) {
	var visit func(t types.Type, at model.Place, above []types.Type, reachable bool)
	visit = func(t types.Type, at model.Place, above []types.Type, reachable bool) {
		k := s.first(t)
		if k == nothing || len(found) > maxFindings || ignore != nil && ignore(t) {
			return
		}
		unreachable := !reachable || k == tooLarge || len(found) == maxFindings || len(above) > typesource.MaxDepth ||
			slices.ContainsFunc(above, func(outer types.Type) bool { return types.Identical(outer, t) })
		if unreachable || s.kindOf(t) != nothing {
			found = append(found, finding{Place: at, kind: k, typ: t, unreachable: unreachable})
			if !reachable {
				found[len(found)-1].outer = above[len(above)-1]
			}
			return
		}
		for _, p := range s.parts(t) {
			visit(p.typ, at.Field(p.step.Field, p.step.Nilable), append(above, t), p.reachable)
		}
	}
	visit(t, start, nil, true)
	return found
}
