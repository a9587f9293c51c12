package guard

import "sync/atomic"

// A Method is what stays of a method's guards when its settings change.
type Method struct {
	Name          string
	Wrapper       *Wrapper
	MaxPartitions int
	Passed        [Kinds]Guard // by options, so all partitions have these, and not a copy each

	Own        atomic.Pointer[Set] // for calls that name no partition
	Partitions atomic.Value        // package partition's, once a call has named one
}

// A Wrapper is what the methods that are made together have in common.
type Wrapper struct {
	Slot
	Copies atomic.Value // package partition's
}

// A Decorator may put guards of its own around those of a method or a partition, by changing Active.
type Decorator func(*Set)

// A Partitioner is an argument that names a partition.
type Partitioner interface {
	// Pin returns the partition's guards, which m keeps until they are unpinned.
	Pin(m *Method, text string) (*Set, Pin)
}

// A Pin keeps a partition from being forgotten.
type Pin interface{ Unpin() }
