package guard

import (
	"context"
	"time"
)

// A Pass is one attempt's permits for the guards of a Set.
type Pass struct {
	set     *Set
	passed  Kind // it has a permit for each guard before this
	permits [BudgetKind]Permit
	probe   *time.Timer // see Open
}

// Adopt makes p the pass of an attempt that s has given a ticket.
func (p *Pass) Adopt(s *Set, t Ticket) {
	p.set, p.passed = s, BreakerKind+1
	p.permits[BreakerKind].word = uint64(t)
}

// Acquire takes an attempt through the guards of s in order, or returns the reason of
// the one that refused. waited says that time has passed either way.
func (p *Pass) Acquire(ctx context.Context, s *Set, r Request) (waited bool, refusal error) {
	p.set, r.set = s, s
	for kind, g := range s.Active[:BudgetKind] {
		if g == nil {
			continue
		}
		p.permits[kind], refusal = g.Acquire(ctx, r)
		waited = waited || p.permits[kind].Waited
		if refusal == nil {
			p.passed = Kind(kind) + 1
		}
		if refusal == nil && waited && r.outdated() {
			refusal = ErrOutdated
		}
		if refusal != nil {
			p.Release(Unsent)
			return waited, refusal
		}
		r.closed = r.closed || s.State() == Closed
	}
	return waited, nil
}

// Release tells the guards how the attempt went. The breaker hears of a failure before
// the bulkhead lets the next attempt in. Only the first call counts.
func (p *Pass) Release(r Result) {
	if p.set == nil || p.probe != nil && !p.probe.Stop() {
		return
	}
	p.set.note(r.Outcome)
	for kind, g := range p.set.Active[:p.passed] {
		if g != nil {
			g.Release(p.permits[kind], r)
		}
	}
	p.passed = 0
}

// probeTime is how long a quiet stream must stay open to pass as a probe.
const probeTime = 5 * time.Second

// Open is for an attempt that has opened a stream, whose result may not be known for long.
// It frees the bulkhead's slot. If other attempts or a breaker of the user's own are waiting for
// the result, that is Healthy after probeTime.
func (p *Pass) Open() {
	if p.passed > BulkheadKind {
		p.passed = BulkheadKind
		p.set.Active[BulkheadKind].Release(p.permits[BulkheadKind], Result{Outcome: Ignored})
	}
	permit := p.permits[BreakerKind]
	if p.set != nil && (p.set.State() != Closed || permit.ticket != 0 || permit.Value != nil) {
		late := *p
		p.probe = time.AfterFunc(probeTime, func() { late.Release(Result{Outcome: Healthy}) })
	}
}

// outdated reports whether the method has new guards, or the breaker has opened, while
// the attempt was waiting.
func (r Request) outdated() bool {
	return r.set != nil && (r.set.Outdated() || r.closed && r.set.State() != Closed)
}

// Await waits for d or a signal on wake. It returns refusal if ctx ends first, and
// ErrOutdated within a second of that becoming true.
func (r Request) Await(ctx context.Context, d time.Duration, wake <-chan struct{}, refusal error) error {
	for {
		woken := Sleep(ctx, min(d, time.Second), wake)
		d -= time.Second
		switch {
		case ctx.Err() != nil:
			return refusal
		case r.outdated():
			return ErrOutdated
		case woken || d <= 0:
			return nil
		}
	}
}
