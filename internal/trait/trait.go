// Package trait says what a type is by its methods. The generator asks it about the types in
// a signature, and the runtime about those that an interface hides, so that both agree.
package trait

import "slices"

// Methods says how a type has the method with the given name.
type Methods func(name string) Form

// A Form is what a method takes.
type Form uint8

// The forms.
const (
	Missing Form = iota
	TakesNothing
	TakesContext // and nothing else
	TakesBytes   // likewise
	TakesData
)

// Any reports whether the type has one of the named methods.
func (m Methods) Any(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return m(name) != Missing })
}

// command reports whether the type has the method, and that takes at most a context.
func (m Methods) command(name string) bool { return m(name) == TakesNothing || m(name) == TakesContext }

// IsTransaction recognises what has Commit and Rollback.
func (m Methods) IsTransaction() bool { return m.command("Commit") && m.command("Rollback") }

// IsReader recognises an io.Reader.
func (m Methods) IsReader() bool { return m("Read") == TakesBytes }

// IsWriter recognises an io.Writer.
func (m Methods) IsWriter() bool { return m("Write") == TakesBytes }

// IsUsedUp recognises what a second attempt cannot use as it is.
func (m Methods) IsUsedUp() bool {
	return m.IsTransaction() || m.IsReader() || m.IsWriter() || m.Any("RecvMsg")
}

// IsService recognises a logger, a context, an HTTP client, and what is read or written only at an
// offset. Attempts can share one, and the readers, writers and functions in it are not their data.
func (m Methods) IsService() bool {
	logs := slices.ContainsFunc([]string{"Printf", "Infof", "Logf", "Log", "Info", "Warn"}, func(name string) bool {
		return m(name) == TakesData
	})
	return logs || m.Any("Enabled") && m.Any("Handle", "Check") || m.Any("Deadline") && m.Any("Done") ||
		m.Any("RoundTrip", "CloseIdleConnections") || m.Any("ReadAt", "WriteAt") && !m.Any("Read", "Write")
}

// IsConn recognises a network connection. What holds one is a client of its server, unless it
// has WriteMessage, as a WebSocket has.
func (m Methods) IsConn() bool { return m.Any("LocalAddr") }

// Ends returns the methods that end a value, in the order in which to call them. On a
// machine or a ticket, Stop, Cancel, Rollback or Close(ctx) would be a write. So those count
// only beside a method that shows a transaction, a stream or a connection.
func (m Methods) Ends() (names []string) {
	if m.IsTransaction() {
		names = append(names, "Rollback")
	}
	stream := m.Any("Read", "Next", "Recv", "ResultChan")
	switch {
	case m("Close") == TakesNothing, m.command("Close") && (stream || m.Any("Ping")):
		return append(names, "Close")
	case stream && m.command("Stop"):
		return append(names, "Stop")
	case m.Any("Recv") && m("Cancel") == TakesNothing:
		return append(names, "Cancel")
	}
	return names
}
