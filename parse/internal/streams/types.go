package streams

import (
	"go/types"
)

// isInteger accepts a nil t.
func isInteger(t types.Type) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsInteger != 0 && basic.Kind() != types.Uintptr
}

// holdsAll reports whether to is a string or an integer that can hold every value of the type of.
func holdsAll(to, of types.Type) bool {
	a, _ := to.Underlying().(*types.Basic)
	b, _ := of.Underlying().(*types.Basic)
	switch {
	case a == nil || b == nil:
		return false
	case !isInteger(a) || !isInteger(b) || a.Kind() == b.Kind():
		return a.Kind() == b.Kind()
	}
	room, need := types.SizesFor("gc", "386").Sizeof(a), types.SizesFor("gc", "amd64").Sizeof(b)
	if a.Info()&types.IsUnsigned == b.Info()&types.IsUnsigned {
		return room >= need
	}
	return b.Info()&types.IsUnsigned != 0 && room > need
}
