package templates

import (
	"fmt"

	"github.com/retrygen/retrygen/internal/model"
)

// nameResults names the variables for the results, and returns their declaration.
//
// Several results are cheapest as variables that attempts assign. They travel in a
// struct instead if attempts run at once, or if the runtime has to see them.
func (e *method) nameResults() string {
	e.err = e.take("err")
	hedged := e.m.Policy.Hedge > 0
	switch {
	case e.m.Outputs != nil, len(e.Results) > 2 && (hedged || e.m.Held != nil || e.m.MayKeep || e.m.Judged):
		e.result, e.bundle = e.take("res", "result"), e.take("results")
		fields := scope{}
		list := e.declareResults(fields)
		for _, i := range e.m.Outputs {
			field, t := fields.take(e.params[i]), e.text(e.Params[i].Type...)
			if e.dots(i) != "" {
				t = "[]" + t
			}
			e.outputs, list = append(e.outputs, e.result+"."+field), append(list, field+" "+t)
		}
		return block("type "+e.bundle+" struct", list...)
	case len(e.Results) == 1 && hedged:
		e.result = "_"
	case len(e.Results) == 2:
		e.result = e.take("res", "result")
	case len(e.Results) > 2:
		return "var (\n" + lines(e.declareResults(e.scope)...) + "\n)"
	}
	return ""
}

// resultName takes a name for result i: its own, if it can.
func resultName(in scope, r model.Var, i int) string { return in.take(r.Name, fmt.Sprint("r", i+1)) }

func resultNames(in scope, results []model.Var) (names []string) {
	for i, r := range results {
		names = append(names, resultName(in, r, i))
	}
	return names
}

// declareResults names all the results but the error, and returns each with its type.
func (e *method) declareResults(in scope) (list []string) {
	e.names = make([]string, len(e.Results))
	for i, r := range e.Results {
		if i != e.m.Error {
			e.names[i] = resultName(in, r, i)
			list = append(list, e.names[i]+" "+e.text(r.Type...))
		}
	}
	return list
}

// resultAt returns the variable or field for result i.
func (e *method) resultAt(i int) string {
	switch {
	case i == e.m.Error:
		return e.err
	case e.bundle != "":
		return e.result + "." + e.names[i]
	case e.names != nil:
		return e.names[i]
	}
	return e.result
}

func (e *method) results() (list []string) {
	for i := range e.Results {
		list = append(list, e.resultAt(i))
	}
	return list
}

// assign sets all the results.
func (e *method) assign(values string) string { return commas(e.results()...) + " = " + values }

// copyBack gives the caller what the attempt that counts has set.
func (e *method) copyBack() (steps string) {
	for n, i := range e.m.Outputs {
		steps = lines(steps, e.retryarg("CopyBack", e.params[i], e.outputs[n]))
	}
	return steps
}
