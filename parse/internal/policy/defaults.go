package policy

import (
	"path"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/internal/suggest"
	"github.com/retrygen/retrygen/parse/internal/diag"
)

// Defaults are the directives on an interface.
type Defaults struct {
	Entries []Entry // nearest first

	report    *diag.Reporter
	iface     string
	surprises []surprise
	reach     map[*directive.Directive]float64      // by max-elapsed, the longest that its methods retry
	used      map[directive.Word]bool               // the names that fit some method
	obstacles map[*directive.Directive]diag.Problem // to each so far; none once it has fitted a method
}

// NewDefaults checks the directives on the interface that has the given name and methods.
func NewDefaults(report *diag.Reporter, iface string, methods []string, directives []*directive.Directive) *Defaults {
	d := &Defaults{report: report, iface: iface, used: map[directive.Word]bool{},
		obstacles: map[*directive.Directive]diag.Problem{}}
	d.reach = map[*directive.Directive]float64{}
	var general []*directive.Directive
	for _, dir := range slices.Backward(directives) {
		if dir.Methods == nil {
			general = slices.Insert(general, 0, dir)
			continue
		}
		d.Entries = append(d.Entries, Entries(report, []*directive.Directive{dir}, false)...)
		for _, glob := range dir.Methods {
			if !slices.ContainsFunc(methods, func(name string) bool { return matches(glob, name) }) {
				report.Error(glob.Pos, diag.Newf("%q matches no method of %s", glob.Text, iface).
					Fixf("%s", suggest.Or(glob.Text, methods, "correct it or remove it")))
			}
		}
	}
	d.Entries = append(d.Entries, Entries(report, general, false)...)
	return d
}

func matches(glob directive.Word, name string) bool {
	ok, _ := path.Match(glob.Text, name) // the parser has checked the glob
	return ok
}

// For returns the directives of a method, given its own.
func (d *Defaults) For(method string, own []Entry) *Directives {
	entries := slices.Clip(own)
	for _, e := range d.Entries {
		e.Named = slices.ContainsFunc(e.Methods, func(glob directive.Word) bool { return glob.Text == method })
		if e.Name != "wrap" && (e.Methods == nil ||
			slices.ContainsFunc(e.Methods, func(glob directive.Word) bool { return matches(glob, method) })) {
			entries = append(entries, e)
		}
	}
	return &Directives{Method: method, Entries: entries, defaults: d, causes: map[setting.Misfit]diag.Problem{}}
}

// Names reports whether a default of that directive has the given name among its values.
func (d *Defaults) Names(directiveName, name string) bool {
	return slices.ContainsFunc(d.Entries, func(e Entry) bool {
		return e.Name == directiveName && slices.ContainsFunc(e.Names, func(w directive.Word) bool {
			return w.Text == name
		})
	})
}

func (d *Defaults) tried(dir *directive.Directive, obstacle diag.Problem) {
	if _, seen := d.obstacles[dir]; !seen || obstacle == diag.None {
		d.obstacles[dir] = obstacle
	}
}

// CheckUsed reports a default that picks out methods or names, and fits none.
func (d *Defaults) CheckUsed() {
	for _, e := range d.Entries {
		if obstacle := d.obstacles[e.Directive]; e.Methods != nil && obstacle != diag.None {
			d.report.Error(e.Pos, obstacle.Explains(e.Name+" fits none of its methods"))
			continue
		}
		if e.If.Text != "" && !d.used[e.If] {
			d.report.Error(e.If.Pos, diag.Newf("if=%s fits no method that it is the default for", e.If.Text).
				Fixf("name a func(T) bool, where T is the type of one parameter"))
		}
		for _, w := range e.Names {
			problem := diag.Problem{Fix: "correct it, or put it on one method to see why"}
			switch {
			case d.used[w], e.Name == "replayable" && w.Text == d.iface:
				continue
			case e.Name == "on-result":
				problem.Reason = w.Text + " fits no idempotent method that it is the default for"
			case e.Selectors() == nil:
				continue
			case e.Name == "idempotent":
				problem.Reason = "key=" + w.Text + " fits no method that it is the default for"
			case e.Name == "replayable":
				problem.Reason = "no retried method has a parameter or type " + w.Text + " that needs vouching for"
				problem.Fix = "correct it or remove it"
			default:
				problem.Reason = e.Name + " " + w.Text + " fits no method that it is the default for"
			}
			d.report.Error(w.Pos, problem)
		}
	}
}
