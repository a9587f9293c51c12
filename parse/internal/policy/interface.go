package policy

import (
	"fmt"
	"go/token"
	"go/types"
	"path"
	"slices"
	"time"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/internal/suggest"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/loader"
	"github.com/retrygen/retrygen/parse/internal/typesource"
)

// An Interface is an annotated type that is being modelled.
type Interface struct {
	*diag.Reporter
	*typesource.Writer
	Loaded   *loader.Package
	Pos      token.Pos // of its name
	Model    *model.Interface
	Defaults []Entry                 // nearest first
	Used     map[directive.Word]bool // the names in directives that fit some method

	surprises []*surprise
	reach     map[*directive.Directive]float64  // by max-elapsed, the longest that its methods retry
	obstacles map[*directive.Directive]*Problem // to each so far; nil once it has fitted a method
}

// SetDefaults checks the directives on the interface, which has the given methods. It must come before NewMethod.
func (it *Interface) SetDefaults(methods []*types.Func, directives []*directive.Directive) {
	it.Used = map[directive.Word]bool{}
	it.reach = map[*directive.Directive]float64{}
	it.obstacles = map[*directive.Directive]*Problem{}
	var names []string
	for _, fn := range methods {
		names = append(names, fn.Name())
	}
	slices.Sort(names)
	var general []*directive.Directive
	for _, d := range directives {
		if d.Methods == nil {
			general = append(general, d)
			continue
		}
		it.Defaults = append(it.Entries(false, d), it.Defaults...)
		for _, glob := range d.Methods {
			if !slices.ContainsFunc(names, func(name string) bool { return matches(glob, name) }) {
				it.Errorf(glob.Pos, "%q matches no method of %s; %s",
					glob.Text, it.Model.Name, suggest.Or(glob.Text, names, "correct it or remove it"))
			}
		}
	}
	it.Defaults = append(it.Defaults, it.Entries(false, general...)...)
}

func matches(glob directive.Word, name string) bool {
	ok, _ := path.Match(glob.Text, name) // the parser has checked the glob
	return ok
}

func (it *Interface) tried(e Entry, obstacle *Problem) {
	if _, seen := it.obstacles[e.Directive]; !seen || obstacle == nil {
		it.obstacles[e.Directive] = obstacle
	}
}

// CheckUsed reports a default that picks out methods or names, and fits none.
func (it *Interface) CheckUsed() {
	const rest = " method that it is the default for; correct it, or put it on one method to see why"
	for _, e := range it.Defaults {
		if obstacle := it.obstacles[e.Directive]; e.Methods != nil && obstacle != nil {
			it.Errorf(e.Pos, "%s fits none of its methods: %v", e.Name, obstacle)
			continue
		}
		if e.If.Given() && !it.Used[e.If] {
			it.Errorf(e.If.Pos, "if=%s fits no method that it is the default for; "+
				"name a func(T) bool, where T is the type of one parameter", e.If.Text)
		}
		for _, w := range e.Names {
			switch {
			case it.Used[w], e.Name == "replayable" && w.Text == it.Model.Name:
			case e.Name == "on-result":
				it.Errorf(w.Pos, "%s fits no idempotent"+rest, w.Text)
			case e.Selectors == nil:
			case e.Name == "idempotent":
				it.Errorf(w.Pos, "key=%s fits no"+rest, w.Text)
			case e.Name == "replayable":
				it.Errorf(w.Pos, "no retried method has a parameter or type %s that needs vouching for; "+
					"correct it or remove it", w.Text)
			default:
				it.Errorf(w.Pos, "%s %s fits no"+rest, e.Name, w.Text)
			}
		}
	}
}

// A surprise is a default that passes over some methods, for one kind of reason that
// its author would not expect.
type surprise struct {
	*directive.Directive
	method   string  // the first
	obstacle Problem // that method's
	instead  string  // the directive that says it is meant
	others   int     // how many more methods
}

// passOver records that the default e does not apply to the method.
func (m *Method) passOver(e Entry, obstacle *Problem, instead string) {
	if e.Own || !e.Named && !obstacle.surprising {
		return
	}
	for _, s := range m.surprises {
		if s.Directive == e.Directive && s.instead == instead &&
			(s.obstacle.fix == obstacle.fix || len(m.surprises) > maxSurprises) {
			s.others++
			return
		}
	}
	m.surprises = append(m.surprises, &surprise{e.Directive, m.Name, *obstacle, instead, 0})
}

// maxSurprises is how many warnings an interface gets before they are merged by directive.
const maxSurprises = 20

// slowAttempt stands in for a timeout where the author has thought of neither that nor max-attempts.
const slowAttempt = 10 * time.Second

// RecordReach notes how long m can go on retrying, if it has a max-elapsed. Hints count only
// where max-hint is written, since an outage gives none.
func (m *Method) RecordReach() {
	e := m.Nearest("max-elapsed")
	if m.Policy == nil || m.Policy.MaxElapsed == 0 || e.Inherited {
		return
	}
	p := *m.Policy
	if p.Timeout == 0 && p.MaxAttempts == 0 {
		p.Timeout = slowAttempt
	}
	reach := model.Unbounded
	if p.Attempts() != directive.Unlimited && p.WaitOut == 0 && (m.Stream == nil || m.Stream.Resume == nil) {
		reach = float64(p.Attempts())*p.LongestAttempt() + p.LongestWaits(p.Backoff.MaxHint)
	}
	m.reach[e.Directive] = max(m.reach[e.Directive], reach)
}

// Warn reports a max-elapsed that no method reaches, and the time limits and marks that were dropped unexpectedly.
func (it *Interface) Warn() {
	for d, reach := range it.reach {
		if reach < float64(d.Duration) {
			it.Warnf(d.Pos, "%q adds no attempts, and max-attempts ends the call first; "+
				"to ride out an outage, write //retry:wait-out in its place, or else raise max-attempts", d.Text)
		}
	}
	for _, s := range it.surprises {
		methods := s.method
		if s.others > 0 {
			methods += fmt.Sprintf(" and %d more (see -explain)", s.others)
		}
		fix := fmt.Sprintf("if that is meant, add //retry:%s methods=%s", s.instead, s.method)
		if s.instead == "skip" { // the others' own fixes are for a directive on the method
			fix = s.obstacle.fix + ", or " + fix
		}
		it.Warnf(s.Pos, "%q does not apply to %s: %v", s.Text, methods, s.obstacle.Fixf("%s", fix))
	}
}
