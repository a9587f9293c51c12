package values

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// The kinds of value that an attempt uses up, or that outlive it.
const (
	reader      kind = "a reader"
	request     kind = "a request"
	writer      kind = "a writer"
	channel     kind = "a channel"
	iterator    kind = "a stream or a one-shot iterator"
	transaction kind = "a transaction"
	buffer      kind = "a reader or writer held by value"
)

var harm = map[kind]string{
	writer:      "a retry would write to it again",
	channel:     "a retry would lose or repeat its values",
	iterator:    "a retry would find it used up",
	transaction: "after a failure the database may have rolled it back, so a retry would run outside it",
}

func (f *Finder) inputKind(t types.Type) kind {
	s := f.shape(t)
	switch {
	case shape.IsRequest(t):
		return request
	case shape.HasContext(t):
		return nothing
	case s.IsTransaction():
		return transaction
	case s.IsReader() && !s.IsWriter(), shape.PointsTo(t, "os", "File"): // the runtime sees whether a file was written
		return reader
	case s.IsWriter():
		return writer
	case shape.IsChannel(t):
		return channel
	case s.IsIterator():
		return iterator
	}
	s = f.shape(shape.Addressed(t))
	return kindIf(buffer, s.IsReader() || s.IsWriter())
}

// findReplayed finds the arguments that a retry or the fallback would need again,
// and refuses those that cannot be put back.
func (a *analysis) findReplayed() {
	resets := a.findResets()
	for i, t := range a.In {
		if isContext(t) {
			continue
		}
		at := a.Param(i)
		if a.repeated {
			a.findData(at, t, true) // first, since a struct is restored before a reader is put in it
			a.findCallbacks(at, t)
		}
		a.findConsumed(at, t)
	}
	a.checkReplayable()
	a.Replayed = append(a.Replayed, resets...) // last, so that nothing is reset for a retry that then stops
	if resets != nil {
		a.unhedgeable = policy.NewProblem("attempts in flight cannot share %s, which is reset between them",
			resets[0].Label)
	}
	data := dataOf(a.Type)
	a.Moves = a.repeated && len(data) == 1 && (types.Identical(data[0], shape.Bytes) || a.Name == "WriteString") &&
		shape.Returns(a.Type, shape.Int, shape.Error)
	if a.Moves {
		a.unhedgeable = a.Problemf("moves bytes, as a reader or a writer does")
	}
}

func (a *analysis) findConsumed(at model.Place, t types.Type) {
	for _, f := range a.inputs.find(at, t, a.typeVouched) {
		switch {
		case a.repeated && a.seenTo(f.Label):
		case !f.unreachable && f.kind == request: // also if not repeated: a call that is refused must close the body
			a.Replayed = append(a.Replayed, f.Place)
			a.requests = append(a.requests, f.Place)
		case !a.repeated:
		case !f.unreachable && f.kind == reader:
			a.unhedgeable = policy.NewProblem("attempts in flight cannot share the reader %s", f.Label).
				Fixf("pass bytes, or remove the directive")
			if !types.IsInterface(f.typ) && shape.Method(f.typ, "Seek") == nil {
				f.Use, f.Unset = model.Once, unsetOf(f.typ)
				a.warnOnce(f.Place, "is a reader that cannot seek")
			}
			a.Replayed = append(a.Replayed, f.Place)
		default:
			a.refuse(f)
		}
	}
}

func (a *analysis) refuse(f finding) {
	safety := a.Safety()
	pos, verb, out := a.paramPos(f.Var), "is", "mark "+a.Name+" //retry:once"
	if !a.Policy.Retried() {
		out = "write //retry:fallback off"
	} else if a.foreign && !safety.Own {
		pos, out = safety.Pos, "add //retry:once methods="+a.Name
	}
	why := cmp.Or(harm[f.kind], "it cannot be rewound there")
	if f.unreachable {
		verb = "holds"
	}
	if f.kind == writer && a.shape(f.typ).IsReader() {
		out = "make it an io.Reader if it is only read, " + out
	}
	if f.kind == transaction {
		out = "retry a method that runs the whole transaction, " + out
	}
	if reset := a.suggestReset(f); reset != "" {
		out = reset + ", " + out
	}
	a.Errorf(pos, "%s cannot be repeated: parameter %s (%s) %s %s, and %s; "+
		"%s, or vouch for it with //retry:replayable %s",
		a.Name, f.Label, a.TypeString(f.typ), verb, f.kind, why, out, f.Label)
}

// CheckTransaction refuses to retry the methods of a transaction itself. iface has the type t.
func CheckTransaction(iface *policy.Interface, t types.Type) {
	name := iface.Model.Name
	var retried []string
	for _, m := range iface.Model.Methods {
		if m.Policy != nil && m.Policy.Retried() {
			retried = append(retried, m.Name)
		}
	}
	vouched := slices.ContainsFunc(iface.Defaults, func(e policy.Entry) bool {
		return e.Name == "replayable" && directive.Has(e.Names, name)
	})
	if retried != nil && !vouched && shape.Of(t, iface.Package).IsTransaction() {
		iface.Errorf(iface.Pos, "%s has Commit and Rollback, so it is a transaction, and %s cannot be repeated: %s; "+
			"retry a method that runs the whole transaction, or vouch for it with //retry:replayable %[1]s",
			name, strings.Join(retried, ", "), harm[transaction])
	}
}
