package values

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

const streamForms = "return an iter.Seq2[T, error], an io.ReadCloser or an interface with Recv() (T, error), " +
	"or take a callback or an io.Writer"

// findPulled makes s the stream among the results.
func (a *analysis) findPulled(s *stream) (obstacle *policy.Problem) {
	open := a.findOpen()
	if len(open.held) != 1 || open.endless != nil || open.held[0].InList() {
		return a.Problemf("returns more than one thing that is open, and a later attempt could replace only one").
			Fixf("return the stream alone, or remove the directive")
	}
	if label, what := a.consumed(); label != "" {
		return policy.NewProblem("parameter %s is %s, which the caller has back before the stream ends", label, what).
			Fixf("pass plain data, or vouch for it with //retry:replayable %s", label)
	}

	s.Place = open.held[0].Place
	t := open.held[0].typ
	item := cmp.Or(iteratorItem(t), recvItem(t))
	switch {
	case iteratorItem(t) != nil:
		s.Kind = model.Iterator
	case item != nil:
		s.Kind = model.Receiver
		s.Proxy, obstacle = a.proxy(t)
	case shape.IsResponse(t):
		s.Place = s.Place.Field("Body", true)
		fallthrough
	case isPlainReader(t):
		s.Kind, s.Info = model.Reader, a.infoOf(s.Place)
		return nil
	default:
		return a.Problemf("returns %s, which the wrapper cannot carry on as a stream", a.TypeString(t)).
			Fixf(streamForms)
	}
	var err error
	s.Item, err = a.WriteType(item)
	s.items = []types.Type{item}
	if obstacle == nil && err != nil {
		return a.Problemf("has items that cannot be written in this package: %v", err)
	}
	return obstacle
}

// consumed returns the name and the kind of an argument that an attempt uses up, or "".
func (a *analysis) consumed() (label string, what kind) {
	for i, t := range a.In {
		if isContext(t) {
			continue
		}
		at := a.Param(i)
		for _, f := range slices.Concat(a.inputs.find(at, t, a.typeVouched), a.callers.find(at, t, a.typeVouched)) {
			if f.kind != handler && f.kind != options && !a.markedReplayable(f.Label) {
				return f.Label, f.kind
			}
		}
	}
	for _, w := range a.Listed("reset") {
		if p, problem := a.resetMethod(w.Text); problem == nil {
			return p.Label, "reset before each retry"
		}
	}
	return "", nothing
}

// infoOf returns the struct that a reader is a field of, or else one returned beside it.
func (a *analysis) infoOf(reader model.Place) *model.Place {
	if n := len(reader.Path); n > 0 {
		return &model.Place{Var: reader.Var, Path: reader.Path[:n-1]}
	}
	for i, t := range a.Out {
		if shape.StructOf(t) != nil {
			return &model.Place{Var: i}
		}
	}
	return nil
}

// yieldsErrors reports whether t is a stream of items that is retried with no directive.
func yieldsErrors(t types.Type) bool { return iteratorItem(t) != nil || recvItem(t) != nil }

// iteratorItem returns the T of an iter.Seq2[T, error], under any name, or nil.
func iteratorItem(t types.Type) types.Type {
	sig := shape.FuncOf(t)
	if !shape.Returns(sig) || sig.Params().Len() != 1 {
		return nil
	}
	yield, _ := types.Unalias(sig.Params().At(0).Type()).(*types.Signature)
	if !shape.Returns(yield, shape.Bool) || yield.Params().Len() != 2 ||
		!types.Identical(yield.Params().At(1).Type(), shape.Error) {
		return nil
	}
	return yield.Params().At(0).Type()
}

// recvItem returns the T of a type with Recv() (T, error) and no Send, or nil.
func recvItem(t types.Type) types.Type {
	recv := shape.Method(t, "Recv")
	if !shape.Takes(recv) || recv.Results().Len() != 2 || !shape.EndsInError(recv) || shape.Method(t, "Send") != nil {
		return nil
	}
	return recv.Results().At(0).Type()
}

// isPlainReader reports whether t is an interface with Read, perhaps Close and Seek, and no more.
func isPlainReader(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	read := shape.Method(t, "Read")
	if !ok || shape.IsTypeParam(t) || !shape.Returns(read, shape.Int, shape.Error) || !shape.Takes(read, shape.Bytes) {
		return false
	}
	others := iface.NumMethods() - 1
	if shape.HasGetter(t, "Close", shape.Error) {
		others--
	}
	offset := types.Typ[types.Int64]
	if seek := shape.Method(t, "Seek"); shape.Returns(seek, offset, shape.Error) &&
		shape.Takes(seek, offset, shape.Int) {
		others--
	}
	return others == 0
}
