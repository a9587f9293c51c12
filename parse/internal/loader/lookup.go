package loader

import (
	"fmt"
	"go/types"
	"slices"
)

// shapeMembers are the methods and fields by which the generator recognises a
// type. They are loaded for every type. To ask Lookup about another, add it here.
var shapeMembers = []string{
	"Error", "String", "StatusCode", "Header", "Body", "SetErr",
	"Deadline", "Done", "Err", "Value", "Context", "WithContext",
	"Read", "ReadAt", "ReadByte", "ReadRune", "WriteTo", "Seek", "Reset", "Rewind", "Write", "WriteAt", "WriteByte", "WriteString",
	"Close", "Stop", "Commit", "Rollback", "Cancel", "Ping", "ResultChan",
	"Printf", "Infof", "Logf", "Log", "Info", "Warn", "Enabled", "Handle", "Check",
	"RoundTrip", "CloseIdleConnections", "LocalAddr", "WriteMessage",
	"Next", "NextPart", "Decode", "Scan", "Recv", "RecvMsg", "Send", "SendMsg", "CloseAndRecv",
}

// Lookup returns the exported field or method of a value of type t, or nil, and
// the embedded fields on the way to it as types.LookupFieldOrMethod does.
//
// It panics unless name is among shapeMembers, since "t has no such method" would
// be a guess, and a wrong one makes a wrapper unsafe.
func Lookup(t types.Type, name string) (obj types.Object, index []int) {
	mustBeLoaded(name, slices.Contains(shapeMembers, name))
	obj, index, _ = types.LookupFieldOrMethod(t, false, nil, name)
	return obj, index
}

// Select is Lookup for a name that a directive gives: it finds what v.name means
// in p, for a variable v of type t. It panics unless LookFor was given the name.
func (p *Package) Select(t types.Type, name string) (obj types.Object, index []int) {
	mustBeLoaded(name, p.program.wanted[name])
	obj, index, _ = types.LookupFieldOrMethod(t, true, p.Check(), name)
	return obj, index
}

// AssignableTo is types.AssignableTo, for a target that is part of what NeedValue
// asked for. It panics if the target has a method that was not looked for.
func (p *Package) AssignableTo(t, target types.Type) bool {
	if iface, ok := target.Underlying().(*types.Interface); ok {
		for m := range iface.Methods() {
			mustBeLoaded(m.Name(), p.program.wanted[m.Name()])
		}
	}
	return types.AssignableTo(t, target)
}

// ExportedMethods returns the exported methods of the named type of p, promoted ones too, sorted
// by name, with the generic ones apart. It panics unless NeedInterface asked for that type.
func (p *Package) ExportedMethods(typeName string) (methods, generic []*types.Func) {
	mustBeLoaded(typeName+".*", p.needed[typeName]&whole != 0)
	for m := range types.NewMethodSet(p.Check().Scope().Lookup(typeName).Type()).Methods() {
		switch fn := m.Obj().(*types.Func); {
		case !fn.Exported():
		case p.program.methods[fn.Pos()].isGeneric():
			generic = append(generic, fn)
		default:
			methods = append(methods, fn)
		}
	}
	return methods, generic
}

func mustBeLoaded(name string, loaded bool) {
	if !loaded {
		panic(fmt.Sprintf("loader: methods named %q are not loaded; add the name to shapeMembers, or call LookFor or NeedInterface", name))
	}
}
