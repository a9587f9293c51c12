package values

import (
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/parse/internal/shape"
)

// isService recognises a logger, a context, an HTTP client or a protobuf message, whose
// readers, writers and callbacks are not one call's.
func (f *Finder) isService(t types.Type) bool {
	return f.shape(t).IsService() || isMessage(t) || shape.Is(shape.Target(t), "crypto/tls", "Config")
}

// isOthers reports whether others may be using a value of type t, so that the runtime
// does not look inside it.
func (f *Finder) isOthers(t types.Type) bool {
	return f.isService(t) || shape.HasLock(t) || f.isClient(t) || isHTTP(t)
}

func (f *Finder) isClient(t types.Type) bool {
	return !f.shape(t).Any("WriteMessage") &&
		shape.HasField(t, func(field types.Type) bool { return f.shape(field).IsConn() })
}

func isHTTP(t types.Type) bool { return shape.PointsTo(t, "net/http", "Request", "Response") }

func isMessage(t types.Type) bool {
	return shape.IsMessage(t) || slices.ContainsFunc(methodsOf(t), func(m *types.Func) bool {
		return m.Name() == "ProtoReflect" || m.Name() == "ProtoMessage"
	})
}

// isData reports whether t points to what may be read and copied.
func (f *Finder) isData(t types.Type) bool {
	hidden := func(v *types.Var) bool { return !f.Sees(v) }
	return shape.Pointee(t) != nil && !f.isOthers(t) && !slices.ContainsFunc(shape.FieldsOf(t), hidden)
}

// methodsOf returns those of an interface. Unless it has only one, the loader has resolved
// no types in them but the standard library's contexts, readers and requests.
func methodsOf(t types.Type) []*types.Func {
	if iface, ok := t.Underlying().(*types.Interface); ok {
		return slices.Collect(iface.Methods())
	}
	return nil
}

func kindIf(k kind, found bool) kind {
	if found {
		return k
	}
	return nothing
}
