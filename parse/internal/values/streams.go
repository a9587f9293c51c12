package values

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// A stream is a model.Stream with the types that resume is checked against.
type stream struct {
	model.Stream
	items  []types.Type // one, unless a sink has several parameters; none for bytes
	doubts []types.Type // the results that may cover only the end of it
}

// admitStream is given the reason why the method cannot be guarded for want of an error result.
// It returns nil if the only result is a stream that can carry the wrapper's errors.
func (a *analysis) admitStream(noError *policy.Problem) *policy.Problem {
	if noError == nil || len(a.Out) != 1 || !yieldsErrors(a.Out[0]) {
		return noError
	}
	if a.Safety().Name != "idempotent" {
		return a.Problemf("returns only a stream, and is not idempotent").
			Fixf("mark it //retry:idempotent if that is true, or remove the directive")
	}
	var s stream
	obstacle := a.findPulled(&s)
	if obstacle == nil && s.Proxy != nil && hasRole(s.Proxy, model.Asks) {
		return noError // a call that is refused would have no stream to ask
	}
	return obstacle
}

// plainStream returns the stream that is retried until its first item, or nil.
func (a *analysis) plainStream() *model.Stream {
	if a.Policy.Safety < model.Idempotent || a.ResultError != model.NoResultError ||
		!slices.ContainsFunc(a.Out, yieldsErrors) {
		return nil
	}
	var s stream
	obstacle := a.findPulled(&s)
	switch {
	case obstacle != nil, a.Error < 0:
	case !a.Nearest("hedge").Off && a.Context.Replaceable():
		obstacle = a.Problemf("is hedged")
	case a.Policy.OnResult != nil:
		obstacle = a.Problemf("has on-result")
	}
	if obstacle != nil {
		a.Notef("the stream is not retried once the method has returned: %s", obstacle.Note())
		return nil
	}
	return &s.Stream
}

// resumedStream returns the stream that the resume directive is for, or nil.
func (a *analysis) resumedStream() *model.Stream {
	e := a.Nearest("resume")
	if e.Name == "" || e.Off && !a.HasParam("off") {
		return nil
	}
	param := directive.Word{Text: "off"} // a usual name for an offset
	if !e.Off {
		param = e.Names[0]
	}
	var s stream
	obstacle := a.findResumable(&s)
	if obstacle == nil {
		obstacle = a.resume(&s, param.Text, e.Directive)
	}
	obstacle = cmp.Or(a.Needs(model.Idempotent), obstacle, a.NeedsAttempts())
	// The sink is covered after an error too, since one error is enough.
	if s.Pushed() && (obstacle == nil || obstacle.IsQuestion() || e.Binding()) {
		a.handled = append(a.handled, s.Place.Label)
	}
	if !a.FitsName(e, param, obstacle) {
		return nil
	}
	for _, t := range s.doubts {
		a.Warnf(e.Pos, "%s returns the %s of its last attempt, which may have seen only the end of the stream; "+
			"add up in the callback or writer whatever must cover all of it", a.Name, a.TypeString(t))
	}
	return &s.Stream
}

// findResumable makes s the one stream among the results or parameters.
func (a *analysis) findResumable(s *stream) *policy.Problem {
	switch {
	case a.ResultError != model.NoResultError:
		return a.Problemf("keeps its error in its result").Fixf(streamForms)
	case a.findOpen().held != nil || slices.ContainsFunc(a.Out, yieldsErrors):
		return a.findPulled(s)
	}
	return a.findPushed(s)
}

// completeStream declares what the method's stream needs.
func (a *analysis) completeStream() {
	s := a.Stream
	if s.Pushed() {
		return
	}
	a.Held = []model.Place{s.Place}
	s.OwnsCarrier = a.Context.Kind == model.DerivedContext && shape.Pointee(a.In[a.Context.Param]) != nil
	if p := s.Proxy; p != nil {
		a.Cancels = !hasRole(p, model.ReceivesInto) && !hasRole(p, model.Ends) // a gRPC stream has ended with its error
		if !slices.Contains(a.Model.Proxies, p) {
			a.Model.Proxies = append(a.Model.Proxies, p)
		}
	}
	if s.Kind != model.Iterator {
		for i := range a.In {
			s.Kept = append(s.Kept, a.copier(i))
		}
	}
}

// copier returns the function that copies parameter i one level deep, if the caller could
// change it before a later attempt and it may be read.
func (a *analysis) copier(i int) string {
	t, r := a.In[i], a.Stream.Resume
	switch {
	case a.markedReplayable(a.Param(i).Label) || a.typeVouched(t):
	case a.isData(t), shape.Pointee(t) != nil && (isMessage(t) || r != nil && r.Param.Var == i):
		return model.CopyPointer
	case shape.IsMap(t):
		return model.CopyMap
	case shape.ElementOf(t) != nil:
		return model.CopySlice
	}
	return ""
}
