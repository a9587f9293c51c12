package generator

import (
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
)

// An explanation is the effective policy of one interface. Its JSON is documented.
type explanation struct {
	Package   string            `json:"package"`
	Interface string            `json:"interface"`
	Wrapper   string            `json:"wrapper"`
	Position  string            `json:"position"`
	Methods   []methodExplained `json:"methods"`
}

// Settings are written as their directives would be, and are empty if there is none.
type methodExplained struct {
	Name        string   `json:"name"`
	Safety      string   `json:"safety"`
	Backoff     string   `json:"backoff,omitempty"`
	MaxElapsed  string   `json:"max_elapsed,omitempty"`
	WaitOut     string   `json:"wait_out,omitempty"`
	Timeout     string   `json:"timeout,omitempty"`
	Deadline    string   `json:"deadline,omitempty"`
	Hedge       string   `json:"hedge,omitempty"`
	Breaker     string   `json:"breaker,omitempty"`
	Budget      string   `json:"budget,omitempty"`
	Bulkhead    string   `json:"bulkhead,omitempty"`
	RateLimit   string   `json:"rate_limit,omitempty"`
	Partition   string   `json:"partition,omitempty"`
	Errors      []string `json:"errors,omitempty"`
	OnResult    string   `json:"on_result,omitempty"`
	Resume      string   `json:"resume,omitempty"`
	Fallback    bool     `json:"fallback,omitempty"`
	ErrorsLast  bool     `json:"errors_last,omitempty"`
	ResultError bool     `json:"result_error,omitempty"`
	WrapResults []string `json:"wrap_results,omitempty"`
	Log         []string `json:"log,omitempty"`
	worstCase
	EndsEarly []string `json:"ends_early,omitempty"`
	Notes     []string `json:"notes,omitempty"`

	details []string // the settings that have no column in the table
}

func explain(w io.Writer, dir string, packages []*model.Package, asJSON bool) error {
	all := []explanation{}
	for _, pkg := range packages {
		for _, file := range pkg.Files {
			for _, iface := range file.Interfaces {
				pos := iface.Pos
				pos.Filename = relative(dir, pos.Filename)
				e := explanation{pkg.Path, iface.Name, iface.Wrapper, pos.String(), []methodExplained{}}
				if iface.Kind == model.Function {
					e.Wrapper = iface.Constructor
				}
				for _, m := range iface.Methods {
					e.Methods = append(e.Methods, explainMethod(m))
				}
				all = append(all, e)
			}
		}
	}
	if asJSON {
		out := json.NewEncoder(w)
		out.SetIndent("", "  ")
		return out.Encode(all)
	}
	var tables []string
	for _, e := range all {
		tables = append(tables, e.table())
	}
	_, err := io.WriteString(w, strings.Join(tables, "\n"))
	return err
}

func explainMethod(m *model.Method) methodExplained {
	e := methodExplained{Name: m.Name, Safety: m.Mark(), Notes: m.Notes, worstCase: worstOf(m.Policy)}
	e.addDirectives(m)
	for _, r := range m.Wrapped {
		e.WrapResults = append(e.WrapResults, r.Of.Wrapper)
		if r.Of.Fallback != "" {
			e.Notes = append(e.Notes, "a wrapped "+r.Of.Name+" has no fallback")
		}
	}
	if m.Policy == nil {
		return e
	}
	e.EndsEarly = earlyEnds(m)
	e.Notes = slices.Concat(e.Notes, valueNotes(m))
	if m.Stream == nil {
		return e
	}
	e.Notes = append(e.Notes, streamNotes(m.Stream, m.Policy)...)
	if m.Stream.Pushed() { // the call lasts as long as the stream
		e.Duration = "unbounded"
		if m.Policy.Deadline > 0 && !m.Policy.Uninterruptible {
			e.Duration = e.Deadline
		}
		e.WithHints = e.Duration
	}
	return e
}

const defaultGuard = "a default guard each, which opens in an outage " +
	"and sheds load while the dependency queues or throttles"

func (e *methodExplained) addDirectives(m *model.Method) {
	texts := map[string]*string{
		"backoff": &e.Backoff, "max-elapsed": &e.MaxElapsed, "wait-out": &e.WaitOut, "hedge": &e.Hedge,
		"breaker": &e.Breaker, "budget": &e.Budget, "bulkhead": &e.Bulkhead, "rate-limit": &e.RateLimit,
		"partition": &e.Partition, "on-result": &e.OnResult, "resume": &e.Resume,
	}
	flags := map[string]*bool{"fallback": &e.Fallback, "errors": &e.ErrorsLast, "result-error": &e.ResultError}
	for _, s := range m.Directives() {
		switch {
		case s.Name == "budget" && !m.Policy.Retried(): // it only feeds the budget
		case s.Name == "timeout":
			e.Timeout = s.Value
		case s.Name == "deadline":
			e.Deadline = s.Value
		case s.Name == "log":
			e.Log = append(e.Log, s.Value)
		case slices.Contains(directive.Classes, s.Name):
			e.Errors = append(e.Errors, s.String())
		case s.Name == "breaker" && s.Value == directive.DefaultGuard:
			e.Breaker = s.Value
			e.details = append(e.details, defaultGuard)
		case texts[s.Name] != nil:
			*texts[s.Name] = s.Value
			e.details = append(e.details, s.String())
		case flags[s.Name] != nil:
			*flags[s.Name] = true
			e.details = append(e.details, s.String())
		}
	}
}
