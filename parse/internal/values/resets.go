package values

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// findResets returns the methods that reset directives name.
func (a *analysis) findResets() (resets []model.Place) {
	var named []string
	for _, e := range a.All("reset") {
		for _, w := range e.Names {
			p, obstacle := a.resetMethod(w.Text)
			if !a.repeated {
				obstacle = cmp.Or(obstacle,
					a.Problemf("is unmarked and has no fallback, so nothing follows its one attempt").
						Fixf("mark it //retry:idempotent or //retry:atomic if that is true, or remove the directive"))
			}
			if a.FitsName(e, w, obstacle) && !slices.Contains(named, w.Text) {
				named = append(named, w.Text)
				resets = append(resets, p)
				a.handled = append(a.handled, p.Label)
			}
		}
	}
	return resets
}

// resetMethod resolves text, such as "in.Body.Rewind".
func (a *analysis) resetMethod(text string) (model.Place, *policy.Problem) {
	dot := strings.LastIndexByte(text, '.')
	s, problem := a.Select(text[:dot])
	p, t := s.Place, s.Type
	if problem != nil {
		return p, problem
	}
	name := text[dot+1:]
	obj, _ := a.Loaded.Select(t, name)
	missing := policy.NewProblem("%s has no method %s", a.TypeString(t), name)
	switch method, ok := obj.(*types.Func); {
	case !ok && resetOf(t) != "":
		return p, missing.Fixf("did you mean %s?", resetOf(t))
	case !ok:
		return p, missing.Fixf("name one that puts %s back as it was", p.Label)
	case !isCommand(method.Signature()):
		return p, policy.NewProblem("%s takes parameters or returns more than an error", text).
			Fixf("name a func() or a func() error")
	}
	nilable := shape.IsPointer(t) || shape.IsFunc(t) || types.IsInterface(t) && !shape.IsTypeParam(t)
	p.Use, p.Path = model.Reset, append(p.Path, model.Step{Nilable: nilable, Field: name})
	return p, nil
}

// isCommand reports whether sig, which may be nil, is a func() or a func() error.
func isCommand(sig *types.Signature) bool {
	return returnsAtMostError(sig) && shape.Takes(sig)
}

// resetOf returns the method that is likely to put a variable of type t back, or "".
// What has both keeps its data on Rewind, and what is written to should not.
func resetOf(t types.Type) string {
	t = shape.Addressed(t)
	names := []string{"Rewind", "Reset"}
	if shape.Method(t, "Write") != nil {
		slices.Reverse(names)
	}
	for _, name := range names {
		if isCommand(shape.Method(t, name)) {
			return name
		}
	}
	return ""
}

// suggestReset returns the advice to reset f, or "" if it has no method for that.
func (a *analysis) suggestReset(f finding) string {
	name := resetOf(f.typ)
	if name == "" || f.unreachable || f.kind == transaction || f.InList() {
		return ""
	}
	advice := fmt.Sprintf("write //retry:reset %s.%s", f.Label, name)
	if name == "Reset" && (f.kind == buffer || a.shape(f.typ).IsReader()) { // which would empty what is to be sent
		advice += " if it is only written"
	}
	return advice
}
