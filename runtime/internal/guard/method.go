package guard

import "sync/atomic"

// A Method is what stays of a method's guards when its settings change.
type Method struct {
	Wrapper    *Wrapper
	Partitions atomic.Value // package partition's, once a call has named one
	own        atomic.Pointer[Set]
}

// A Wrapper is what the methods that are made together have in common.
type Wrapper struct {
	Slot
	Copies atomic.Value // package partition's
}

// A Config says how a method's partitions get their guards.
type Config struct {
	Common        [Kinds]bool // all partitions have this guard, and not a copy each
	MaxPartitions int
	Decorate      func(*Set) // may change the Active guards of each new Set; may be nil
}

// Configure puts the guards in force, and returns the set for calls that name no partition.
func (m *Method) Configure(guards [Kinds]Guard, c Config) *Set {
	s := &Set{Local: guards, Config: &c, method: m}
	s.Own = s
	s.Seal()
	m.own.Store(s)
	return s
}

// Own returns the latest result of Configure.
func (m *Method) Own() *Set { return m.own.Load() }

// A Partitioner is an argument that names a partition.
type Partitioner interface {
	// Pin returns the partition's guards, which m keeps until they are unpinned.
	Pin(m *Method, text string) (*Set, Pin)
}

// A Pin keeps a partition from being forgotten.
type Pin interface{ Unpin() }
