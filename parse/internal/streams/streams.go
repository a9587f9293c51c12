// Package streams finds the stream of an idempotent method, and checks the resume
// directive against it. It fills in a method's [model.Stream].
package streams

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/selector"
	"github.com/retrygen/retrygen/parse/internal/shape"
	"github.com/retrygen/retrygen/parse/internal/values"
)

// A Finder looks at the methods of one interface.
type Finder struct {
	selectors selector.Resolver
	values    *values.Finder
	iface     *model.Interface
	proxies   map[string]*model.Proxy // by type
}

// NewFinder returns a Finder for iface.
func NewFinder(selectors selector.Resolver, v *values.Finder, iface *model.Interface) *Finder {
	return &Finder{selectors, v, iface, map[string]*model.Proxy{}}
}

func (f *Finder) text(t types.Type) string { return f.selectors.Source.String(t) }

// A stream is a model.Stream with the types that resume is checked against.
type stream struct {
	*model.Stream
	items  []types.Type   // one, unless a sink has several parameters; none for bytes
	doubts []diag.Problem // warnings, if it is resumed
}

// Admit is given the reason why m cannot be guarded for want of an error result. It
// returns none if m's only result is a stream that can carry the wrapper's errors.
func (f *Finder) Admit(m values.Method, noError diag.Problem) diag.Problem {
	if noError == diag.None || len(m.Out) != 1 || !yieldsErrors(m.Out[0]) {
		return noError
	}
	if e := m.Directives.Nearest(directive.Safety); e.Directive == nil || e.Name != "idempotent" {
		return diag.Aboutf(m.Name, "returns only a stream, and is not idempotent").
			Fixf("mark it //retry:idempotent if that is true, or remove the directive")
	}
	s, obstacle := f.pulled(m)
	if obstacle == diag.None && s.Proxy != nil &&
		slices.ContainsFunc(s.Proxy.Methods, func(m model.ProxyMethod) bool { return m.Role == model.Asks }) {
		return noError // a call that is refused would have no stream to ask
	}
	return obstacle
}

// Find returns m's stream, or nil. Call it once m has a policy, and before its values
// are analysed. It may take the policy away from a method that [Finder.Admit] let in.
func (f *Finder) Find(m values.Method) *model.Stream {
	streamOnly := m.Error < 0
	if s := f.resumed(m); s != nil {
		return f.complete(m, s)
	}
	d := m.Directives
	switch {
	case m.Policy.Safety < model.Idempotent && streamOnly: // the default's key does not fit
		m.Policy = nil
		return nil
	case m.Policy.Safety < model.Idempotent, m.ResultError != model.NoResultError,
		!slices.ContainsFunc(m.Out, yieldsErrors):
		return nil
	}
	s, obstacle := f.pulled(m)
	if hedge := d.Nearest("hedge"); !streamOnly && hedge.Directive != nil && !hedge.Off && m.Context.Replaceable() {
		obstacle = cmp.Or(obstacle, diag.Aboutf(m.Name, "is hedged"))
	}
	if !streamOnly && m.Policy.OnResult != nil {
		obstacle = cmp.Or(obstacle, diag.Aboutf(m.Name, "has on-result"))
	}
	if obstacle != diag.None {
		d.Notes = append(d.Notes, obstacle.Note("the stream is not retried once the method has returned"))
		return nil
	}
	return f.complete(m, s.Stream)
}

// resumed returns the stream that m's resume directive is for, or nil.
func (f *Finder) resumed(m values.Method) *model.Stream {
	d := m.Directives
	e := d.Nearest("resume")
	if e.Directive == nil {
		return nil
	}
	if e.Off {
		if _, _, missing := f.selectors.Param(m.Name, m.Type, "off"); missing != diag.None {
			return nil
		}
		own := *e.Directive // off is a usual name for an offset
		e.Directive = &own
		e.Off, e.Names = false, []directive.Word{{Text: "off", Pos: e.Pos}}
	}
	s, obstacle := f.resumable(m)
	if obstacle == diag.None {
		s.Resume, obstacle = f.resume(m, &s, e.Directive)
	}
	obstacle = cmp.Or(d.Needs(m.Policy, model.Idempotent), obstacle, policy.NeedsAttempts(m.Policy))
	if obstacle.Question {
		d.Use(e.Names[0])
	}
	if !d.Fits(e, obstacle) {
		if (e.Binding() || obstacle.Question) && s.Stream != nil && s.Pushed() { // one error is enough
			cover(d, s.Place)
		}
		return nil
	}
	d.Use(e.Names[0])
	for _, doubt := range s.doubts {
		d.Warn(e, doubt)
	}
	if s.Pushed() {
		cover(d, s.Place)
	}
	return s.Stream
}

// resumable returns the one stream among m's results or parameters.
func (f *Finder) resumable(m values.Method) (stream, diag.Problem) {
	if m.ResultError != model.NoResultError {
		return stream{}, diag.Aboutf(m.Name, "keeps its error in its result").Fixf(streamForms)
	}
	if opens, _ := f.values.Opens(m); len(opens) > 0 || slices.ContainsFunc(m.Out, yieldsErrors) {
		return f.pulled(m)
	}
	return f.pushed(m)
}

// cover tells the analysis of arguments that a sink or writer is looked after.
func cover(d *policy.Directives, sink model.Place) {
	covered := &directive.Directive{Name: "replayable", Names: []directive.Word{{Text: sink.Label}}}
	d.Entries = slices.Concat([]policy.Entry{{Directive: covered}}, d.Entries)
}

// complete rules out what a stream cannot have, and declares what it needs.
func (f *Finder) complete(m values.Method, s *model.Stream) *model.Stream {
	if m.Policy.OnResult != nil {
		m.Policy.OnResult = nil
		m.Directives.Fits(m.Directives.Nearest("on-result"), diag.Aboutf(m.Name, "is retried as a stream"))
	}
	if s.Pushed() {
		return s
	}
	s.OwnsCarrier = m.Context.Kind == model.DerivedContext && shape.Pointee(m.In[m.Context.Param]) != nil
	if s.Proxy != nil && !slices.Contains(f.iface.Proxies, s.Proxy) {
		f.iface.Proxies = append(f.iface.Proxies, s.Proxy)
	}
	return s
}

// Analyse completes a method that has a stream, in place of the usual analysis of values.
func (f *Finder) Analyse(m values.Method) {
	obstacles := f.values.Analyse(m).Obstacles
	obstacles.Hedge = diag.Aboutf(m.Name, "is retried as a stream, which has one attempt at a time")
	m.Directives.ChooseLimits(m.Policy, m.Context, obstacles)
	if !m.Stream.Pushed() {
		m.Held = []model.Place{m.Stream.Place}
	}
	if p := m.Stream.Proxy; p != nil { // a gRPC stream has ended with its error, and others can be closed
		m.Cancels = !slices.ContainsFunc(p.Methods, func(m model.ProxyMethod) bool {
			return m.Role >= model.ReceivesInto
		})
	}
	if kind := m.Stream.Kind; kind == model.Receiver || kind == model.Reader {
		for i := range m.In {
			m.Stream.Kept = append(m.Stream.Kept, f.values.Keeps(m, i))
		}
	}
}
