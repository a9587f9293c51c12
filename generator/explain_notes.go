package generator

import (
	"slices"

	"github.com/retrygen/retrygen/internal/model"
)

// valueNotes says what the calls of a guarded method do about its arguments and results.
func valueNotes(m *model.Method) (notes []string) {
	p := m.Policy
	for _, s := range m.Replayed {
		if p.Repeats() {
			notes = append(notes, s.Label+" "+argumentNotes[s.Use])
		}
	}
	if m.Moves {
		notes = append(notes, "it is not repeated once it has moved a byte")
	}
	if m.Borrowed {
		notes = append(notes, "an argument can change, so the call waits for the attempts that it cancels")
	}
	closable := slices.ContainsFunc(m.Held, func(p model.Place) bool { return p.Use != model.KeepContext })
	if closable && (p.OnResult != nil || p.Hedge > 0) {
		notes = append(notes, "a result that is not returned is closed")
	}
	if m.Held != nil && max(p.Timeout, p.Deadline) > 0 && !p.Uninterruptible {
		notes = append(notes, "the result outlives the call, so time limits bound only its opening")
	}
	return notes
}

var argumentNotes = map[model.Use]string{
	model.Rewind: "is sent again if it is in memory, a file or a seeker, or has GetBody; " +
		"otherwise the call stops",
	model.Restore:         "is put back before a retry, if an attempt has changed it",
	model.Map:             "is a map; if an attempt changes its length, the call stops",
	model.Inspect:         inspected,
	model.InspectEach:     inspected,
	model.Search:          inspected,
	model.Hidden:          inspected,
	model.Options:         "are options; if one has set a reader or a writer, the call stops",
	model.Once:            "can be used only once; if it is set, the call stops",
	model.Watch:           "is a callback; once it has been called, the call stops",
	model.WatchReplayable: "is a callback that may be called again; an error from it ends the call",
	model.Reset:           "is reset before each attempt",
}

const inspected = "is inspected at run time; " +
	"if it holds a reader, a writer, a transaction or a callback, the call stops"

func streamNotes(s *model.Stream, p *model.Policy) (notes []string) {
	if s.Resume == nil {
		return []string{"the stream is retried until its first item; a later failure stops it"}
	}
	r, moves := s.Resume, " grows by the items delivered"
	switch {
	case r.From != nil:
		moves = " becomes the last item's " + r.From.Label
	case r.Elements:
		moves = " grows by the length of the items delivered"
	case s.Kind == model.Reader || s.Kind == model.Writer:
		moves = " grows by the bytes delivered"
	}
	if r.Length != nil {
		moves += ", and " + r.Length.Label + " shrinks"
	}
	notes = []string{"after a failure, " + r.Param.Label + moves, "attempts and backoff start afresh after progress"}
	if s.Pushed() && p.Timeout > 0 && !p.Uninterruptible {
		notes = append(notes, "the timeout bounds each wait for an item, not the attempt")
	}
	return notes
}
