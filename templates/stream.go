package templates

import (
	"cmp"
	"fmt"
	"slices"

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

// tell calls a function of package retrywrap on the attempt's stream.
func (m *streamMethod) tell(function string, args ...string) string {
	return m.retrywrap(function, m.s, commas(args...))
}

// streamBody returns the body of a method that has a stream.
func (e *method) streamBody() []string {
	m := &streamMethod{method: e, stream: e.m.Stream}
	body, ctx := e.nameContext()
	for i, how := range m.stream.Kept {
		if how != "" {
			body = append(body, fmt.Sprintf("defer %s(&%s, %s)()",
				e.retrywrap("Keep"), e.params[i], e.text(copier(how))))
		}
	}
	if m.stream.Pushed() {
		e.err = e.take("err")
		for _, v := range e.declareResults(e.scope) {
			body = append(body, "var "+v)
		}
	} else {
		body = append(body, e.nameResults())
	}
	if e.m.Error < 0 {
		e.result = e.take("res", "result")
	}
	prelude, args := e.args()
	body = append(body, prelude...)
	m.s = e.take("s", "stream")

	open, resume := "Open", "NoResume"
	switch {
	case m.stream.Pushed():
		open = "Feed"
	case e.m.Error < 0 && m.stream.Kind == model.Iterator:
		open = "OpenSeq"
	}
	if r := m.stream.Resume; r != nil && r.From != nil {
		resume = "ByField"
	} else if r != nil {
		resume = "ByCount"
	}
	run := e.retrywrap(open, append([]string{ctx, e.guard(), e.retrywrap(resume), m.attempt()}, args...)...)
	results := e.wrapResults(e.results()...)
	if open == "OpenSeq" || slices.Equal(results, e.outcome()) {
		return append(body, returns(run))
	}
	body = append(body, commas(e.outcome()...)+" := "+run)
	if p := m.stream.Proxy; e.m.Error < 0 {
		refused := fmt.Sprintf("%s = %s{%s(%s)}", e.result, e.proxies[p].instance(), e.ofProxy(p, "Refused"), e.err)
		body = append(body, block("if "+e.err+" != nil", refused))
	}
	return append(body, returns(results...))
}

// attempt returns the closure that opens the stream once.
func (m *streamMethod) attempt() string {
	head := fmt.Sprintf("func(%s %s, %s *%s) ", cmp.Or(m.ctx, "_"), m.text(contextType), m.s, m.retrywrap("Stream"))
	steps := lines(m.prepare()...)
	var ifFallingBack, standby string
	if m.m.Policy.Fallback {
		cause := m.take("cause")
		ifFallingBack = fmt.Sprintf("if %s := %s.Cause(); %[1]s != nil", cause, m.s)
		standby = m.callOn(m.fallback, m.withContext(m.arguments(cause), m.ctx))
	}
	if m.stream.Pushed() && len(m.Results) == 1 {
		if standby != "" {
			steps = lines(steps, block(ifFallingBack, returns(standby)))
		}
		return block(head+"error", steps, returns(m.callNext()))
	}

	open := m.assign(m.callNext())
	if standby != "" {
		open = block(ifFallingBack, m.assign(standby)) + block(" else", open)
	}
	if m.stream.Pushed() {
		if p := m.stream.Total; p != nil {
			open = lines(open, m.tell("Total", "&"+m.resultAt(p.Var)))
		}
		return block(call(head, m.err+" error"), steps, open, m.judge(), returns(m.err))
	}

	p := m.stream.Place
	results, values := m.result+" "+cmp.Or(m.bundle, m.text(m.Results[p.Var].Type...)), m.result
	if m.m.Error >= 0 {
		results, values = commas(results, m.err+" error"), commas(values, m.err)
	} else if m.stream.Kind != model.Iterator {
		results, values = results+", _ error", values+", nil"
	}
	hold := m.reach(m.resultAt(p.Var), p.Path, false, m.hold)
	return block(call(head, results), steps, open, hold, m.judge(), returns(values))
}

// hold hands the stream in value to the runtime.
func (m *streamMethod) hold(value string) string {
	switch m.stream.Kind {
	case model.Reader:
		info := "nil"
		if p := m.stream.Info; p != nil {
			info = along(m.resultAt(p.Var), p.Path)
		}
		return m.tell("HoldReader", "&"+value, info)
	case model.Receiver:
		all := m.take("all")
		return block(fmt.Sprintf("if %s := %s; %[1]s != nil", all, m.tell("HoldRecv", value, m.noteFunc())),
			fmt.Sprintf("%s = %s{%s}", value, m.proxies[m.stream.Proxy].instance(), all))
	default:
		return m.tell("HoldSeq", "&"+value, m.noteFunc())
	}
}

// copier returns the function that copies a kept parameter in the given way.
func copier(how string) model.Piece {
	if how == model.CopySlice || how == model.CopyMap {
		return from(model.Import{Path: how, Name: how}, "Clone")
	}
	return from(retrywrapPackage, model.CopyPointer)
}
