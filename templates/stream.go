package templates

import (
	"cmp"

	"github.com/dave/jennifer/jen"

	"github.com/retrygen/retrygen/internal/model"
)

// A streamMethod emits a method that has a stream.
type streamMethod struct {
	*method
	stream *model.Stream
	s      string // the attempt's *retrywrap.Stream
}

func streamSummary(s *model.Stream) string {
	if s.Resume == nil {
		return "is repeated after a transient error, until its stream has given an item."
	}
	return "goes on after a transient error, with " + s.Resume.Param.Label + " moved past what was delivered."
}

// streamBody returns the body of a method that has a stream.
func (e *method) streamBody() []jen.Code {
	m := &streamMethod{method: e, stream: e.m.Stream}
	body, ctx := e.nameContext()
	for i, how := range m.stream.Kept {
		if how != "" {
			body = append(body, jen.Defer().Add(e.retrywrap("Keep")).Call(jen.Op("&").Id(e.params[i]), e.code(copier(how))).Call())
		}
	}
	if m.stream.Pushed() {
		body = append(body, m.declarePushedResults()...)
	} else {
		body = append(body, e.nameResults()...)
	}
	if e.m.Error < 0 {
		e.result = e.take("res", "result")
	}
	prelude, args := e.args()
	body = append(body, prelude...)
	m.s = e.take("s", "stream")

	run, resume := "Open", "NoResume"
	switch {
	case m.stream.Pushed():
		run = "Feed"
	case e.m.Error < 0 && m.stream.Kind == model.Iterator:
		run = "OpenSeq"
	}
	if r := m.stream.Resume; r != nil && r.From != nil {
		resume = "ByField"
	} else if r != nil {
		resume = "ByCount"
	}
	call := e.retrywrap(run).Call(append([]jen.Code{ctx, e.guard(), e.retrywrap(resume), m.attempt()}, args...)...)

	open := jen.List(jen.Id(e.result), jen.Id(e.err)).Op(":=").Add(call)
	switch {
	case run == "Feed" && len(e.Results) > 1:
		body = append(body, jen.Id(e.err).Op(":=").Add(call))
	case run != "Open", len(e.Results) == 2 && e.m.Error == 1 && e.m.Wrapped == nil:
		return append(body, jen.Return(call))
	case e.m.Error < 0:
		p := m.stream.Proxy
		refused := e.retrywrap("Refused").Types(e.code(p.Type...), e.code(p.Item...)).Call(jen.Id(e.err))
		body = append(body, open, jen.If(jen.Id(e.err).Op("!=").Nil()).Block(jen.Id(e.result).Op("=").Add(e.proxyType(p)).Values(refused)))
	default:
		body = append(body, open)
	}
	return append(body, jen.Return(e.wrapResults(e.results()...)...))
}

// declarePushedResults returns the variables that the attempts of a method with a sink assign.
func (m *streamMethod) declarePushedResults() (decls []jen.Code) {
	m.err = m.take("err")
	for _, v := range m.declareResults(m.scope) {
		decls = append(decls, jen.Var().Add(v))
	}
	return decls
}

// attempt returns the closure that opens the stream once.
func (m *streamMethod) attempt() jen.Code {
	closure := jen.Func().Params(
		jen.Id(cmp.Or(m.ctx, "_")).Add(m.code(from(contextPackage, "Context"))),
		jen.Id(m.s).Op("*").Add(m.retrywrap("Stream")),
	)
	steps := m.prepare()
	if m.stream.Pushed() && len(m.Results) == 1 {
		if m.m.Policy.Fallback {
			steps = append(steps, m.ifFallingBack(func(call jen.Code) jen.Code { return jen.Return(call) }))
		}
		return closure.Error().Block(append(steps, jen.Return(m.callNext()))...)
	}

	assign := func(call jen.Code) jen.Code { return jen.List(m.results()...).Op("=").Add(call) }
	if m.m.Policy.Fallback {
		steps = append(steps, m.ifFallingBack(assign).Else().Block(assign(m.callNext())))
	} else {
		steps = append(steps, assign(m.callNext()))
	}
	if m.stream.Pushed() {
		if p := m.stream.Total; p != nil {
			steps = append(steps, m.retrywrap("Total").Call(jen.Id(m.s), jen.Op("&").Add(m.resultAt(p.Var))))
		}
		return closure.Params(jen.Id(m.err).Error()).Block(append(steps, m.judge(), jen.Return(jen.Id(m.err)))...)
	}

	result := jen.Id(m.bundle)
	if m.bundle == "" {
		result = m.code(m.Results[m.stream.Place.Var].Type...)
	}
	results, values := []jen.Code{jen.Id(m.result).Add(result)}, []jen.Code{jen.Id(m.result)}
	if m.m.Error >= 0 {
		results, values = append(results, jen.Id(m.err).Error()), append(values, jen.Id(m.err))
	} else if m.stream.Kind != model.Iterator {
		results, values = append(results, jen.Id("_").Error()), append(values, jen.Nil())
	}
	steps = append(steps, m.reach(m.resultAt(m.stream.Place.Var), m.stream.Place.Path, false, m.hold))
	return closure.Params(results...).Block(append(steps, m.judge(), jen.Return(values...))...)
}

// judge returns the statement that makes a failure of a result's status, or nil.
func (m *streamMethod) judge() jen.Code {
	if !m.m.Judged || m.m.Error < 0 {
		return nil
	}
	return jen.List(jen.Id("_"), jen.Id(m.err)).Op("=").Add(m.retrywrap("Judge")).Call(m.resultAt(m.m.StatusAt), jen.Id(m.err))
}

func (m *streamMethod) ifFallingBack(use func(call jen.Code) jen.Code) *jen.Statement {
	cause := jen.Id(m.take("cause"))
	return jen.If(cause.Clone().Op(":=").Id(m.s).Dot("Cause").Call(), cause.Clone().Op("!=").Nil()).Block(
		use(m.callOn(m.fallback, m.withContext(m.arguments(cause), jen.Id(m.ctx)))))
}

// hold hands the stream in value to the runtime.
func (m *streamMethod) hold(value *jen.Statement) jen.Code {
	s := jen.Id(m.s)
	switch m.stream.Kind {
	case model.Reader:
		info := jen.Nil()
		if p := m.stream.Info; p != nil {
			info = along(m.resultAt(p.Var), p.Path)
		}
		return m.retrywrap("HoldReader").Call(s, jen.Op("&").Add(value), info)
	case model.Receiver:
		all := jen.Id(m.take("all"))
		return jen.If(all.Clone().Op(":=").Add(m.retrywrap("HoldRecv")).Call(s, value, m.noteFunc()), all.Clone().Op("!=").Nil()).Block(
			value.Clone().Op("=").Add(m.proxyType(m.stream.Proxy)).Values(all))
	default:
		return m.retrywrap("HoldSeq").Call(s, jen.Op("&").Add(value), m.noteFunc())
	}
}

// along selects the fields of path, with no checks.
func along(value *jen.Statement, path []model.Step) *jen.Statement {
	for _, step := range path {
		value = value.Clone().Dot(step.Field)
	}
	return value
}

// copier returns the function that copies a kept parameter in the given way.
func copier(how string) model.Piece {
	if how == model.CopySlice || how == model.CopyMap {
		return from(model.Import{Path: how, Name: how}, "Clone")
	}
	return from(retrywrapPackage, model.CopyPointer)
}
