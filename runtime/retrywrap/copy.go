package retrywrap

import "cmp"

// Keep copies *arg with clone, and returns a function that puts the copy in its place. So a
// stream's first attempt has the caller's own argument, and later ones have it as it was then.
func Keep[T any](arg *T, clone func(T) T) (swap func()) {
	kept := clone(*arg)
	return func() { *arg = kept }
}

// Copy returns a pointer to a copy of *p, or nil. T must have no lock. It may be a protobuf
// message, whose cached size others may be writing: any value of that is right.
//
//go:norace
func Copy[T any](p *T) *T {
	if p == nil {
		return nil
	}
	own := *p
	return &own
}

// Own points *p to a [Copy] for an attempt that has to move it on, and reports whether it is not
// nil. It does nothing until something has been delivered.
func Own[T any](s *Stream, p **T) bool {
	if s.start != 0 {
		*p = cmp.Or(Copy(*p), new(T))
	}
	return *p != nil
}

// Detach is [Own] for a struct whose sink every attempt replaces.
func Detach[T any](_ *Stream, p **T) bool {
	*p = Copy(*p)
	return *p != nil
}
