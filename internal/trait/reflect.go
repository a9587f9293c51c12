package trait

import (
	"context"
	"reflect"
	"sync"
)

// A Set is those of a type's methods that this package asks about.
type Set map[string]reflect.Method

var sets sync.Map // of reflect.Type to Set

// SetOf returns the methods of t.
func SetOf(t reflect.Type) Set {
	if known, ok := sets.Load(t); ok {
		return known.(Set)
	}
	s := Set{}
	add := func(m reflect.Method, _ bool) { s[m.Name] = m }
	// Were MethodByName given a variable, the linker would keep every method in the program.
	add(t.MethodByName("Cancel"))
	add(t.MethodByName("Check"))
	add(t.MethodByName("Close"))
	add(t.MethodByName("CloseIdleConnections"))
	add(t.MethodByName("Commit"))
	add(t.MethodByName("Deadline"))
	add(t.MethodByName("Done"))
	add(t.MethodByName("Enabled"))
	add(t.MethodByName("Handle"))
	add(t.MethodByName("Info"))
	add(t.MethodByName("Infof"))
	add(t.MethodByName("LocalAddr"))
	add(t.MethodByName("Log"))
	add(t.MethodByName("Logf"))
	add(t.MethodByName("Next"))
	add(t.MethodByName("Ping"))
	add(t.MethodByName("Printf"))
	add(t.MethodByName("Read"))
	add(t.MethodByName("ReadAt"))
	add(t.MethodByName("Recv"))
	add(t.MethodByName("RecvMsg"))
	add(t.MethodByName("ResultChan"))
	add(t.MethodByName("Rollback"))
	add(t.MethodByName("RoundTrip"))
	add(t.MethodByName("Stop"))
	add(t.MethodByName("Warn"))
	add(t.MethodByName("Write"))
	add(t.MethodByName("WriteAt"))
	add(t.MethodByName("WriteMessage"))
	sets.Store(t, s)
	return s
}

// Of returns the methods of t.
func Of(t reflect.Type) Methods {
	s, first := SetOf(t), 1
	if t.Kind() == reflect.Interface { // whose methods have no receiver
		first = 0
	}
	return func(name string) Form {
		switch sig := s[name].Type; {
		case sig == nil:
			return Missing
		case sig.NumIn() == first:
			return TakesNothing
		case sig.NumIn() > first+1:
		case sig.In(first) == reflect.TypeFor[context.Context]():
			return TakesContext
		case sig.In(first) == reflect.TypeFor[[]byte]():
			return TakesBytes
		}
		return TakesData
	}
}
