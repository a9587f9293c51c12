package generator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/retrygen/retrygen/internal/directive"
)

// table has a row for each method. Below it is each longer setting, once, with the
// methods that have it.
func (e *explanation) table() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s -> %s\n", e.Position, e.Interface, e.Wrapper)
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "  METHOD\tSAFETY\tATTEMPTS\tTIMEOUT\tDEADLINE\tWORST WAIT\tWORST CALL\tWITH HINTS")
	var details []string
	methods := map[string][]string{}
	for _, m := range e.Methods {
		attempts := strconv.Itoa(m.Attempts)
		if m.Attempts == directive.Unlimited {
			attempts = "unlimited"
		}
		fmt.Fprintf(w, "  %s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", m.Name, m.Safety, attempts,
			cmp.Or(m.Timeout, "-"), cmp.Or(m.Deadline, "-"), m.Wait, m.Duration, m.WithHints)
		for _, detail := range m.lines() {
			if methods[detail] == nil {
				details = append(details, detail)
			}
			methods[detail] = append(methods[detail], m.Name)
		}
	}
	_ = w.Flush() // a Builder does not fail
	for _, detail := range details {
		fmt.Fprintf(&b, "  %s: %s\n", e.list(methods[detail]), detail)
	}
	return b.String()
}

// list names some of the methods, in their order. If they are many, and fewer are left out, it names those.
func (e *explanation) list(names []string) string {
	const many = 20
	if len(names) <= many || 2*len(names) <= len(e.Methods) {
		return strings.Join(names, ", ")
	}
	var others []string
	for _, m := range e.Methods {
		if len(names) > 0 && names[0] == m.Name {
			names = names[1:]
		} else {
			others = append(others, m.Name)
		}
	}
	if others == nil {
		return "all methods"
	}
	return "all but " + strings.Join(others, ", ")
}

// lines returns all that stands below the table for m.
func (m *methodExplained) lines() []string {
	list := func(name string, items []string) []string {
		if items == nil {
			return nil
		}
		return []string{name + " " + strings.Join(items, ", ")}
	}
	return slices.Concat(m.details, list("wrap-results in", m.WrapResults), list("log", m.Log), m.Errors,
		list("can be ended early by", m.EndsEarly), m.Notes)
}
