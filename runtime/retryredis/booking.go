package retryredis

import (
	"math/rand/v2"
	"time"
)

const (
	// bookingSpan is how much of the fleet's time one booking may cover. A busy process
	// thus makes about one round trip in that time, however high the rate.
	bookingSpan = 25 * time.Millisecond
	// shelfLife is how late a turn may be used, and how old the news may be that the
	// fleet has not paused.
	shelfLife = 50 * time.Millisecond
	// horizon is how far ahead a turn may be booked. So processes that give up or die, or
	// that had a far lower rate, hold up the others for no longer than this.
	horizon = 5 * time.Second
	// memberMemory is the least time for which a silent process counts as a member.
	memberMemory = 10 * time.Second
)

// booking is a rate limit's dealings with Redis.
type booking struct {
	// held counts the turns that are booked and not used. Below zero it is a debt, of up to a
	// second's worth of turns that went ahead of an answer, as when a new process is slow to connect.
	held    int
	expires time.Time // when the held turns are too late to use
	askAt   time.Time // the fleet has no turn within the horizon before about this
	heard   time.Time // when Redis last answered
	usage   usage

	asking    bool
	asked     time.Time     // when the latest booking was sent
	allowance time.Duration // how long the queue's most hurried attempt may wait for it
	used      int           // turns since then
}

// alone reports whether the queue must do without Redis.
func (l *rateLimit) alone(now time.Time) bool {
	return l.link.down.Load() || l.asking && now.Sub(l.asked) >= l.allowance
}

// take spends the next turn.
func (l *rateLimit) take(now time.Time) {
	l.used++
	l.next = l.next.Add(l.spacing(now))
	if l.held > 0 || l.asking || l.heard.IsZero() {
		l.held = max(l.held, -int(time.Second/l.interval)) - 1
	}
}

// demand returns how many turns will be used within bookingSpan, if calls keep their pace.
// It errs low, since a turn that is booked and not used is lost to the fleet.
func (l *rateLimit) demand(now time.Time) int {
	foreseen := scale(l.used, bookingSpan) / max(now.Sub(l.asked), bookingSpan/2)
	return max(l.queue.Len(), int(min(foreseen, bookingSpan/l.interval)))
}

// book asks for turns in the background, unless a booking is under way or it is too early
// for one. It returns when the queue should look again if no answer has come.
func (l *rateLimit) book(now time.Time, wanted int, patience time.Duration) time.Time {
	if now.Before(l.askAt) {
		return l.askAt
	}
	if !l.asking {
		if now.Sub(l.asked) > abandonAfter { // a debt is too old to matter to the dependency
			l.held = max(l.held, 0)
		}
		wanted += max(-l.held, 0)
		l.asking, l.asked, l.used = true, now, 0
		go func() {
			l.ask(wanted, min(max(patience, 0), horizon), 0)
			l.update(func(time.Time) { l.asking = false })
		}()
	}
	return l.asked.Add(l.allowance)
}

// ask runs the script, which says what the arguments mean, and reports whether it was answered.
func (l *rateLimit) ask(wanted int, patience, pause time.Duration) bool {
	return l.run(rateScript, []string{l.key("rate"), l.key("members")}, l.receive,
		l.member, toMicros(l.interval), toMicros(l.saved(wanted > 1)), wanted, toMicros(patience), toMicros(bookingSpan),
		toMicros(pause), toMicros(max(memberMemory, scale(20, l.interval))))
}

// receive takes in the script's answer.
func (l *rateLimit) receive(reply []int64) {
	granted, wait, pause, total, members := int(reply[0]), fromMicros(reply[1]), fromMicros(reply[2]), reply[3], reply[4]
	l.local.Pause(pause)
	l.update(func(now time.Time) {
		l.heard = now
		l.usage.update(now, l.interval, int64(granted), total, members)
		if l.held <= 0 {
			repaid := min(-l.held, granted)
			l.held += granted
			l.next = now.Add(wait + scale(repaid, l.interval))
			l.expires = later(l.next, now).Add(shelfLife)
			if wait > horizon { // at random, so that no process always comes first
				l.askAt = l.next.Add(rand.N(horizon*9/10) - horizon)
			}
		}
		l.review(now)
	})
}
