package templates

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/retrygen/retrygen/internal/model"
)

// An edit is a change that an attempt makes to its own copy of a parameter.
type edit struct {
	model.Position
	apply func(value *jen.Statement) jen.Code
	own   string // the function that copies the structs on the way
}

// prepare returns the statements that move an attempt's parameters on, and put a
// stand-in before its sink.
func (m *streamMethod) prepare() []jen.Code {
	r := m.stream.Resume
	steps := m.watchCallbacks()
	if m.stream.OwnsCarrier { // its WithContext may change it in place
		param, declaration := m.shadow(m.m.Context.Param)
		steps = append(steps, declaration, param.Clone().Op("=").Add(m.retrywrap("Copy")).Call(param))
	}
	if r == nil {
		return steps
	}
	with := func(p model.Position, name string) edit {
		return edit{p, func(value *jen.Statement) jen.Code {
			if !p.Pointer {
				value = jen.Op("&").Add(value)
			}
			return m.retrywrap(name).Call(jen.Id(m.s), value)
		}, "Own"}
	}
	edits := []edit{with(r.Param, "Advance")}
	if r.From != nil {
		edits[0] = with(r.Param, "Move")
	}
	if r.Length != nil {
		edits = append(edits, with(*r.Length, "Shorten"))
	}
	if m.stream.Pushed() {
		edits = append(edits, edit{model.Position{Place: m.stream.Place}, m.guardSink, "Detach"})
	}

	for i, e := range edits {
		param, declaration := m.shadow(e.Var)
		// A length that is not set must stay so, and needs no struct made for it.
		optional := r.Length != nil && i == 1
		steps = append(steps, declaration, m.own(param, e, optional))
	}
	return steps
}

// own applies e once each pointer on the way leads to a copy.
func (m *streamMethod) own(value *jen.Statement, e edit, optional bool) jen.Code {
	var checks []jen.Code
	own := func() {
		if checks != nil {
			checks = append(checks, jen.Op("&&"))
		}
		checks = append(checks, m.retrywrap(e.own).Call(jen.Id(m.s), jen.Op("&").Add(value)))
	}
	for _, step := range e.Path {
		if step.Nilable {
			own()
		}
		value = value.Clone().Dot(step.Field)
	}
	if e.Pointer {
		if own(); optional {
			checks = slices.Insert(checks, len(checks)-1, jen.Code(value.Clone().Op("!=").Nil().Op("&&")))
		}
	}
	if checks == nil {
		return e.apply(value)
	}
	return jen.If(jen.Add(checks...)).Block(e.apply(value))
}

// note returns the statement that tells the runtime how far item takes the stream, or
// nil if counting it is enough.
func (m *streamMethod) note(item string) jen.Code {
	switch r := m.stream.Resume; {
	case r == nil:
	case r.Elements:
		count := func(list *jen.Statement) jen.Code { return jen.Id(m.s).Dot("Count").Call(jen.Len(list)) }
		return m.reach(jen.Id(item), r.Counted, false, count)
	case r.Pages:
		page := jen.Id(item)
		return jen.If(jen.Id(m.s).Dot("Count").Call(jen.Len(page)), jen.Len(page).Op(">").Lit(0)).
			Block(m.mark(page.Clone().Index(jen.Len(page).Op("-").Lit(1))))
	case r.From != nil:
		return m.mark(jen.Id(item))
	}
	return nil
}

// mark returns the statement that notes the position of item, if it has one.
func (m *streamMethod) mark(item *jen.Statement) jen.Code {
	r := m.stream.Resume
	return m.reach(item, r.From.Path, r.From.Pointer, func(value *jen.Statement) jen.Code {
		if r.From.Pointer {
			value = jen.Op("*").Add(value)
		}
		if r.Convert != nil {
			value = m.code(r.Convert...).Call(value)
		}
		if r.Mutable {
			return m.retrywrap("MarkCopy").Call(jen.Id(m.s), value)
		}
		return m.retrywrap("Mark").Call(jen.Id(m.s), value)
	})
}

func (m *streamMethod) noteFunc() jen.Code {
	item := m.take("item")
	note := m.note(item)
	if note == nil {
		return jen.Nil()
	}
	return jen.Func().Params(jen.Id(item).Add(m.code(m.stream.Item...))).Block(note)
}

// guardSink replaces the sink or writer in value by one that the runtime sees into.
func (m *streamMethod) guardSink(value *jen.Statement) jen.Code {
	if m.stream.Kind == model.Writer {
		return value.Clone().Op("=").Id(m.s).Dot("Writer").Call(value)
	}
	sink, sig := jen.Id(m.take("sink")), m.stream.Sink
	s := m.declareCallback(sig)
	args := s.arguments()
	for i, p := range sig.Params {
		if slices.Equal(p.Type, model.Type{from(contextPackage, "Context")}) && !s.isVariadic(i) {
			args[i] = jen.Id(m.s).Dot("SinkContext").Call(args[i])
		}
	}
	call, note := sink.Clone().Call(args...), m.note(s.params[max(m.stream.ItemAt, 0)])
	deliver := func(name string, result jen.Code, body ...jen.Code) *jen.Statement {
		return jen.Id(m.s).Dot(name).Call(jen.Func().Params().Add(result).Block(append([]jen.Code{note}, body...)...))
	}

	var body jen.Code
	switch {
	case len(sig.Results) == 0:
		body = jen.Id("_").Op("=").Add(deliver("Deliver", jen.Error(), call, jen.Return(jen.Nil())))
	case m.stream.Stops:
		body = jen.Return(deliver("DeliverWhile", m.code(sig.Results[0].Type...), jen.Return(call)))
	default:
		body = jen.Return(deliver("Deliver", jen.Error(), jen.Return(call)))
	}
	return jen.If(sink.Clone().Op(":=").Add(value), sink.Clone().Op("!=").Nil()).Block(
		value.Clone().Op("=").Func().Add(s.header()).Block(body))
}
