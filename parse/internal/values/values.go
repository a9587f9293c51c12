// Package values finds the arguments that an attempt uses up, the results that outlive a
// call, and the streams through which one goes on. It fills in a method's [model.Values]
// and [model.Stream].
package values

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
	"github.com/retrygen/retrygen/parse/internal/typesource"
)

// A Finder looks at the methods of one interface.
type Finder struct {
	*typesource.Writer
	wrapped *model.Interface
	params  typeutil.Map // the interfaces that its methods take

	inputs  *search // for what attempts consume
	callers *search // for the caller's code, which they run
	opaque  *search // for places where only the runtime can see what they consume
	usedUp  *search // for what it would find there, also in unexported fields
	buried  *search // for structs with such fields
	shared  *search // for memory that they share with the caller
	outputs *search // for what outlives a call
	keepers *search // for whatever could keep its context
	users   *search // for what is made to
	streams *search // for streams in unexported fields

}

// NewFinder returns a Finder for iface, which has the given methods.
func NewFinder(iface *policy.Interface, methods []*types.Func) *Finder {
	f := &Finder{Writer: iface.Writer, wrapped: iface.Model}
	judged := func(t types.Type) bool { return f.isOthers(t) || f.inputKind(t) != nothing }
	f.inputs = f.newSearch(f.inputKind, f.isService, visibleFields)
	f.callers = f.newSearch(f.callerKind, f.holdsNoCallbacks, visibleFields)
	f.opaque = f.newSearch(opaqueKind, judged, visibleFields)
	f.usedUp = f.newSearch(f.usedUpKind, f.isOthers, allFields)
	f.buried = f.newSearch(f.buriedKind, judged, visibleFields)
	f.shared = f.newSearch(sharedKind, isImmutable, allFields)
	f.outputs = f.newSearch(f.outputKind, nil, visibleFields)
	f.keepers = f.newSearch(keeperKind, isMessage, allFields)
	f.users = f.newSearch(userKind, f.isOthers, allFields)
	f.streams = f.newSearch(f.streamKind, f.isOthers, allFields)
	for _, fn := range methods {
		for _, t := range shape.Types(fn.Signature().Params()) {
			if types.IsInterface(t) {
				f.params.Set(t, true)
			}
		}
	}
	return f
}

// takes reports whether a method has a parameter of the interface type t.
func (f *Finder) takes(t types.Type) bool { return f.params.At(t) != nil }

func (f *Finder) shape(t types.Type) shape.Shape { return shape.Of(t, f.Package) }

// An analysis is the work on one method.
type analysis struct {
	*Finder
	*policy.Method
	foreign     bool            // no directive can be written on the method, so its mistakes are reported elsewhere
	repeated    bool            // a retry or the fallback may need the arguments again
	unhedgeable *policy.Problem // why attempts cannot run at once
	handled     []string        // the labels of what reset puts back, and of the sink that resume covers
	requests    []model.Place
	warned      bool
}

// Guard gives m its policy, its stream and its values, unless it goes straight through.
// foreign says that no directive can be written on it.
func (f *Finder) Guard(m *policy.Method, foreign bool) {
	a := &analysis{Finder: f, Method: m, foreign: foreign}
	m.Context = shape.ContextOf(m.In)
	m.Choose(a.admitStream(m.FindError()))
	if m.Policy == nil {
		return
	}
	if c := m.Context; c.Kind == model.CarriedContext || c.Kind == model.DerivedContext {
		m.Notef("the context is %s.Context()", m.Param(c.Param).Label)
	}
	m.StatusAt = slices.IndexFunc(m.Out, shape.IsResponse)
	if m.StatusAt < 0 {
		m.StatusAt = slices.IndexFunc(m.Out, shape.HasStatus)
	}
	m.Judged = m.StatusAt >= 0
	m.Stream = a.resumedStream()
	if m.Stream == nil {
		m.Stream = a.plainStream()
	}
	if m.Stream == nil && m.Error < 0 { // only its stream let it in, and the default's key does not fit
		m.Policy = nil
		return
	}
	if m.Stream != nil && m.Policy.OnResult != nil {
		m.Policy.OnResult = nil
		m.Fits(m.Nearest("on-result"), m.Problemf("is retried as a stream"))
	}
	a.analyse()
}

// analyse looks at the arguments and results, and chooses the time limits that they allow.
func (a *analysis) analyse() {
	a.repeated = a.Policy.Repeats()
	a.findReplayed()
	a.findUnhedgeable()
	a.findOperands()
	a.Reads = a.reads()
	open := a.findOpen()
	if a.Stream != nil {
		a.ChooseLimits(open.endless, a.Problemf("is retried as a stream, which has one attempt at a time"))
		a.completeStream()
		return
	}
	if a.ResultError == model.LastResult {
		a.Notef("no result can be made for a refusal, so the first attempt is never refused and the last result comes back")
		a.unhedgeable = a.Problemf("returns a result that cannot be made for a call that ends with attempts in flight")
	}
	a.ChooseLimits(open.endless, a.unhedgeable)
	if a.Policy.Hedge > 0 {
		a.findShared()
	}
	a.hold(open)
}

// paramPos returns where to report a mistake in parameter i.
func (a *analysis) paramPos(i int) token.Pos {
	if param := a.Type.Params().At(i); !a.foreign && param.Pkg() == a.Package && param.Pos().IsValid() {
		return param.Pos()
	}
	return a.Pos
}
