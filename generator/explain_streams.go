package generator

import "github.com/retrygen/retrygen/internal/model"

// explainStream adds what there is to say of m's stream, if it has one.
func (e *methodExplained) explainStream(m *model.Method) {
	s := m.Stream
	if s == nil {
		return
	}
	e.Notes = append(e.Notes, streamNotes(s, m.Policy)...)
	if s.Pushed() && (m.Policy.Deadline == 0 || m.Policy.Uninterruptible) { // the call lasts as long as the stream
		e.Duration, e.WithHints = "unbounded", "unbounded"
	} else if s.Pushed() {
		e.Duration, e.WithHints = m.Policy.Deadline.String(), m.Policy.Deadline.String()
	}
}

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
