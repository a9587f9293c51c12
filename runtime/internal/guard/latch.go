package guard

import (
	"sync"
	"sync/atomic"
	"time"
)

// A latch is the part of a breaker that is open, half-open or closed. What opens it
// is its owner's business.
//
// After a cooldown, a few probes are let through. If they pass it closes; if one
// fails it opens again. Should they hang, another goes every cooldown.
type latch struct {
	// word is the state, a flag and a generation that moves with the state. While the
	// breaker is closed and has nothing to watch, a successful call only reads it.
	word    atomic.Uint64
	cooling atomic.Pointer[period]
	Slot

	mu             sync.Mutex // also guards the owner's fields
	probes, passes int        // the probes in flight or passed, and those passed
}

// The parts of a latch's word. A permit holds the word as it was at admission, and
// the generation keeps a late result from being counted in a later state.
const (
	stateMask  = 3
	watching   = 4 // the owner wants to hear of every attempt
	generation = 8
)

func stateOf(word uint64) State { return State(word & stateMask) }

// idle reports whether a breaker with this word is closed, and not watching.
func idle(word uint64) bool { return word&(stateMask|watching) == 0 }

// State implements [Breaker].
func (l *latch) State() State {
	state := stateOf(l.word.Load())
	if state == Open && l.cooling.Load().left() == 0 {
		return HalfOpen
	}
	return state
}

// OpenFor implements [Opener].
func (l *latch) OpenFor() time.Duration {
	if stateOf(l.word.Load()) != Open {
		return 0
	}
	return l.cooling.Load().left()
}

// Open implements [Opener].
func (l *latch) Open(d time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if d > l.OpenFor() {
		l.open(d)
	}
}

// The methods below need mu.

// admit reports whether an attempt may go, as one of so many probes if l is not closed.
func (l *latch) admit(probes int, cooldown time.Duration) bool {
	state := stateOf(l.word.Load())
	if state == Closed {
		return true
	}
	if (state == Open || l.probes >= probes) && l.cooling.Load().left() > 0 {
		return false
	}
	if state == Open {
		l.move(HalfOpen)
	}
	l.probes++
	l.cooling.Store(&period{time.Now(), cooldown})
	return true
}

// current reports whether p was given in the present state.
func (l *latch) current(p Permit) bool { return p.ticket/generation == l.word.Load()/generation }

// recordProbe counts one of so many probes, and reports whether that closed l.
func (l *latch) recordProbe(o Outcome, probes int, cooldown time.Duration) (closed bool) {
	switch o {
	case Failed:
		l.open(cooldown)
	case Healthy:
		l.passes++
		if closed = l.passes >= probes; closed {
			l.move(Closed)
		}
	default:
		l.probes--
	}
	return closed
}

func (l *latch) open(cooldown time.Duration) {
	l.cooling.Store(&period{time.Now(), cooldown})
	l.move(Open)
}

// move changes the state. Whether the owner is watching stays as it is.
func (l *latch) move(to State) {
	word := l.word.Load()
	l.probes, l.passes = 0, 0
	l.word.Store((word/generation+1)*generation | word&watching | uint64(to))
}

func (l *latch) watch(on bool) {
	if word := l.word.Load(); on != (word&watching != 0) {
		l.word.Store(word ^ watching)
	}
}
