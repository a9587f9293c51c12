package values

import (
	"go/types"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/typesource"
)

// seenTo reports whether a directive says what a retry does about the value at label.
func (a *Analysis) seenTo(label string) bool {
	return a.markedReplayable(label) || label == a.resumed() || slices.ContainsFunc(a.resets, func(reset string) bool {
		return covers(reset, label)
	})
}

// resumed returns the label of the sink or writer that resume covers, or "".
func (a *Analysis) resumed() string {
	if a.Stream == nil || !a.Stream.Pushed() {
		return ""
	}
	return a.Stream.Place.Label
}

func covers(name, label string) bool { return strings.HasPrefix(label+".", name+".") }

// vouched reports whether replayable has a name that matches, which then counts as used.
func (a *Analysis) vouched(match func(name string) bool) (ok bool) {
	for _, w := range a.Directives.Names("replayable") {
		if match(w.Text) {
			ok = true
			a.Directives.Use(w)
			a.used = append(a.used, w)
		}
	}
	return ok
}

func (a *Analysis) markedReplayable(label string) bool {
	return a.vouched(func(name string) bool { return covers(name, label) })
}

// vouchedBelow reports whether a directive names a field of the value at label.
func (a *Analysis) vouchedBelow(label string) bool {
	names := slices.Clone(a.resets)
	for _, w := range a.Directives.Names("replayable") {
		names = append(names, w.Text)
	}
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, label+".") })
}

// typeVouched reports whether replayable names t, or what it points to.
func (a *Analysis) typeVouched(t types.Type) bool {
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
func (a *Analysis) checkReplayable() {
	for i, t := range a.In {
		a.vouched(func(name string) bool {
			path := strings.Split(name, ".")
			return path[0] == a.Param(i).Label && a.repeated() && a.mayChange(t, path[1:], 0)
		})
	}
	for _, e := range a.Directives.All("replayable") {
		for _, w := range e.Names {
			if e.Binding() && !slices.Contains(a.used, w) {
				problem := diag.Aboutf(a.Name, "has no parameter or type %s that a retry would need vouched for",
					w.Text)
				a.report.Error(w.Pos, problem.Fixf("correct it or remove it"))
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
	for p := range f.inputs.parts(t) {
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
func (a *Analysis) warnOnce(p model.Place, why string) {
	if a.Policy.Safety == model.Unmarked || a.Policy.MaxAttempts == 1 || a.warned {
		return
	}
	a.warned = true
	pos := a.Position(a.Type.Params().At(p.Var))
	if a.Foreign {
		pos = a.Directives.Nearest(directive.Safety).Pos
	}
	a.report.Warn(pos, diag.Aboutf(a.Name, "may get only one attempt: %s %s", p.Label, why).
		Fixf("if a retry can use it as it is, write //retry:replayable %s, and otherwise //retry:reset or //retry:once",
			p.Label))
}
