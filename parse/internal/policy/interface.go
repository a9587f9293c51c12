package policy

import (
	"go/token"
	"go/types"
	"path"
	"slices"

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
