package templates

import (
	"fmt"

	"github.com/dave/jennifer/jen"
)

// nameResults names the variables for the results, and returns their declarations.
//
// Several results are cheapest as variables that attempts assign. They travel in a
// struct instead if attempts run at once, or if the runtime has to see them.
func (e *method) nameResults() []jen.Code {
	e.err = e.take("err")
	hedged := e.m.Policy.Hedge > 0
	switch {
	case e.m.Outputs != nil, len(e.Results) > 2 && (hedged || e.m.Held != nil || e.m.MayKeep || e.m.Judged):
		e.result, e.bundle = e.take("res", "result"), e.take("results")
		fields := scope{}
		list := e.declareResults(fields)
		for _, i := range e.m.Outputs {
			e.outputs = append(e.outputs, fields.take(e.params[i]))
			field := jen.Id(e.outputs[len(e.outputs)-1])
			if e.isVariadic(i) {
				field.Index()
			}
			list = append(list, field.Add(e.code(e.Params[i].Type...)))
		}
		return []jen.Code{jen.Type().Id(e.bundle).Struct(list...)}
	case len(e.Results) == 1 && hedged:
		e.result = "_"
	case len(e.Results) == 2:
		e.result = e.take("res", "result")
	case len(e.Results) > 2:
		return []jen.Code{jen.Var().Defs(e.declareResults(e.scope)...)}
	}
	return nil
}

func (e *method) declareResults(in scope) (list []jen.Code) {
	e.names = make([]string, len(e.Results))
	for i, r := range e.Results {
		if i != e.m.Error {
			e.names[i] = in.take(r.Name, fmt.Sprintf("r%d", i+1))
			list = append(list, jen.Id(e.names[i]).Add(e.code(r.Type...)))
		}
	}
	return list
}

// resultAt returns the variable or field for result i.
func (e *method) resultAt(i int) *jen.Statement {
	switch {
	case i == e.m.Error:
		return jen.Id(e.err)
	case e.bundle != "":
		return jen.Id(e.result).Dot(e.names[i])
	case e.names != nil:
		return jen.Id(e.names[i])
	}
	return jen.Id(e.result)
}

func (e *method) results() (list []jen.Code) {
	for i := range e.Results {
		list = append(list, e.resultAt(i))
	}
	return list
}

// output returns an attempt's own copy of the nth variable that it may set.
func (e *method) output(n int) *jen.Statement { return jen.Id(e.result).Dot(e.outputs[n]) }

// copyBack gives the caller what the attempt that counts has set.
func (e *method) copyBack() (steps []jen.Code) {
	for n, i := range e.m.Outputs {
		steps = append(steps, e.retryarg("CopyBack").Call(jen.Id(e.params[i]), e.output(n)))
	}
	return steps
}
