package retryredis

import (
	"cmp"
	"crypto/rand"
	"log/slog"
	"net/url"
	"reflect"
	"runtime"
	"sync"
	"time"
	"weak"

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
	return retry.Option(option.New(guard.Decorator(linkFor(rdb, name).share)))
}

// sharing guards links, all groups, and the value of every [guard.Slot].
var sharing sync.Mutex

type linkKey struct {
	rdb  redis.UniversalClient
	name string
}

// links has the links that are in use, so that however many options a process makes, it
// finds out once that Redis is down.
var links = map[linkKey]weak.Pointer[link]{}

func linkFor(rdb redis.UniversalClient, name string) *link {
	l := &link{rdb: rdb, name: name, prefix: "retrygen:v1:{" + url.QueryEscape(name) + "}:", maxWait: maxWait}
	if !reflect.ValueOf(rdb).Comparable() {
		return l
	}
	sharing.Lock()
	defer sharing.Unlock()
	key := linkKey{rdb, name}
	if existing := links[key].Value(); existing != nil {
		return existing
	}
	links[key] = weak.Make(l)
	runtime.AddCleanup(l, forgetLink, key)
	return l
}

func forgetLink(key linkKey) {
	sharing.Lock()
	defer sharing.Unlock()
	if links[key].Value() == nil {
		delete(links, key)
	}
}

// share puts the fleet's guards in place of those of a method or a partition.
func (l *link) share(s *guard.Set) {
	sharing.Lock()
	defer sharing.Unlock()
	names := kept(s.Method.Wrapper.Shared(), l, new([guard.Kinds]groups))
	for kind, local := range s.Local {
		p := peer{l, s.Own.Logger, &group{&names[kind], "@unnamed"}, s.Digest}
		if own, ok := s.Own.Active[kind].(sharedGuard); ok { // a partition's guards are named after its method's
			p.group = own.named()
		}
		var g *group
		if shared := decorate(p, local); shared != nil {
			s.Active[kind], g = shared, shared.named()
		}
		if s == s.Own {
			names[kind].assign(s.Method.Name, g)
		}
	}
}

// A sharedGuard is the fleet's guard around a local one.
type sharedGuard interface {
	guard.Guard
	named() *group
}

// decorate returns the fleet's guard around local, or nil for a guard that stays local.
func decorate(p peer, local guard.Guard) sharedGuard {
	switch local := local.(type) {
	case *guard.RateLimit:
		interval := min(max(local.Interval, 1), forever)
		return kept(local.Shared(), p.link, &rateLimit{peer: p, local: local, interval: interval, member: rand.Text()})
	case *guard.Budget:
		b := &budget{peer: p, local: local}
		b.paid.Store(time.Now().UnixMicro())
		return kept(local.Shared(), p.link, b)
	case guard.Opener:
		return kept(local.Shared(), p.link, &breaker{Opener: local, peer: p})
	}
	return nil
}

// kept returns what slot holds for l, which is fresh the first time. So there is one
// shared guard for a local one, however many methods have it and however often their
// settings change, and the two are collected together.
func kept[T any](slot *guard.Slot, l *link, fresh *T) *T {
	if slot.Value == nil {
		slot.Value = map[*link]*T{}
	}
	byLink := slot.Value.(map[*link]*T)
	byLink[l] = cmp.Or(byLink[l], fresh)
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
