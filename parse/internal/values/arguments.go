package values

import (
	"cmp"
	"go/token"
	"go/types"
	"strings"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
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
	case shape.PointsTo(t, "net/http", "Request"):
		return request
	case shape.ContextKind(t) != model.NoContext:
		return nothing
	case s.IsTransaction():
		return transaction
	case s.IsReader() && !s.IsWriter(), shape.PointsTo(t, "os", "File"): // the runtime sees whether a file was written
		return reader
	case s.IsWriter():
		return writer
	case s.IsChannel():
		return channel
	case s.IsIterator():
		return iterator
	}
	s = f.shape(shape.Addressed(t))
	return kindIf(buffer, s.IsReader() || s.IsWriter())
}

func (a *Analysis) repeated() bool { return a.Policy.Safety != model.Unmarked || a.Policy.Fallback }

// findReplayed finds the arguments that a retry or the fallback would need again,
// and refuses those that cannot be put back.
func (a *Analysis) findReplayed() {
	resets := a.findResets(a.repeated())
	for i, t := range a.In {
		if isContext(t) {
			continue
		}
		at := a.Param(i)
		if a.repeated() {
			a.findData(at, t, true) // first, since a struct is restored before a reader is put in it
			a.findCallbacks(at, t)
		}
		a.findConsumed(at, t)
	}
	a.checkReplayable()
	a.Replayed = append(a.Replayed, resets...) // last, so that nothing is reset for a retry that then stops
	if resets != nil {
		a.Obstacles.Hedge = diag.Newf("attempts in flight cannot share %s, which is reset between them", a.resets[0])
	}
	data := dataOf(a.Type)
	a.Moves = a.repeated() && len(data) == 1 && (types.Identical(data[0], shape.Bytes) || a.Name == "WriteString") &&
		shape.Returns(a.Type, shape.Int, shape.Error)
	if a.Moves {
		a.Obstacles.Hedge = diag.Aboutf(a.Name, "moves bytes, as a reader or a writer does")
	}
}

func (a *Analysis) findConsumed(at model.Place, t types.Type) {
	for _, f := range a.inputs.find(at, t, a.typeVouched) {
		switch {
		case a.repeated() && a.seenTo(f.Label):
		case !f.unreachable && f.kind == request: // also if not repeated: a call that is refused must close the body
			a.Replayed = append(a.Replayed, f.Place)
			a.requests = append(a.requests, f.Place)
		case !a.repeated():
		case !f.unreachable && f.kind == reader:
			a.Obstacles.Hedge = diag.Newf("attempts in flight cannot share the reader %s", f.Label).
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

func (a *Analysis) refuse(f finding) {
	safety := a.Directives.Nearest(directive.Safety)
	pos, verb, out := a.Position(a.Type.Params().At(f.Var)), "is", "mark "+a.Name+" //retry:once"
	if a.Policy.Safety == model.Unmarked {
		out = "write //retry:fallback off"
	} else if a.Foreign && !safety.Own {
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
	a.report.Error(pos, diag.Aboutf(a.Name, "cannot be repeated: parameter %s (%s) %s %s, and %s",
		f.Label, a.source.String(f.typ), verb, f.kind, why).
		Fixf("%s, or vouch for it with //retry:replayable %s", out, f.Label))
}

// CheckTransaction refuses to retry the methods of a transaction itself. The
// interface has type t, and is declared at pos.
func (f *Finder) CheckTransaction(t types.Type, pos token.Pos, defaults *policy.Defaults) {
	var retried []string
	for _, m := range f.iface.Methods {
		if m.Policy != nil && m.Policy.Safety != model.Unmarked {
			retried = append(retried, m.Name)
		}
	}
	if name := f.iface.Name; retried != nil && !defaults.Names("replayable", name) && f.shape(t).IsTransaction() {
		f.report.Error(pos, diag.Newf("%s has Commit and Rollback, so it is a transaction, and %s cannot be repeated: %s",
			name, strings.Join(retried, ", "), harm[transaction]).
			Fixf("retry a method that runs the whole transaction, or vouch for it with //retry:replayable %s", name))
	}
}
