package guard

import "time"

// A Status has the fields of retry.Status.
type Status struct {
	OpenFor           time.Duration
	Limit, InFlight   int
	Pace              float64
	Tokens, MaxTokens float64
	Slots, SlotsUsed  int
	Waiting           int
	Paused            time.Duration
}

type describer interface{ describe(*Status) }

// Status returns the state of s now.
func (s *Set) Status() (status Status) {
	for _, g := range s.Local {
		if g, ok := g.(describer); ok {
			g.describe(&status)
		}
	}
	return status
}

// OpenFor returns the time until b's next probe, or 0 if it is not open.
func OpenFor(b Opener) time.Duration {
	var status Status
	b.describe(&status)
	return status.OpenFor
}

// StateChanged reports, once for each change, that the breaker is in a new state.
func (s *Set) StateChanged() bool {
	if s.breaker == nil {
		return false
	}
	reported := &s.breaker.Shared().reported
	was, now := reported.Load(), uint32(s.State())
	return now != was && reported.CompareAndSwap(was, now)
}

// ReportedState returns the breaker's state as of the latest StateChanged.
func (s *Set) ReportedState() State {
	if s.breaker == nil {
		return Closed
	}
	return State(s.breaker.Shared().reported.Load())
}

// Shedding returns the default guard's limit on attempts in flight and its pace, each 0 if it has none.
func (s *Set) Shedding() (limit int, pace float64) {
	if s.word.Load()&shedding == 0 {
		return 0, 0
	}
	status := s.Status()
	return status.Limit, status.Pace
}

// A notice is a report of shedding.
type notice struct {
	amount float64 // the limit or the pace
	at     time.Time
}

// SheddingChanged reports, once, that shedding has begun or ended, and at most every 10 s that
// its amount has changed.
func (s *Set) SheddingChanged() bool {
	g, ok := s.breaker.(*Adaptive)
	if !ok {
		return false
	}
	limit, pace := s.Shedding()
	was, amount := g.notice.Load(), float64(limit)+pace
	if amount == 0 {
		return was != nil && g.notice.CompareAndSwap(was, nil)
	}
	due := was == nil || was.amount != amount && time.Since(was.at) >= 10*time.Second
	return due && g.notice.CompareAndSwap(was, &notice{amount, time.Now()})
}
