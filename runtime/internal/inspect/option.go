package inspect

import (
	"errors"
	"reflect"
)

var errOption = errors.New("an option may have set a reader or a writer")

// isOption recognises a function that is handed only a pointer, which is there to be changed.
func isOption(t reflect.Type) bool {
	return t.Kind() == reflect.Func && t.NumIn() == 1 && t.In(0).Kind() == reflect.Pointer
}

// applyOption applies option to blank settings, if those have room for a reader or a writer.
// Nothing else can see into a closure.
func applyOption(option reflect.Value) error {
	if !isOption(option.Type()) || !shapeOf(option.Type().In(0)).declares {
		return nil
	}
	if !option.CanInterface() {
		return errOption
	}
	settings := reflect.New(option.Type().In(0).Elem())
	makeMaps(settings.Elem())
	func() {
		defer func() { _ = recover() }() // it needs what the client would have filled in
		option.Call([]reflect.Value{settings})
	}()
	if Search(settings.Interface(), hidden) != nil {
		return errOption
	}
	return nil
}

// makeMaps lets an option that sets a header go on to set a body.
func makeMaps(settings reflect.Value) {
	for i := range fieldsOf(settings.Type()) {
		if field := settings.Field(i); field.Kind() == reflect.Map && field.CanSet() {
			field.Set(reflect.MakeMap(field.Type()))
		}
	}
}
