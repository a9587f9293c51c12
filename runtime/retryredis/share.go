package retryredis

import (
	"cmp"
	"log/slog"
	"reflect"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/retrygen/retrygen/runtime/internal/guard"
	"github.com/retrygen/retrygen/runtime/internal/option"
	"github.com/retrygen/retrygen/runtime/retry"
)

// Share returns an option that shares a wrapper's rate limits, budgets and open
// breakers with every process that gives the same name. Use a name for each
// dependency, or for each account that has a quota of its own there.
//
// The option serves any number of wrappers, and needs no closing. It sends nothing
// until a call needs Redis, and never closes rdb. The loss of Redis is logged to the
// logger of [retry.WithLogger], or else to the default one.
//
// Share panics if rdb is nil or name is empty.
func Share(rdb redis.UniversalClient, name string) retry.Option {
	if v := reflect.ValueOf(rdb); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		panic("retryredis: Share needs a client")
	}
	if name == "" {
		panic("retryredis: Share needs a name")
	}
	return retry.Option(option.New(option.Decorator(linkFor(rdb, name).share)))
}

// slots guards the value of every [guard.Slot].
var slots sync.Mutex

// share puts the fleet's guards in place of those of a method or a partition.
func (l *link) share(owner option.Owner, s *guard.Set) {
	slots.Lock()
	defer slots.Unlock()
	names := kept(owner.Wrapper.Shared(), l, func() *[guard.Kinds]groups { return new([guard.Kinds]groups) })
	for kind, local := range s.Local {
		var g *group
		if local, ok := local.(sharable); ok && isOurs(local) {
			shared := kept(local.Shared(), l, func() sharedGuard {
				p := peer{link: l, logger: owner.Logger, group: names[kind].add(), digest: s.Digest}
				if s != s.Own { // a partition's guards are named after its method's
					p.group = s.Own.Active[kind].(sharedGuard).named()
				}
				return decorate(p, local)
			})
			s.Active[kind], g = shared, shared.named()
		}
		if s == s.Own {
			names[kind].assign(owner.Method, g)
		}
	}
}

// A sharable is a guard that has a slot.
type sharable interface{ Shared() *guard.Slot }

// A sharedGuard is the fleet's guard around a local one.
type sharedGuard interface {
	guard.Guard
	named() *group
}

// isOurs tells a guard that can be shared from a breaker of the user's own.
func isOurs(local sharable) bool {
	_, breaker := local.(guard.Breaker)
	_, opener := local.(guard.Opener)
	return opener || !breaker
}

func decorate(p peer, local sharable) sharedGuard {
	switch local := local.(type) {
	case *guard.RateLimit:
		return newRateLimit(p, local)
	case *guard.Budget:
		return newBudget(p, local)
	}
	return newBreaker(p, local.(guard.Opener))
}

// kept returns what slot holds for l, and creates it the first time. So there is one
// shared guard for a local one, however many methods have it and however often their
// settings change, and the two are collected together.
func kept[T any](slot *guard.Slot, l *link, create func() T) T {
	type entry struct {
		link  *link
		value T
	}
	entries, _ := slot.Value.([]entry)
	for _, e := range entries {
		if e.link == l {
			return e.value
		}
	}
	value := create()
	entries = append(entries, entry{l, value})
	slot.Value = entries
	return value
}

// A peer is how one shared guard reaches its keys.
type peer struct {
	link   *link
	logger *slog.Logger // nil for the default
	group  *group
	digest string // of the partition's value, if it has one
}

func (p *peer) named() *group { return p.group }

// key returns the guard's key of the given kind.
func (p *peer) key(kind string) string {
	key := p.link.prefix + kind + ":" + p.group.name()
	if p.digest != "" {
		key += ":" + p.digest
	}
	return key
}

// send starts a round trip: see [link.send].
func (p *peer) send(t trip) <-chan struct{} {
	return p.link.send(cmp.Or(p.logger, slog.Default()), t)
}

// tell is send for news that must not be lost. If it does not get through, again runs
// when the link is up.
func (p *peer) tell(t trip, again func()) <-chan struct{} {
	if !p.link.up() {
		p.link.owe(p, again)
		return finished()
	}
	t.over = func(answered bool) {
		if !answered {
			p.link.owe(p, again)
		}
	}
	return p.send(t)
}

// finished stands for a round trip that was not made.
func finished() <-chan struct{} {
	done := make(chan struct{})
	close(done)
	return done
}
