package values

import (
	"go/types"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// resume checks the directive d, which names param, against the stream s.
func (a *analysis) resume(s *stream, param string, d *directive.Directive) *policy.Problem {
	at, problem := a.Select(param)
	if problem != nil {
		return problem
	}
	s.Resume = &model.Resume{Text: param, Param: *positionAt(at.Place, at.Type)}
	switch key := a.Policy.Key; {
	case key != nil && key.Label == param:
		return policy.NewProblem("%s is the idempotency key, which must not change", param).
			Fixf("name the parameter that says where to start")
	case !canOwn(at):
		return policy.NewProblem("%s lies in a struct with a lock, or behind a pointer type with a name of its own",
			param).
			Fixf("pass the position as a parameter")
	case s.items == nil && (d.From != "" || d.Unit != ""):
		return a.Problemf("delivers bytes, not items").
			Fixf("write //retry:resume %s, with an integer that says where to start", param)
	case d.From != "":
		return a.byField(s, at.Type, d.From)
	}
	problem = a.byCount(s, at.Type, d.Unit)
	if problem != nil {
		return problem
	}
	return a.chooseLength(s.Resume, at, d.Length)
}

// canOwn reports whether the runtime can copy each struct on the way to s.
func canOwn(s policy.Selection) bool {
	for i, t := range s.Outer {
		if s.Path[i].Nilable && (shape.Pointee(t) == nil || shape.HasLock(t) && !shape.IsMessage(t)) {
			return false
		}
	}
	return true
}

// positionAt returns the position that a value of type t holds or points to.
func positionAt(p model.Place, t types.Type) *model.Position {
	return &model.Position{Place: p, Pointer: shape.Pointee(t) != nil}
}

// canCount reports whether t is an integer, or points to one.
func canCount(t types.Type) bool { return isInteger(shape.Target(t)) }

// byCount checks a position of type t that grows by what has been delivered.
func (a *analysis) byCount(s *stream, t types.Type, unit string) *policy.Problem {
	r := s.Resume
	label := r.Param.Label
	if !canCount(t) {
		fix := "name an integer, or add from=Field to take it from the last item"
		if s.items == nil {
			fix = "name an integer that says at which byte to start"
		}
		return policy.NewProblem("%s is of type %s, which cannot count what was delivered",
			label, a.TypeString(t)).Fixf("%s", fix)
	}
	if unit != "" {
		r.Text += " count=" + unit
	}
	for i, item := range s.items {
		s.ItemAt = i
		choices := a.countChoices(item, 0)
		switch {
		case choices == nil || unit == "items":
		case unit == "":
			return policy.NewProblem("an item is a %s, so %s could count the items or what is in them",
				a.TypeString(item), label).
				Asks("write //retry:resume %s count=%s on %s, or count=items", label, choices[0], a.Name)
		case slices.Contains(choices, unit):
			r.Elements = true
			if unit != "elements" {
				counted, _ := a.Fields(item, strings.Split(unit, "."))
				r.Counted = counted.Path
			}
			return nil
		}
	}
	s.ItemAt = 0
	if unit != "" && unit != "items" {
		return policy.NewProblem("the items have no %s to count", unit).
			Fixf("write count=items, count=elements for slices, or a field that is a slice")
	}
	return nil
}

// countChoices returns "elements" for a slice, and for a struct the slices in its fields and theirs.
func (a *analysis) countChoices(item types.Type, depth int) (choices []string) {
	if shape.ElementOf(item) != nil {
		return []string{"elements"}
	}
	for _, v := range a.ownFields(item) {
		if depth < 2 {
			for _, inner := range a.countChoices(v.Type(), depth+1) {
				choices = append(choices, strings.TrimSuffix(v.Name()+"."+inner, ".elements"))
			}
		}
	}
	return choices
}

// byField checks a position of type t that is taken from the last item.
func (a *analysis) byField(s *stream, t types.Type, from string) (problem *policy.Problem) {
	r := s.Resume
	r.Text += " from=" + from
	var field policy.Selection
	for i, item := range s.items {
		if !shape.IsContext(item) && (field.Type == nil || problem != nil) {
			s.ItemAt = i
			r.Pages = shape.ElementOf(item) != nil && !types.Identical(item.Underlying(), shape.Bytes)
			if r.Pages {
				item = shape.ElementOf(item)
			}
			field, problem = a.Fields(item, strings.Split(from, "."))
		}
	}
	if problem != nil {
		return problem
	}
	field.Label = from
	r.From = positionAt(field.Place, field.Type)
	to, of := shape.Target(t), shape.Target(field.Type)
	if _, basic := to.Underlying().(*types.Basic); !basic && types.Identical(t, field.Type) {
		r.Param.Pointer, r.From.Pointer = false, false // the pointer itself is the position
		r.Mutable = shape.Pointee(t) != nil || !types.Comparable(t) || types.IsInterface(t)
		return nil
	}
	if types.Identical(to, of) {
		return nil
	}
	var err error
	r.Convert, err = a.WriteType(to)
	if err != nil || !holdsAll(to, of) {
		return policy.NewProblem("%s is of type %s, but an item's %s is of type %s",
			r.Param.Label, a.TypeString(t), from, a.TypeString(field.Type)).
			Fixf("name two of the same type, or of which one points to the other's")
	}
	return nil
}

// lengthNames are the names that can mean only the length of a range.
var lengthNames = []string{"length", "len", "readlength", "readlimit", "numbytes"}

// chooseLength finds the parameter that shrinks as the offset grows. named is the directive's length=.
func (a *analysis) chooseLength(r *model.Resume, offset policy.Selection, named string) *policy.Problem {
	candidates := a.integersBeside(offset)
	known := slices.IndexFunc(candidates, func(p *model.Position) bool {
		return slices.Contains(lengthNames, strings.ToLower(p.Label[strings.LastIndexByte(p.Label, '.')+1:]))
	})
	switch {
	case named == "" && known >= 0:
		r.Length, named = candidates[known], candidates[known].Label
	case named == "" && candidates != nil:
		return policy.NewProblem("%s may be a length, which would have to shrink as %s grows",
			candidates[0].Label, offset.Label).
			Asks("write //retry:resume %s length=%s on %s, or length=none", r.Text, candidates[0].Label, a.Name)
	case named == "":
		return nil
	case named != "none":
		length, problem := a.Select(named)
		if problem != nil {
			return problem
		}
		r.Length = positionAt(length.Place, length.Type)
		if !canCount(length.Type) || named == offset.Label || !canOwn(length) {
			return policy.NewProblem("%s cannot be the length", named).
				Fixf("name an integer beside %s, or write length=none", offset.Label)
		}
	}
	r.Text += " length=" + named
	return nil
}

// integersBeside returns the other integers among the parameters, or among the fields that offset is one of.
func (a *analysis) integersBeside(offset policy.Selection) (found []*model.Position) {
	add := func(p model.Place, t types.Type) {
		if canCount(t) && p.Label != offset.Label {
			found = append(found, positionAt(p, t))
		}
	}
	if offset.Path == nil {
		for i, t := range a.In {
			add(a.Param(i), t)
		}
		return found
	}
	last := len(offset.Path) - 1
	outer := model.Place{Var: offset.Var, Path: offset.Path[:last],
		Label: offset.Label[:strings.LastIndexByte(offset.Label, '.')]}
	for _, v := range a.ownFields(offset.Outer[last]) {
		add(outer.Field(v.Name(), offset.Path[last].Nilable), v.Type())
	}
	return found
}

// ownFields returns the visible fields of t, without protobuf's bookkeeping.
func (a *analysis) ownFields(t types.Type) []*types.Var {
	return slices.DeleteFunc(a.VisibleFields(t), func(v *types.Var) bool {
		return shape.IsMessage(t) && (!v.Exported() || strings.HasPrefix(v.Name(), "XXX_"))
	})
}

func isInteger(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsInteger != 0 && basic.Kind() != types.Uintptr
}

// holdsAll reports whether to is a string or an integer that can hold every value of the type of.
func holdsAll(to, of types.Type) bool {
	a, _ := to.Underlying().(*types.Basic)
	b, _ := of.Underlying().(*types.Basic)
	switch {
	case a == nil || b == nil:
		return false
	case !isInteger(a) || !isInteger(b) || a.Kind() == b.Kind():
		return a.Kind() == b.Kind()
	}
	room, need := types.SizesFor("gc", "386").Sizeof(a), types.SizesFor("gc", "amd64").Sizeof(b)
	if a.Info()&types.IsUnsigned == b.Info()&types.IsUnsigned {
		return room >= need
	}
	return b.Info()&types.IsUnsigned != 0 && room > need
}
