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
	turns []time.Time // booked and not used, in order
	free  time.Time   // the fleet has no turn left before this
	askAt time.Time   // and none within the horizon before about this
	heard time.Time   // when Redis last answered
	usage usage

	asking    bool
	asked     time.Time     // when the latest booking was sent
	allowance time.Duration // how long the queue's most hurried attempt may wait for it
	used      int           // turns since then

	// borrowed counts up to a second's worth of turns that went ahead of an answer, as when
	// a new process is slow to connect. They are paid from the next that are booked.
	borrowed int
}

// reportPause tells the fleet what is left of the pause.
func (l *rateLimit) reportPause() {
	l.mu.Lock()
	left := time.Until(l.paused)
	l.mu.Unlock()
	if left > 0 && !l.ask(0, 0, left) {
		l.link.owe(&l.peer, l.reportPause)
	}
}

// ask runs the script, which says what the arguments mean, and reports whether it was answered.
func (l *rateLimit) ask(wanted int, patience, pause time.Duration) bool {
	return l.link.up() && l.run(rateScript, []string{l.key("rate"), l.key("members")}, l.receive,
		l.member, toMicros(l.interval), toMicros(l.saved()), wanted, toMicros(patience), toMicros(bookingSpan),
		toMicros(pause), toMicros(max(memberMemory, scale(20, l.interval))))
}

// The methods below need mu.

// alone reports whether the queue must do without Redis.
func (l *rateLimit) alone(now time.Time) bool {
	return !l.link.up() || l.asking && now.Sub(l.asked) >= l.allowance
}

// dropStale forgets the turns that are long past or lie within a pause. The end of a
// pause is known only to within a round trip, so a turn just before it is kept.
func (l *rateLimit) dropStale(now time.Time) {
	oldest := later(now.Add(-shelfLife), l.paused.Add(-timerSlack))
	for len(l.turns) > 0 && l.turns[0].Before(oldest) {
		l.turns = l.turns[1:]
	}
}

// book asks for the turns that the queue will soon need, or else for news of a pause
// before an old booking is used.
func (l *rateLimit) book(now time.Time) {
	if l.asking || !l.link.up() {
		return
	}
	if now.Sub(l.asked) > abandonAfter {
		l.borrowed = 0 // too long ago to matter to the dependency
	}
	held, soon := len(l.turns), now.Add(bookingSpan)
	wanted, patience := 0, time.Duration(0)
	short := held == 0 || held < l.queue.Len() && !l.turns[held-1].After(soon) && now.Sub(l.asked) >= bookingSpan/2
	switch {
	case short && !now.Before(l.askAt):
		place := l.queue.Front()
		for range held {
			place = place.Next()
		}
		wanted = max(l.queue.Len()-held, l.foreseen(now)) + l.borrowed
		patience = min(max(place.Value.(*waiter).latest.Sub(now), 0), horizon)
	case held == 0, l.turns[0].After(soon), later(l.turns[0], now).Sub(l.heard) <= shelfLife:
		return
	}

	l.asking, l.asked, l.used = true, now, 0
	go func() {
		l.ask(wanted, patience, 0)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.asking = false
		l.review()
	}()
}

// foreseen returns how many turns will be used within bookingSpan, if calls keep their
// pace. It errs low, since a turn that is booked and not used is lost to the fleet.
func (l *rateLimit) foreseen(now time.Time) int {
	spans := max(float64(now.Sub(l.asked))/float64(bookingSpan), 0.5)
	return min(int(float64(l.used)/spans), int(bookingSpan/l.interval))
}

// receive takes in an answer, and locks mu itself.
func (l *rateLimit) receive(reply []int64) {
	granted, wait, pause, total, members := reply[0], fromMicros(reply[1]), fromMicros(reply[2]), reply[3], reply[4]
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	first := now.Add(wait)
	l.heard, l.free = now, first.Add(scale(float64(granted), l.interval))
	if l.askAt = now; l.free.Sub(now) > horizon { // at random, so that no process always comes first
		l.askAt = l.free.Add(-horizon + rand.N(horizon*9/10))
	}
	l.usage.update(now, l.interval, granted, total, members)
	if pause > 0 {
		l.local.Pause(pause)
		l.paused = later(l.paused, now.Add(pause))
	}
	repaid := min(int64(l.borrowed), granted)
	if l.borrowed -= int(repaid); !l.asking { // the turns come too late to use
		l.review()
		return
	}
	for i := repaid; i < granted; i++ {
		turn := later(first.Add(scale(float64(i), l.interval)), now)
		if held := len(l.turns); held > 0 {
			turn = later(turn, l.turns[held-1])
		}
		l.turns = append(l.turns, turn)
	}
}
