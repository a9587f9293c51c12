// Package values finds the arguments that an attempt uses up, and the results that
// outlive a call. It fills in a method's [model.Values].
package values

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/selector"
	"github.com/retrygen/retrygen/parse/internal/shape"
	"github.com/retrygen/retrygen/parse/internal/typesource"
)

// A Finder looks at the methods of one interface.
type Finder struct {
	source    *typesource.Writer
	selectors selector.Resolver
	report    *diag.Reporter
	iface     *model.Interface
	params    typeutil.Map // the interfaces that its methods take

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

	holders map[string]*model.Holder // by type
}

// NewFinder returns a Finder for iface, which has the given methods.
func NewFinder(selectors selector.Resolver, report *diag.Reporter, iface *model.Interface,
	methods []*types.Func) *Finder {
	source := selectors.Source
	f := &Finder{source: source, selectors: selectors, report: report, iface: iface,
		holders: map[string]*model.Holder{}}
	from := source.Package
	judged := func(t types.Type) bool { return f.isOthers(t) || f.inputKind(t) != nothing }
	f.inputs = newSearch(from, f.inputKind, f.isService)
	f.callers = newSearch(from, f.callerKind, f.holdsNoCallbacks)
	f.opaque = newSearch(from, opaqueKind, judged)
	f.usedUp = newSearch(from, f.usedUpKind, f.isOthers).withHidden()
	f.buried = newSearch(from, f.buriedKind, judged)
	f.shared = newSearch(from, sharedKind, isImmutable).withHidden()
	f.outputs = newSearch(from, f.outputKind, nil)
	f.keepers = newSearch(from, keeperKind, isMessage).withHidden()
	f.users = newSearch(from, userKind, f.isOthers).withHidden()
	f.streams = newSearch(from, f.streamKind, f.isOthers).withHidden()
	for _, fn := range methods {
		for _, t := range shape.Types(fn.Signature().Params()) {
			if types.IsInterface(t) {
				f.params.Set(t, true)
			}
		}
	}
	return f
}

// Takes reports whether a method has a parameter of the interface type t.
func (f *Finder) Takes(t types.Type) bool { return f.params.At(t) != nil }

func (f *Finder) shape(t types.Type) shape.Shape { return shape.Of(t, f.source.Package) }

// A Method is a guarded method, whose policy has all but its time limits.
type Method struct {
	*model.Method
	Type       *types.Signature
	In, Out    []types.Type // of its parameters and results
	Directives *policy.Directives

	// Foreign says that another package declares the method, so that a mistake in it
	// must be reported elsewhere. Position says where to report one in a parameter.
	Foreign  bool
	Position func(types.Object) token.Pos
}

// Param returns the place of parameter i.
func (m Method) Param(i int) model.Place {
	return model.Place{Var: i, Label: selector.ParamName(m.Type, i)}
}

// An Analysis is the work on one method.
type Analysis struct {
	*Finder
	Method
	Obstacles policy.Obstacles

	held   []finding
	kept   []int    // the results with parts that use the context, but cannot be held
	resets []string // the labels of what reset directives put back

	requests []model.Place
	used     []directive.Word // the names in replayable that fit
	warned   bool
}

// Analyse looks at m's arguments and results. Call [Analysis.Finish] once the time limits are chosen.
func (f *Finder) Analyse(m Method) *Analysis {
	a := &Analysis{Method: m, Finder: f}
	a.findReplayed()
	a.findUnhedgeable()
	a.findOperands()
	a.Reads = a.reads()
	a.Obstacles.Interrupt = a.findHeld()
	return a
}

// Finish completes the method's values.
func (a *Analysis) Finish() {
	p := a.Policy
	if p.Hedge > 0 {
		a.findShared()
	}
	a.hold(!p.Uninterruptible && max(p.Timeout, p.Deadline, p.Hedge) > 0)
}
