package model

import (
	"cmp"
	"fmt"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/setting"
)

var safeties = [...]string{"unmarked", "atomic", "idempotent", "idempotent key=auto", "idempotent key="}

// Mark returns m's safety as it is written, or "unmarked".
func (m *Method) Mark() string {
	switch p := m.Policy; {
	case p == nil:
		return "skip"
	case p.If != nil:
		return "idempotent if=" + p.If.Func.qualified()
	case p.Key != nil:
		return safeties[p.Safety] + p.Key.Label
	default:
		return safeties[p.Safety]
	}
}

// Directives returns what else is in force for m, with its defaults filled in. A
// directive that takes a list has an entry for each name.
func (m *Method) Directives() (list []directive.Setting) {
	p := m.Policy
	if p == nil {
		return nil
	}
	add := func(name, value string) { list = append(list, directive.Setting{Name: name, Value: value}) }
	for _, s := range p.List(p.Retried()) {
		if s.Value != "" {
			list = append(list, s)
		}
	}
	if p.Partition != nil {
		add("partition", fmt.Sprint(p.Partition.Label, " max=", cmp.Or(p.MaxPartitions, setting.MaxPartitions)))
	}
	if p.OnResult != nil {
		add("on-result", p.OnResult.qualified())
	}
	if m.Stream != nil && m.Stream.Resume != nil {
		add("resume", m.Stream.Resume.Text)
	}
	if p.Fallback {
		add("fallback", "")
	}
	if p.LastError {
		add("errors", "last")
	}
	if m.ResultError != NoResultError {
		add("result-error", "")
	}
	for _, place := range p.Logged {
		add("log", place.Label)
	}
	for _, r := range p.Rules {
		if r.Kind == ErrorPointer {
			add(r.Class, "*"+r.Name.qualified())
		} else {
			add(r.Class, r.Name.qualified())
		}
	}
	if p.TransientAny {
		add("transient", "any")
	}
	return append(list, p.Reused...)
}

func (p Piece) qualified() string {
	if p.Kind == Imported {
		return p.From.Name + "." + p.Text
	}
	return p.Text
}
