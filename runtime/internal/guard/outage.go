package guard

import (
	"time"

	"github.com/retrygen/retrygen/internal/setting"
)

// An outage is the part of the default guard that opens when nothing gets an answer.
//
// It opens on a long run of failures that has lasted for a window, and any answer
// closes it. While it is open a probe goes each cooldown, and these go too:
//
//   - a caller with more time than those who failed, or than the last probe had;
//   - one call in a hundred, or in a few while the outage is young, so that it costs
//     little more than its own length;
//   - after a silence, all calls until one fails, since what was known is stale.
type outage struct {
	latch    latch
	run      run
	failures streak

	probed   tick          // when the last probe went
	patience time.Duration // and how much it had
	refused  int32         // calls since then
	stale    bool
}

const (
	probeEvery         = 100                   // refusals
	earlyProbeAge      = 16                    // an early probe waits for this fraction of the outage so far
	earlyProbeRefusals = 3                     // and for so many calls to be refused
	leastProbeGap      = 50 * time.Millisecond // for callers that try again as soon as they are refused
	staleAfter         = setting.BreakerCooldown + setting.BreakerWindow
)

// admit reports whether an attempt may go although o is not closed. silence is how long
// it has been since the guard was last used.
func (o *outage) admit(a *admission, silence time.Duration) bool {
	tripped := o.run.long() // or else it was opened from outside
	o.stale = o.stale || silence > staleAfter && o.latch.OpenFor() == 0
	switch a.probe = o.latch.admit(1, setting.BreakerCooldown); {
	case a.probe:
	case o.stale, tripped && outlasts(a.patience, min(o.run.patience, o.patience)):
		o.patience = max(o.patience, a.patience)
		return true
	case !tripped || !o.probeEarly(a.tick):
		o.refused = min(o.refused+1, probeEvery)
		return false
	}
	o.probed, o.patience, o.refused = a.tick, a.patience, 0
	return true
}

func (o *outage) probeEarly(now tick) bool {
	passed := now.since(o.probed)
	gap := o.failures.lasted / earlyProbeAge / time.Duration(1+o.run.usual/2) // where few pass, it takes more to find one
	return passed >= leastProbeGap && (o.refused >= probeEvery || o.refused >= earlyProbeRefusals && passed >= gap)
}

func (o *outage) record(p Permit, r Result, expired bool, now tick) {
	if p.probe && o.latch.current(p) {
		o.latch.recordProbe(r.Outcome, 1, setting.BreakerCooldown)
	}
	closed := stateOf(o.latch.word.Load()) == Closed
	switch {
	case r.Outcome == Healthy:
		o.run.answer(p.admission)
		if o.failures, o.stale = (streak{}), false; !closed {
			o.latch.move(Closed)
		}
	case r.Outcome == Failed:
		o.run.fail(p.admission, expired, now, setting.BreakerMin)
		o.failures.add(p.at, r.Ended, setting.BreakerWindow, setting.BreakerMin)
		if o.stale = false; closed && o.run.long() && o.failures.lasted >= setting.BreakerWindow {
			o.latch.open(setting.BreakerCooldown)
			o.probed, o.patience, o.refused = now, forever, 0
		}
	case r.Unsent && p.tick == o.probed: // the next call may take its place
		o.probed, o.refused = 0, earlyProbeRefusals
	}
}

func (o *outage) settled() bool {
	return o.run.settled(setting.BreakerMin) && stateOf(o.latch.word.Load()) == Closed
}
