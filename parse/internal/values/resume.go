package values

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// resume checks the directive d, which names param, against the stream s.
func (a *analysis) resume(s *stream, param string, d *directive.Directive) *diag.Problem {
	place, t, problem := a.Select(param)
	s.Resume = &model.Resume{Text: param, Param: model.Position{Place: place}}
	switch key := a.Policy.Key; {
	case problem != nil:
		return problem
	case key != nil && key.Label == param:
		return diag.Newf("%s is the idempotency key, which must not change", param).
			Fixf("name the parameter that says where to start")
	case !a.canOwn(place):
		return diag.Newf("%s lies in a struct with a lock, or behind a pointer type with a name of its own", param).
			Fixf("pass the position as a parameter")
	case s.items == nil && (d.From != "" || d.Unit != ""):
		return a.Problemf("delivers bytes, not items").
			Fixf("write //retry:resume %s, with an integer that says where to start", param)
	case d.From != "":
		return a.byField(s, t, d.From)
	}
	problem = a.byCount(s, t, d.Unit)
	if problem != nil {
		return problem
	}
	return a.chooseLength(s.Resume, d.Length)
}

// canOwn reports whether the runtime can copy each struct on the way to p.
func (a *analysis) canOwn(p model.Place) bool {
	t := a.In[p.Var]
	for _, step := range p.Path {
		if step.Nilable && (shape.Pointee(t) == nil || shape.HasLock(t) && !shape.IsMessage(t)) {
			return false
		}
		t = a.field(t, step.Field)
	}
	return true
}

// field returns the type of a field that a selector has resolved.
func (a *analysis) field(t types.Type, name string) types.Type {
	for _, field := range shape.FieldsOf(t) {
		if field.Name() == name {
			return field.Type()
		}
	}
	obj, _ := a.Loaded.Select(t, name) // it is promoted from a hidden struct
	return obj.Type()
}

// byCount checks a position of type t that grows by what has been delivered.
func (a *analysis) byCount(s *stream, t types.Type, unit string) *diag.Problem {
	r := s.Resume
	label := r.Param.Label
	r.Param.Pointer = isInteger(shape.Pointee(t))
	if !r.Param.Pointer && !isInteger(t) {
		fix := "name an integer, or add from=Field to take it from the last item"
		if s.items == nil {
			fix = "name an integer that says at which byte to start"
		}
		return diag.Newf("%s is of type %s, which cannot count what was delivered", label, a.TypeString(t)).Fixf("%s", fix)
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
			return diag.Newf("an item is a %s, so %s could count the items or what is in them", a.TypeString(item), label).
				Asks("write //retry:resume %s count=%s on %s, or count=items", label, choices[0], a.Name)
		case slices.Contains(choices, unit):
			r.Elements = true
			if unit != "elements" {
				r.Counted, _, _ = a.Fields(item, strings.Split(unit, "."))
			}
			return nil
		}
	}
	s.ItemAt = 0
	if unit != "" && unit != "items" {
		return diag.Newf("the items have no %s to count", unit).
			Fixf("write count=items, count=elements for slices, or a field that is a slice")
	}
	return nil
}

// countChoices returns "elements" for a slice, and for a struct the slices in its fields and theirs.
func (a *analysis) countChoices(item types.Type, depth int) (choices []string) {
	if shape.ElementOf(item) != nil {
		return []string{"elements"}
	}
	for _, v := range shape.FieldsOf(item) {
		if depth < 2 && a.isOwnField(item, v) {
			for _, inner := range a.countChoices(v.Type(), depth+1) {
				choices = append(choices, strings.TrimSuffix(v.Name()+"."+inner, ".elements"))
			}
		}
	}
	return choices
}

// byField checks a position of type t that is taken from the last item.
func (a *analysis) byField(s *stream, t types.Type, from string) (problem *diag.Problem) {
	r := s.Resume
	r.Text += " from=" + from
	var path []model.Step
	var field types.Type
	for i, item := range s.items {
		if !shape.IsContext(item) && field == nil {
			s.ItemAt = i
			r.Pages = shape.ElementOf(item) != nil && !types.Identical(item.Underlying(), shape.Bytes)
			if r.Pages {
				item = shape.ElementOf(item)
			}
			path, field, problem = a.Fields(item, strings.Split(from, "."))
		}
	}
	if problem != nil {
		return problem
	}
	r.From = &model.Position{Place: model.Place{Path: path, Label: from}}
	if _, basic := cmp.Or(shape.Pointee(t), t).Underlying().(*types.Basic); !basic && types.Identical(t, field) {
		r.Mutable = shape.Pointee(t) != nil || !types.Comparable(t) || types.IsInterface(t)
		return nil
	}
	r.Param.Pointer, r.From.Pointer = shape.Pointee(t) != nil, shape.Pointee(field) != nil
	to, of := cmp.Or(shape.Pointee(t), t), cmp.Or(shape.Pointee(field), field)
	if types.Identical(to, of) {
		return nil
	}
	var err error
	r.Convert, err = a.WriteType(to)
	if err != nil || !holdsAll(to, of) {
		return diag.Newf("%s is of type %s, but an item's %s is of type %s",
			r.Param.Label, a.TypeString(t), from, a.TypeString(field)).
			Fixf("name two of the same type, or of which one points to the other's")
	}
	return nil
}

// lengthNames are the names that can mean only the length of a range.
var lengthNames = []string{"length", "len", "readlength", "readlimit", "numbytes"}

// chooseLength finds the parameter that shrinks as the offset grows. named is the directive's length=.
func (a *analysis) chooseLength(r *model.Resume, named string) *diag.Problem {
	candidates := a.integersBeside(r.Param.Place)
	known := slices.IndexFunc(candidates, func(p model.Position) bool {
		return slices.Contains(lengthNames, strings.ToLower(p.Label[strings.LastIndexByte(p.Label, '.')+1:]))
	})
	switch {
	case named == "" && known >= 0:
		r.Length, named = &candidates[known], candidates[known].Label
	case named == "" && candidates != nil:
		return diag.Newf("%s may be a length, which would have to shrink as %s grows",
			candidates[0].Label, r.Param.Label).
			Asks("write //retry:resume %s length=%s on %s, or length=none", r.Text, candidates[0].Label, a.Name)
	case named == "":
		return nil
	case named != "none":
		place, t, problem := a.Select(named)
		if problem != nil {
			return problem
		}
		r.Length = &model.Position{Place: place, Pointer: isInteger(shape.Pointee(t))}
		if !r.Length.Pointer && !isInteger(t) || named == r.Param.Label || !a.canOwn(place) {
			return diag.Newf("%s cannot be the length", named).
				Fixf("name an integer beside %s, or write length=none", r.Param.Label)
		}
	}
	r.Text += " length=" + named
	return nil
}

// integersBeside returns the other integers among the parameters, or among the fields that offset is one of.
func (a *analysis) integersBeside(offset model.Place) (found []model.Position) {
	add := func(p model.Place, t types.Type) {
		if isInteger(cmp.Or(shape.Pointee(t), t)) && p.Label != offset.Label {
			found = append(found, model.Position{Place: p, Pointer: shape.Pointee(t) != nil})
		}
	}
	if offset.Path == nil {
		for i, t := range a.In {
			add(a.Param(i), t)
		}
		return found
	}
	t, last := a.In[offset.Var], len(offset.Path)-1
	outer := model.Place{Var: offset.Var, Path: offset.Path[:last],
		Label: offset.Label[:strings.LastIndexByte(offset.Label, '.')]}
	for _, step := range outer.Path {
		t = a.field(t, step.Field)
	}
	for _, v := range shape.FieldsOf(t) {
		if a.isOwnField(t, v) {
			add(outer.Field(v.Name(), offset.Path[last].Nilable), v.Type())
		}
	}
	return found
}

// isOwnField reports whether v, a field of t, is visible and is not protobuf's bookkeeping.
func (a *analysis) isOwnField(t types.Type, v *types.Var) bool {
	if shape.IsMessage(t) {
		return v.Exported() && !strings.HasPrefix(v.Name(), "XXX_")
	}
	return a.Sees(v)
}

// isInteger accepts a nil t.
func isInteger(t types.Type) bool {
	if t == nil {
		return false
	}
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
