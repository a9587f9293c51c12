// Package partition gives each value of an argument guards of its own.
package partition

import (
	"container/list"
	"hash/maphash"
	"strings"
	"sync"

	"github.com/retrygen/retrygen/runtime/internal/guard"
	"github.com/retrygen/retrygen/runtime/internal/redact"
)

// A table is one method's partitions. Past MaxPartitions it forgets the one that has been
// idle longest, and never one that a call is using. When the method's guards change, a
// partition's set is rebuilt at its next use.
type table struct {
	method *guard.Method
	copies *copies

	mu     sync.Mutex
	byID   map[valueID]*list.Element
	recent list.List // of *partition, the latest used first
}

type partition struct {
	table *table
	id    valueID
	set   *guard.Set
	calls int
}

// A valueID stands for a value, so that one of any length takes the same room. It has
// 128 bits from random seeds, which is too many for two values to meet.
type valueID [2]uint64

var seeds = [...]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// maxName is the most bytes of a value that events and logs show.
const maxName = 128

// Text is the [guard.Partitioner] for a plain string.
type Text struct{}

// Pin implements [guard.Partitioner].
func (Text) Pin(m *guard.Method, text string) (*guard.Set, guard.Pin) {
	return Value{Key: Key{Text: text}}.Pin(m, "")
}

// Pin implements [guard.Partitioner].
func (v Value) Pin(m *guard.Method, _ string) (*guard.Set, guard.Pin) {
	if m.Partitions.Load() == nil {
		m.Wrapper.Copies.CompareAndSwap(nil, &copies{all: map[copyKey]*guardCopy{}})
		t := &table{method: m, copies: m.Wrapper.Copies.Load().(*copies), byID: map[valueID]*list.Element{}}
		m.Partitions.CompareAndSwap(nil, t)
	}
	t := m.Partitions.Load().(*table)
	id := valueID{maphash.Comparable(seeds[0], v.Key), maphash.Comparable(seeds[1], v.Key)}
	if s, p := t.pin(id, nil); p != nil {
		return s, p
	}
	name := redact.Text(v.String()) // String may be the user's, so no lock is held
	if len(name) > maxName {
		name = strings.ToValidUTF8(name[:maxName], "") + "…"
	}
	return t.pin(id, &guard.Set{Partition: strings.Clone(name), Digest: v.Digest()})
}

// pin finds a known value. Given a set with its names, it also adds a new one.
func (t *table) pin(id valueID, named *guard.Set) (*guard.Set, *partition) {
	t.mu.Lock()
	defer t.mu.Unlock()
	place := t.byID[id]
	if place == nil {
		if named == nil {
			return nil, nil
		}
		place = t.recent.PushFront(&partition{table: t, id: id, set: t.newSet(named, id)})
		t.byID[id] = place
	}
	p := place.Value.(*partition)
	p.calls++
	t.trim()
	return p.current(), p
}

// Unpin implements [guard.Pin].
func (p *partition) Unpin() {
	t := p.table
	t.mu.Lock()
	defer t.mu.Unlock()
	p.calls--
	t.recent.MoveToFront(t.byID[p.id])
	t.trim()
}

// Sets returns the sets of all values that t remembers.
func (t *table) Sets() (sets []*guard.Set) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, place := range t.byID {
		sets = append(sets, place.Value.(*partition).current())
	}
	return sets
}

// current returns p's set, which it first rebuilds if the method's guards have changed.
func (p *partition) current() *guard.Set {
	if old := p.set; old.Outdated() {
		p.set = p.table.newSet(old, p.id)
		p.table.copies.release(old, p.id)
	}
	return p.set
}

// newSet returns a set with the names of another, and its own copies of the method's guards.
func (t *table) newSet(named *guard.Set, id valueID) *guard.Set {
	own := t.method.Own.Load()
	s := &guard.Set{
		Partition: named.Partition, Digest: named.Digest, Own: own, Method: t.method, Local: t.copies.acquire(own, id),
	}
	s.Seal()
	return s
}

func (t *table) trim() {
	place := t.recent.Back()
	for len(t.byID) > t.method.MaxPartitions && place != nil {
		p, newer := place.Value.(*partition), place.Prev()
		if p.calls == 0 {
			t.recent.Remove(place)
			delete(t.byID, p.id)
			t.copies.release(p.set, p.id)
		}
		place = newer
	}
}
