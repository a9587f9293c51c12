// Package trait says what a type is by its methods. The generator asks it about the types in
// a signature, and the runtime about those that an interface hides, so that both agree.
package trait

import (
	"context"
	"reflect"
	"slices"
)

// Methods says how a type has the method with the given name.
type Methods func(name string) Form

// A Form is what a method takes.
type Form uint8

// The forms.
const (
	Missing Form = iota
	TakesNothing
	TakesContext // and nothing else
	TakesData
)

// Any reports whether the type has one of the named methods.
func (m Methods) Any(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return m(name) != Missing })
}

// command reports whether the type has the method, and that takes at most a context.
func (m Methods) command(name string) bool { return m(name) == TakesNothing || m(name) == TakesContext }

// IsTransaction recognises what has Commit and Rollback.
func IsTransaction(m Methods) bool { return m.command("Commit") && m.command("Rollback") }

// Ends returns the methods that end a value, in the order in which to call them. On a
// machine or a ticket, Stop, Cancel, Rollback or Close(ctx) would be a write. So those count
// only beside a method that shows a transaction, a stream or a connection.
func Ends(m Methods) (names []string) {
	if IsTransaction(m) {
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

// Of returns the methods of a concrete type.
func Of(t reflect.Type) Methods {
	return func(name string) Form {
		switch sig := Method(t, name).Type; {
		case sig == nil:
			return Missing
		case sig.NumIn() == 1:
			return TakesNothing
		case sig.NumIn() == 2 && sig.In(1) == reflect.TypeFor[context.Context]():
			return TakesContext
		}
		return TakesData
	}
}

// Method is t.MethodByName for the names that this package asks about. Were that given a
// variable, the linker would keep every method in the program.
func Method(t reflect.Type, name string) (m reflect.Method) {
	switch name {
	case "Cancel":
		m, _ = t.MethodByName("Cancel")
	case "Close":
		m, _ = t.MethodByName("Close")
	case "Commit":
		m, _ = t.MethodByName("Commit")
	case "Next":
		m, _ = t.MethodByName("Next")
	case "Ping":
		m, _ = t.MethodByName("Ping")
	case "Read":
		m, _ = t.MethodByName("Read")
	case "Recv":
		m, _ = t.MethodByName("Recv")
	case "ResultChan":
		m, _ = t.MethodByName("ResultChan")
	case "Rollback":
		m, _ = t.MethodByName("Rollback")
	case "Stop":
		m, _ = t.MethodByName("Stop")
	}
	return m
}
