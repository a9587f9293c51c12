package streams

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/shape"
	"github.com/retrygen/retrygen/parse/internal/values"
)

// resume checks the directive d against the stream s.
func (f *Finder) resume(m values.Method, s *stream, d *directive.Directive) (*model.Resume, diag.Problem) {
	place, t, problem := f.selectors.Param(m.Name, m.Type, d.Names[0].Text)
	r := &model.Resume{Text: place.Label, Param: model.Position{Place: place}}
	switch key := m.Policy.Key; {
	case problem != diag.None:
	case key != nil && key.Label == place.Label:
		problem = diag.Newf("%s is the idempotency key, which must not change", place.Label).
			Fixf("name the parameter that says where to start")
	case !f.canOwn(m, place):
		problem = diag.Newf("%s lies in a struct with a lock, or behind a pointer type with a name of its own",
			place.Label).
			Fixf("pass the position as a parameter")
	case d.From.Text != "" && s.items == nil, d.Unit != "" && s.items == nil:
		problem = diag.Aboutf(m.Name, "delivers bytes, not items").
			Fixf("write //retry:resume %s, with an integer that says where to start", place.Label)
	case d.From.Text != "":
		r.Text += " from=" + d.From.Text
		problem = f.byField(r, t, s, d.From.Text)
	default:
		problem = f.byCount(r, t, s, m.Name, d.Unit)
		if problem == diag.None {
			problem = f.chooseLength(m, r, d.Length.Text)
		}
	}
	return r, problem
}

// canOwn reports whether the runtime can copy each struct on the way to p.
func (f *Finder) canOwn(m values.Method, p model.Place) bool {
	t := m.In[p.Var]
	for _, step := range p.Path {
		if step.Nilable && (shape.Pointee(t) == nil || shape.HasLock(t) && !shape.IsMessage(t)) {
			return false
		}
		t = f.field(t, step.Field)
	}
	return true
}

// field returns the type of a field that a selector has resolved.
func (f *Finder) field(t types.Type, name string) types.Type {
	for _, field := range shape.FieldsOf(t) {
		if field.Name() == name {
			return field.Type()
		}
	}
	obj, _ := f.selectors.Package.Select(t, name) // it is promoted from a hidden struct
	return obj.Type()
}

// byCount checks a position of type t that grows by what has been delivered.
func (f *Finder) byCount(r *model.Resume, t types.Type, s *stream, method, unit string) diag.Problem {
	label := r.Param.Label
	r.Param.Pointer = isInteger(shape.Pointee(t))
	if !r.Param.Pointer && !isInteger(t) {
		fix := "name an integer, or add from=Field to take it from the last item"
		if s.items == nil {
			fix = "name an integer that says at which byte to start"
		}
		return diag.Newf("%s is of type %s, which cannot count what was delivered", label, f.text(t)).Fixf("%s", fix)
	}
	if unit != "" {
		r.Text += " count=" + unit
	}
	for i, item := range s.items {
		s.ItemAt = i
		choices := f.countChoices(item, 0)
		switch {
		case choices == nil || unit == "items":
		case unit == "":
			return diag.Newf("an item is a %s, so %s could count the items or what is in them", f.text(item), label).
				Asks("write //retry:resume %s count=%s on %s, or count=items", label, choices[0], method)
		case slices.Contains(choices, unit):
			r.Elements = true
			if unit != "elements" {
				r.Counted, _, _ = f.selectors.Fields(item, strings.Split(unit, "."))
			}
			return diag.None
		}
	}
	s.ItemAt = 0
	if unit != "" && unit != "items" {
		return diag.Newf("the items have no %s to count", unit).
			Fixf("write count=items, count=elements for slices, or a field that is a slice")
	}
	return diag.None
}

// countChoices returns "elements" for a slice, and for a struct the slices in its fields and theirs.
func (f *Finder) countChoices(item types.Type, depth int) (choices []string) {
	if shape.ElementOf(item) != nil {
		return []string{"elements"}
	}
	for _, v := range shape.FieldsOf(item) {
		if depth < 2 && f.isOwnField(item, v) {
			for _, inner := range f.countChoices(v.Type(), depth+1) {
				choices = append(choices, strings.TrimSuffix(v.Name()+"."+inner, ".elements"))
			}
		}
	}
	return choices
}

// byField checks a position of type t that is taken from the last item.
func (f *Finder) byField(r *model.Resume, t types.Type, s *stream, from string) (problem diag.Problem) {
	var path []model.Step
	var field types.Type
	for i, item := range s.items {
		if !shape.IsContext(item) && field == nil {
			s.ItemAt = i
			r.Pages = shape.ElementOf(item) != nil && !types.Identical(item.Underlying(), shape.Bytes)
			if r.Pages {
				item = shape.ElementOf(item)
			}
			path, field, problem = f.selectors.Fields(item, strings.Split(from, "."))
		}
	}
	if problem != diag.None {
		return problem
	}
	r.From = &model.Position{Place: model.Place{Path: path, Label: from}}
	if _, basic := cmp.Or(shape.Pointee(t), t).Underlying().(*types.Basic); !basic && types.Identical(t, field) {
		r.Mutable = shape.Pointee(t) != nil || !types.Comparable(t) || types.IsInterface(t)
		return diag.None
	}
	r.Param.Pointer, r.From.Pointer = shape.Pointee(t) != nil, shape.Pointee(field) != nil
	to, of := cmp.Or(shape.Pointee(t), t), cmp.Or(shape.Pointee(field), field)
	if types.Identical(to, of) {
		return diag.None
	}
	var err error
	r.Convert, err = f.selectors.Source.Type(to)
	if err != nil || !holdsAll(to, of) {
		return diag.Newf("%s is of type %s, but an item's %s is of type %s",
			r.Param.Label, f.text(t), from, f.text(field)).
			Fixf("name two of the same type, or of which one points to the other's")
	}
	return diag.None
}

// lengthNames are the names that can mean only the length of a range.
var lengthNames = []string{"length", "len", "readlength", "readlimit", "numbytes"}

// chooseLength finds the parameter that shrinks as the offset grows. named is the directive's length=.
func (f *Finder) chooseLength(m values.Method, r *model.Resume, named string) diag.Problem {
	candidates := f.integersBeside(m, r.Param.Place)
	known := slices.IndexFunc(candidates, func(p model.Position) bool {
		return slices.Contains(lengthNames, strings.ToLower(p.Label[strings.LastIndexByte(p.Label, '.')+1:]))
	})
	switch {
	case named == "" && known >= 0:
		r.Length, named = &candidates[known], candidates[known].Label
	case named == "" && candidates != nil:
		return diag.Newf("%s may be a length, which would have to shrink as %s grows",
			candidates[0].Label, r.Param.Label).
			Asks("write //retry:resume %s length=%s on %s, or length=none", r.Text, candidates[0].Label, m.Name)
	case named == "":
		return diag.None
	case named != "none":
		place, t, problem := f.selectors.Param(m.Name, m.Type, named)
		if problem != diag.None {
			return problem
		}
		r.Length = &model.Position{Place: place, Pointer: isInteger(shape.Pointee(t))}
		if !r.Length.Pointer && !isInteger(t) || named == r.Param.Label || !f.canOwn(m, place) {
			return diag.Newf("%s cannot be the length", named).
				Fixf("name an integer beside %s, or write length=none", r.Param.Label)
		}
	}
	r.Text += " length=" + named
	return diag.None
}

// integersBeside returns the other integers among the parameters, or among the fields that offset is one of.
func (f *Finder) integersBeside(m values.Method, offset model.Place) (found []model.Position) {
	add := func(p model.Place, t types.Type) {
		if isInteger(cmp.Or(shape.Pointee(t), t)) && p.Label != offset.Label {
			found = append(found, model.Position{Place: p, Pointer: shape.Pointee(t) != nil})
		}
	}
	if offset.Path == nil {
		for i, t := range m.In {
			add(m.Param(i), t)
		}
		return found
	}
	t, last := m.In[offset.Var], len(offset.Path)-1
	outer := model.Place{Var: offset.Var, Path: offset.Path[:last],
		Label: offset.Label[:strings.LastIndexByte(offset.Label, '.')]}
	for _, step := range outer.Path {
		t = f.field(t, step.Field)
	}
	for _, v := range shape.FieldsOf(t) {
		if f.isOwnField(t, v) {
			add(outer.Field(v.Name(), offset.Path[last].Nilable), v.Type())
		}
	}
	return found
}

// isOwnField reports whether v, a field of t, is visible and is not protobuf's bookkeeping.
func (f *Finder) isOwnField(t types.Type, v *types.Var) bool {
	if shape.IsMessage(t) {
		return v.Exported() && !strings.HasPrefix(v.Name(), "XXX_")
	}
	return shape.Visible(v, f.selectors.Source.Package)
}
