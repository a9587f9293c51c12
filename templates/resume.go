package templates

import (
	"fmt"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
)

// prepare returns the statements that move an attempt's parameters on, and put a
// stand-in before its sink.
func (m *streamMethod) prepare() []string {
	r := m.stream.Resume
	steps := m.watchCallbacks()
	if i := m.m.Context.Param; m.stream.OwnsCarrier { // its WithContext may change it in place
		steps = append(steps, m.shadow(i), m.params[i]+" = "+m.retrywrap("Copy", m.params[i]))
	}
	if r == nil {
		return steps
	}
	if r.From != nil {
		steps = append(steps, m.move(r.Param, "Move", false))
	} else {
		steps = append(steps, m.move(r.Param, "Advance", false))
	}
	if r.Length != nil {
		steps = append(steps, m.move(*r.Length, "Shorten", true))
	}
	if p := m.stream.Place; m.stream.Pushed() {
		sink, copies := m.own(p, "Detach")
		steps = append(steps, m.shadow(p.Var), when(copies, m.guardSink(sink)))
	}
	return steps
}

// move has the named function change the attempt's copy of a position. An optional one that is nil stays so.
func (m *streamMethod) move(p model.Position, function string, optional bool) string {
	value, copies := m.own(p.Place, "Own")
	if p.Pointer && optional {
		copies = append(copies, value+" != nil")
	}
	if p.Pointer {
		copies = append(copies, m.tell("Own", "&"+value))
	} else {
		value = "&" + value
	}
	return lines(m.shadow(p.Var), when(copies, m.tell(function, value)))
}

// own returns the value at p, and the calls of function that lead each pointer on the way to a copy.
func (m *streamMethod) own(p model.Place, function string) (value string, copies []string) {
	value = m.params[p.Var]
	for _, step := range p.Path {
		if step.Nilable {
			copies = append(copies, m.tell(function, "&"+value))
		}
		value += "." + step.Field
	}
	return value, copies
}

// note returns the statement that tells the runtime how far item takes the stream, or
// "" if counting it is enough.
func (m *streamMethod) note(item string) string {
	count := func(list string) string { return call(m.s+".Count", call(m.refer("len"), list)) }
	switch r := m.stream.Resume; {
	case r == nil:
	case r.Elements:
		return m.reach(item, r.Counted, false, count)
	case r.Pages:
		return block(fmt.Sprintf("if %s; len(%s) > 0", count(item), item), m.mark(item+"[len("+item+")-1]"))
	case r.From != nil:
		return m.mark(item)
	}
	return ""
}

// mark returns the statement that notes the position of item, if it has one.
func (m *streamMethod) mark(item string) string {
	r := m.stream.Resume
	return m.reach(item, r.From.Path, r.From.Pointer, func(value string) string {
		if r.From.Pointer {
			value = "*" + value
		}
		if r.Convert != nil {
			value = call(m.text(r.Convert...), value)
		}
		if r.Mutable {
			return m.tell("MarkCopy", value)
		}
		return m.tell("Mark", value)
	})
}

func (m *streamMethod) noteFunc() string {
	item := m.take("item")
	note := m.note(item)
	if note == "" {
		return "nil"
	}
	return block("func("+item+" "+m.text(m.stream.Item...)+")", note)
}

// guardSink replaces the sink or writer in value by one that the runtime sees into.
func (m *streamMethod) guardSink(value string) string {
	if m.stream.Kind == model.Writer {
		return value + " = " + call(m.s+".Writer", value)
	}
	sink, sig := m.take("sink"), m.stream.Sink
	s := m.declareCallback(sig)
	args := s.arguments()
	for i, p := range sig.Params {
		if slices.Equal(p.Type, model.Type{contextType}) && s.dots(i) == "" {
			args[i] = call(m.s+".SinkContext", args[i])
		}
	}
	handOver, note := call(sink, args...), m.note(s.params[max(m.stream.ItemAt, 0)])

	var body string
	switch {
	case len(sig.Results) == 0:
		body = "_ = " + call(m.s+".Deliver", block("func() error", note, handOver, "return nil"))
	case m.stream.Stops:
		body = returns(call(m.s+".DeliverWhile",
			block("func() "+m.text(sig.Results[0].Type...), note, returns(handOver))))
	default:
		body = returns(call(m.s+".Deliver", block("func() error", note, returns(handOver))))
	}
	return block(fmt.Sprintf("if %s := %s; %[1]s != nil", sink, value), block(value+" = func"+s.funcType(), body))
}
