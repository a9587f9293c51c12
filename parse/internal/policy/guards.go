package policy

import (
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
)

func (d *Directives) chooseGuards(p *model.Policy, sig Signature) {
	if e := d.Nearest("breaker"); e.Directive != nil {
		p.Breaker = &e.Breaker
	}
	if dir := d.Take("bulkhead", diag.None); dir != nil {
		p.Bulkhead = &dir.Bulkhead
	}
	if dir := d.Take("rate-limit", diag.None); dir != nil {
		p.RateLimit = &dir.RateLimit
	}
	d.checkOff("partition", sig)
	d.checkOff("log", sig)
	if e := d.Nearest("partition"); e.Directive != nil && !e.Off {
		place, obstacle := sig.Partition(e.Names[0].Text)
		if d.Take("partition", obstacle) != nil {
			p.Partition, p.MaxPartitions = place, e.Count
			d.Use(e.Names[0])
		}
	}
}

// checkOff warns of an off that undoes nothing, where a parameter has that name.
func (d *Directives) checkOff(name string, sig Signature) {
	i := slices.IndexFunc(d.Entries, func(e Entry) bool { return e.Name == name && e.Off && e.Binding() })
	if i < 0 || slices.ContainsFunc(d.Entries, func(e Entry) bool { return e.Name == name && !e.Own }) {
		return
	}
	if sig.HasParam("off") {
		d.Warn(d.Entries[i], diag.Newf("%s off switches %[1]s off, and does not name the parameter", name).
			Fixf("rename the parameter"))
	}
}

// chooseLogged takes the values that the method has, nearest directive first.
func (d *Directives) chooseLogged(p *model.Policy, sig Signature) {
	for _, e := range d.All("log") {
		var obstacle diag.Problem
		fitted := false
		for _, w := range e.Names {
			place, problem := sig.Value(w.Text)
			if problem != diag.None {
				obstacle = problem
				if e.Own {
					d.Fits(e, problem)
				}
				continue
			}
			d.Use(w)
			fitted = true
			if !slices.ContainsFunc(p.Logged, func(other model.Place) bool { return other.Label == place.Label }) {
				p.Logged = append(p.Logged, *place)
			}
		}
		if fitted {
			obstacle = diag.None
		}
		d.defaults.tried(e.Directive, obstacle)
	}
}
