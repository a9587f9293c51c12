package retryredis

import (
	"crypto/rand"
	"log/slog"
	"reflect"
	"sync"
	"time"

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
		if local, ok := local.(sharable); ok {
			shared := kept(local.Shared(), l, func() sharedGuard {
				p := peer{link: l, logger: owner.Logger, group: &group{all: &names[kind]}, digest: s.Digest}
				if own, ok := s.Own.Active[kind].(sharedGuard); ok { // a partition's guards are named after its method's
					p.group = own.named()
				}
				return decorate(p, local)
			})
			if shared != nil {
				s.Active[kind], g = shared, shared.named()
			}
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

// decorate returns nil for a guard of the user's own.
func decorate(p peer, local sharable) sharedGuard {
	switch local := local.(type) {
	case *guard.RateLimit:
		return &rateLimit{peer: p, local: local, interval: min(max(local.Interval, 1), forever), member: rand.Text()}
	case *guard.Budget:
		return &budget{peer: p, local: local, paid: time.Now()}
	case guard.Opener:
		return &breaker{Opener: local, peer: p, created: time.Now()}
	}
	return nil
}

// kept returns what slot holds for l, and creates it the first time. So there is one
// shared guard for a local one, however many methods have it and however often their
// settings change, and the two are collected together.
func kept[T any](slot *guard.Slot, l *link, create func() T) T {
	if slot.Value == nil {
		slot.Value = map[*link]T{}
	}
	byLink := slot.Value.(map[*link]T)
	if _, ok := byLink[l]; !ok {
		byLink[l] = create()
	}
	return byLink[l]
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
