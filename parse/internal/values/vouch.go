package values

import (
	"go/types"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/typesource"
)

// seenTo reports whether a directive says what a retry does about the value at label.
func (a *analysis) seenTo(label string) bool {
	return a.markedReplayable(label) || slices.ContainsFunc(a.handled, func(name string) bool {
		return covers(name, label)
	})
}

func covers(name, label string) bool { return strings.HasPrefix(label+".", name+".") }

// vouched reports whether replayable has a name that matches, which then counts as used.
func (a *analysis) vouched(match func(name string) bool) (ok bool) {
	for _, w := range a.Listed("replayable") {
		if match(w.Text) {
			ok = true
			a.Used[w] = true
		}
	}
	return ok
}

func (a *analysis) markedReplayable(label string) bool {
	return a.vouched(func(name string) bool { return covers(name, label) })
}

// vouchedBelow reports whether a directive names a field of the value at label.
func (a *analysis) vouchedBelow(label string) bool {
	names := slices.Clone(a.handled)
	for _, w := range a.Listed("replayable") {
		names = append(names, w.Text)
	}
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, label+".") })
}

// typeVouched reports whether replayable names t, or what it points to.
func (a *analysis) typeVouched(t types.Type) bool {
	if p, ok := t.(*types.Pointer); ok {
		t = p.Elem()
	}
	named, ok := t.(interface{ Obj() *types.TypeName })
	if !ok || named.Obj().Pkg() == nil {
		return false
	}
	obj := named.Obj()
	return a.vouched(func(name string) bool { return name == obj.Name() || name == obj.Pkg().Name()+"."+obj.Name() })
}

// checkReplayable reports a name that is no type that was met, and no argument that could need vouching for.
func (a *analysis) checkReplayable() {
	for i, t := range a.In {
		a.vouched(func(name string) bool {
			path := strings.Split(name, ".")
			return path[0] == a.Param(i).Label && a.repeated && a.mayChange(t, path[1:], 0)
		})
	}
	for _, e := range a.All("replayable") {
		for _, w := range e.Names {
			if e.Binding() && !a.Used[w] {
				a.Errorf(w.Pos, "%s has no parameter or type %s that a retry would need vouched for; "+
					"correct it or remove it", a.Name, w.Text)
			}
		}
	}
}

// mayChange reports whether t has the visible fields, one inside the other,
// and the last is more than a number or a string.
func (f *Finder) mayChange(t types.Type, fields []string, depth int) bool {
	if len(fields) == 0 {
		return f.shared.has(t)
	}
	for _, p := range f.inputs.parts(t) {
		if p.step.Field == "" && depth < typesource.MaxDepth {
			return f.mayChange(p.typ, fields, depth+1)
		}
		if p.step.Field == fields[0] {
			return f.mayChange(p.typ, fields[1:], depth)
		}
	}
	return false
}

// warnOnce says that the argument at p may leave a marked method with one attempt.
func (a *analysis) warnOnce(p model.Place, why string) {
	if !a.Policy.Retried() || a.Policy.MaxAttempts == 1 || a.warned {
		return
	}
	a.warned = true
	pos := a.paramPos(p.Var)
	if a.foreign {
		pos = a.Safety().Pos
	}
	a.Warnf(pos, "%s may get only one attempt: %s %s; "+
		"if a retry can use it as it is, write //retry:replayable %s, and otherwise //retry:reset or //retry:once",
		a.Name, p.Label, why, p.Label)
}
