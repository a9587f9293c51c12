package inspect

import "slices"

// A Few is a list whose first elements need no allocation. The zero value is empty.
type Few[T any] struct {
	first [6]T
	used  int // of first
	rest  []T
}

// Add appends v.
func (f *Few[T]) Add(v T) {
	if f.used == len(f.first) {
		f.rest = append(f.rest, v)
		return
	}
	f.first[f.used] = v
	f.used++
}

// All returns a copy of the elements.
func (f *Few[T]) All() []T { return slices.Concat(f.first[:f.used], f.rest) }
