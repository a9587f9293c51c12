// Package keys makes the idempotency keys of calls and of the calls inside them.
// Servers store these keys, so the bytes that derive returns never change.
package keys

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
)

// Keys are the keys of one call. A nil *Keys has none.
type Keys struct {
	key    string  // what its attempts send
	seed   string  // what the keys of nested calls derive from
	method string  // also goes into those, since two methods may be given one key parameter
	random bool    // nothing can make the key again
	claim  *claim  // the caller's key, on its way to a method that takes one
	ledger *ledger // shared with the calls around it and inside it
}

// Key returns the key that the call's attempts send, or "".
func (k *Keys) Key() string {
	if k == nil {
		return ""
	}
	return k.key
}

// Random reports whether a second call could not be given the same key.
func (k *Keys) Random() bool { return k != nil && k.random }

// A claim gives the caller's key to the first operation that asks for it.
type claim struct {
	key   string
	owner atomic.Pointer[string]
}

func (c *claim) keyFor(operation string) string {
	if c.owner.CompareAndSwap(nil, &operation) || *c.owner.Load() == operation {
		return c.key
	}
	return operation
}

// For returns the keys of a call of method, made under outer, which may be nil.
// param is its key parameter, and auto says that it is marked key=auto.
func For(method, param string, auto bool, outer *Scope) *Keys {
	switch {
	case param != "":
		return outermost(Keys{key: param, seed: param, method: method}, true)
	case outer != nil:
		k := outer.next(method, auto)
		if k.ledger == nil {
			return outermost(*k, true)
		}
		return k
	case auto:
		key := rand.Text()
		return outermost(Keys{key: key, seed: key, method: method, random: true}, false)
	}
	return nil
}

// A Scope hands out keys to the calls made in one attempt or one fallback, or with
// a key of the caller's. It is safe for concurrent use.
type Scope struct {
	*Keys
	failed *Keys // of the call that this is the fallback of

	mu       sync.Mutex
	ordinals map[string]int // how often each method has been called
	foreign  map[string]int // the place of each key that clients have put on its requests
	replaced bool           // a call has been given the failed one's keys
}

// Supplied returns the scope of a key that the caller chose.
func Supplied(key string) *Scope {
	return &Scope{Keys: &Keys{key: key, seed: key, claim: &claim{key: key}}}
}

// Fallback returns the scope for the call's fallback. A fallback runs in some
// attempts of an outer call and not in others, so its calls must take no place in
// the outer order. The first call of a method with the same name is taken for the
// same operation by another way, and gets the same keys.
func (k *Keys) Fallback(method string) *Scope {
	own := *k
	own.method = "fallback of " + method
	return &Scope{Keys: &own, failed: k}
}

func (s *Scope) next(method string, auto bool) *Keys {
	ordinal := 0
	if supplied := s.claim != nil && s.key != ""; !supplied {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.failed != nil && s.failed.claim == nil && !s.replaced && bareName(method) == bareName(s.failed.method) {
			s.replaced = true
			return s.failed
		}
		if s.ordinals == nil {
			s.ordinals = map[string]int{}
		}
		s.ordinals[method]++
		ordinal = s.ordinals[method]
	}
	key := derive(s.seed, s.method, method, ordinal)
	if s.claim != nil {
		if !auto {
			return &Keys{seed: key, claim: s.claim, ledger: s.ledger}
		}
		key = s.claim.keyFor(key)
	}
	return &Keys{key: key, seed: key, method: method, random: s.failed.Random(), ledger: s.ledger}
}

func bareName(method string) string { return method[strings.LastIndexByte(method, '.')+1:] }

func derive(seed, outer, method string, ordinal int) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %d", seed, outer, method, ordinal))
	return hex.EncodeToString(sum[:16])
}
