package retryredis

import (
	"math"
	"time"
)

// usage follows how much of a rate limit this process and the whole fleet have used of
// late. The zero value is a process that is alone.
type usage struct {
	at      time.Time // of the latest answer
	total   int64     // the fleet's count of turns then
	members int64

	// Turns, of which the older count for less.
	own, fleet, possible float64
}

// update takes in an answer that granted so many turns.
func (u *usage) update(now time.Time, interval time.Duration, granted, total, members int64) {
	// The count starts again when Redis has lost the key.
	if turns := total - u.total; u.members > 0 && turns >= granted {
		passed := float64(now.Sub(u.at)) / float64(interval)
		weight := math.Exp(-passed / max(1/interval.Seconds(), 20))
		u.own = u.own*weight + float64(granted)
		u.fleet = u.fleet*weight + float64(turns)
		u.possible = u.possible*weight + passed
	}
	u.at, u.total, u.members = now, total, members
}

// share returns the part of the limit that this process may use without Redis: what it
// used, and an even split of what nobody did. The shares of a fleet add up to one, but
// for a little that keeps a process which had no turns from having none for good.
func (u *usage) share() float64 {
	whole, even := max(u.fleet, u.possible, 1), 1/float64(max(u.members, 1))
	return max((u.own+(whole-u.fleet)*even)/whole, even/10)
}
