package classify

import "reflect"

// docker judges the errors of Docker and containerd, whose kinds are empty methods.
func docker(n node) finding {
	switch n.err.(type) { //nolint:errorlint // each node is looked at alone
	case interface{ Unavailable() }:
		return transient
	case interface{ ResourceExhausted() }:
		return throttled
	}
	// Of an HTTP status the client keeps only such a kind, in a field that cannot be
	// read. Its type can.
	kind := n.field("errDef")
	if kind.Kind() != reflect.Interface || kind.IsNil() {
		return finding{}
	}
	switch reflect.Zero(kind.Elem().Type()).Interface().(type) {
	case interface{ Unavailable() }, interface{ System() }: // 503, and any other 5xx but 501
		return transient
	case interface{ ResourceExhausted() }:
		return throttled
	}
	return permanent
}
