package keys

import (
	"cmp"
	"fmt"
	"reflect"
	"sync"
)

// A ledger is what the attempts of one outermost call have used their keys for.
type ledger struct {
	chosen bool // the keys go back to one that the caller chose

	mu       sync.Mutex
	operands map[string]uint64 // by key
	foreign  map[string]string // what a client sent first: by key and request, and by what it sends now
}

// maxOperands bounds the memory of a call that never ends.
const maxOperands = 1_000_000

// outermost returns k with a new ledger.
func outermost(k Keys, chosen bool) *Keys {
	both := &struct {
		Keys
		own ledger
	}{Keys: k}
	both.ledger, both.own.chosen = &both.own, chosen
	return &both.Keys
}

// Fits reports whether the call's key has had no other operands than these.
func (k *Keys) Fits(operands uint64) bool {
	l := k.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.operands == nil {
		l.operands = map[string]uint64{}
	}
	before, seen := l.operands[k.seed]
	if !seen && len(l.operands) < maxOperands {
		l.operands[k.seed] = operands
	}
	return !seen || before == operands
}

// Replace returns the key to send in place of one that a client has put on a request, since it may
// make a new one for each attempt. That is the call's own if the caller chose it. Otherwise it is the one
// that the client put on the first attempt's like request. ours says which.
func (s *Scope) Replace(theirs, request string) (key string, ours bool) {
	l := s.ledger
	if l == nil { // there is no call
		return theirs, false
	}
	s.mu.Lock()
	if s.foreign == nil {
		s.foreign = map[string]int{}
	}
	place := cmp.Or(s.foreign[theirs], len(s.foreign)+1)
	s.foreign[theirs], key = place, s.key
	if place > 1 {
		key = fmt.Sprint(key, "-", place)
	}
	s.mu.Unlock()

	if l.chosen {
		return key, true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.foreign == nil {
		l.foreign = map[string]string{}
	}
	if l.foreign[theirs] == "" { // or else it is the same in each attempt
		first := cmp.Or(l.foreign[key+" "+request], theirs)
		l.foreign[key+" "+request], l.foreign[theirs] = first, first
	}
	return l.foreign[theirs], false
}

// Hash returns a number other than 0 for the strings and integers in values, and in their exported fields.
func Hash(values []any) uint64 {
	h := hash(1)
	for _, v := range values {
		h.add(reflect.ValueOf(v), 10)
	}
	return uint64(h) | 1
}

// A hash is FNV-1a. Unlike hash/maphash, it lets what it reads stay on the stack.
type hash uint64

func (h *hash) mix(n uint64) { *h = (*h ^ hash(n)) * 1099511628211 }

func (h *hash) add(v reflect.Value, depth int) {
	switch kind := v.Kind(); {
	case depth == 0:
	case v.CanInt():
		h.mix(uint64(v.Int()))
	case v.CanUint():
		h.mix(v.Uint())
	case kind == reflect.Pointer:
		h.add(v.Elem(), depth-1)
	case kind == reflect.String, kind == reflect.Slice, kind == reflect.Array:
		h.mix(uint64(v.Len()))
		for i := range v.Len() {
			h.add(v.Index(i), depth-1)
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanInterface() {
				h.add(v.Field(i), depth-1)
			}
		}
	}
}
