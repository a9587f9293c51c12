package templates

import (
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/model"
)

var summaries = [...]string{
	model.Unmarked:   "is never repeated.",
	model.Atomic:     "is repeated only after an error that certainly took no effect.",
	model.Idempotent: "is repeated after a transient error.",
	model.KeyAuto:    "is repeated after a transient error, with the same idempotency key.",
	model.KeyParam:   "is repeated after a transient error, if its key is set.",
}

// docOf returns the method's own doc, or else says what the wrapper does with it. The policy follows.
func docOf(m *model.Method) []string {
	summary := "goes straight through."
	switch {
	case m.Doc != nil && !strings.HasPrefix(m.Doc[0], "Deprecated:"):
		return paragraphs(m.Doc, policyDoc(m))
	case m.Stream != nil:
		summary = streamSummary(m.Stream)
	case m.Policy != nil:
		summary = summaries[m.Policy.Safety]
	case m.Wrapped != nil:
		summary = "goes straight through, and wraps what it returns."
	}
	if m.Policy != nil && m.Policy.If != nil {
		summary = strings.TrimSuffix(summary, ".") + ", if its arguments make it idempotent."
	}
	return paragraphs([]string{m.Name + " " + summary}, m.Doc, policyDoc(m))
}

// paragraphs puts a blank line before each of more that is not empty.
func paragraphs(lines []string, more ...[]string) []string {
	for _, paragraph := range more {
		if paragraph != nil {
			lines = slices.Concat(lines, []string{""}, paragraph)
		}
	}
	return lines
}

// docWidth is where a policy's comment goes on in a new line.
const docWidth = 110

// policyDoc states m's policy, but for the guards that it has by default. It is nil if there is none.
func policyDoc(m *model.Method) (lines []string) {
	p := m.Policy
	if p == nil {
		return nil
	}
	line, previous := "Retry policy: "+m.Mark(), ""
	for _, s := range m.Directives() {
		if s.Name == "breaker" && p.Breaker == nil || s.Name == "budget" && p.Budget == nil {
			continue
		}
		separator, text := ";", s.String()
		if s.Name == previous {
			separator, text = ",", s.Value
		}
		previous = s.Name
		line += separator
		if len(line)+len(text) < docWidth {
			line += " " + text
		} else {
			lines = append(lines, line)
			line = text
		}
	}
	return append(lines, line+".")
}
