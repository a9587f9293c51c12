package streams

import (
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/shape"
	"github.com/retrygen/retrygen/parse/internal/values"
)

const streamForms = "return an iter.Seq2[T, error], an io.ReadCloser or an interface with Recv() (T, error), " +
	"or take a callback or an io.Writer"

// pulled returns the stream among m's results.
func (f *Finder) pulled(m values.Method) (s stream, obstacle diag.Problem) {
	opens, all := f.values.Opens(m)
	if len(opens) != 1 || !all || opens[0].InList() {
		return s, diag.Aboutf(m.Name,
			"returns more than one thing that is open, and a later attempt could replace only one").
			Fixf("return the stream alone, or remove the directive")
	}
	if label, what := f.values.Consumed(m); label != "" {
		return s, diag.Newf("parameter %s is %s, which the caller has back before the stream ends", label, what).
			Fixf("pass plain data, or vouch for it with //retry:replayable %s", label)
	}

	s.Stream = &model.Stream{Place: opens[0].Place}
	t := opens[0].Type
	switch {
	case iteratorItem(t) != nil:
		s.Kind, s.items = model.Iterator, []types.Type{iteratorItem(t)}
	case recvItem(t) != nil:
		s.Kind, s.items = model.Receiver, []types.Type{recvItem(t)}
		s.Proxy, obstacle = f.proxy(t)
		if obstacle != diag.None {
			return s, obstacle
		}
	case shape.PointsTo(t, "net/http", "Response"):
		s.Place.Path = append(slices.Clip(s.Place.Path), model.Step{Nilable: true, Field: "Body"})
		fallthrough
	case isPlainReader(t):
		s.Kind, s.Info = model.Reader, infoOf(m, s.Place)
		return s, diag.None
	default:
		return s, diag.Aboutf(m.Name, "returns %s, which the wrapper cannot carry on as a stream", f.text(t)).
			Fixf(streamForms)
	}
	var err error
	s.Item, err = f.selectors.Source.Type(s.items[0])
	if err != nil {
		return s, diag.Aboutf(m.Name, "has items that cannot be written in this package: %v", err).
			Fixf("remove the directive")
	}
	return s, diag.None
}

// infoOf returns the struct that a reader is a field of, or else one returned beside it.
func infoOf(m values.Method, reader model.Place) *model.Place {
	if n := len(reader.Path); n > 0 {
		return &model.Place{Var: reader.Var, Path: reader.Path[:n-1]}
	}
	for i, t := range m.Out {
		if shape.IsStruct(shape.Deref(t)) {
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
	if !ok || shape.IsTypeParam(t) || !shape.Returns(shape.Method(t, "Read"), shape.Int, shape.Error) ||
		!shape.Of(t, nil).IsReader() {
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
