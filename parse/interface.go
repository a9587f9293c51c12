package parse

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/loader"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/shape"
	"github.com/retrygen/retrygen/parse/internal/typesource"
	"github.com/retrygen/retrygen/parse/internal/values"
)

// maxMethods is the most methods that an interface may have.
const maxMethods = 20_000

// A builder makes the model of one annotated type.
type builder struct {
	*policy.Interface
	*annotated
	run      *run
	siblings map[*types.TypeName]*annotated
	values   *values.Finder

	holdsErrors bool // some method lacks only result-error to be guarded
}

// build reports whether the type can be wrapped at all.
func (b *builder) build() bool {
	name := b.Model.Name
	obj := b.Package.Scope().Lookup(name)
	if obj == nil || obj.Pos() != b.Pos {
		b.Errorf(b.Pos, "%s cannot be referred to; give the interface a name of its own", name)
		return false
	}
	t := obj.Type()
	iface, isInterface := t.Underlying().(*types.Interface)
	sig := shape.FuncOf(t)
	switch {
	case !shape.IsValid(shape.Deref(t)):
		b.reportInvalid(b.Loaded, b.spec, b.Pos, name)
		return false
	case !isInterface && b.directives == nil:
		return false // what is wrong with its comments has been reported
	case !isInterface && sig == nil && !b.spec.Assign.IsValid():
		b.Errorf(b.directives[0].Pos,
			"%s is not an interface; put the directive on an interface that has its methods", name)
		return false
	}

	b.Model.Pos, b.Model.Deprecated = b.Position(b.Pos), b.deprecation()
	b.typeParams(t)
	switch {
	case sig != nil:
		b.buildFunction(sig)
	case isInterface && !b.buildInterface(iface), !isInterface && !b.buildConcrete(t):
		return false
	}
	b.needBuiltins(b.Pos, name, "string")
	if b.Model.AskedAt.IsValid() {
		b.needBuiltins(b.Pos, name, "bool", "nil")
	}
	b.checkAsked(b.Model)
	b.CheckUsed()
	values.CheckTransaction(b.Interface, t)
	b.warn()
	return true
}

// buildInterface makes the model of an interface, and reports whether it can be wrapped.
func (b *builder) buildInterface(iface *types.Interface) bool {
	methods, places, complete := declarations(iface)
	switch name := b.Model.Name; {
	case !complete:
		b.reportInvalid(b.Loaded, b.spec, b.Pos, name)
	case !iface.IsMethodSet():
		b.Errorf(b.Pos, "%s is a constraint, so it has no values to wrap; annotate an interface that has only methods",
			name)
	case len(methods) > maxMethods:
		b.Errorf(b.Pos, "%s has more than %d methods; split it", name, maxMethods)
	default:
		methods = slices.DeleteFunc(methods, func(fn *types.Func) bool { return !b.Sees(fn) })
		b.Model.Sealed = len(methods) < len(places)
		b.prepare(methods, b.directives)
		for _, fn := range methods {
			doc, own := b.readMethod(places[fn.Id()])
			b.addMethod(fn, doc, own)
		}
		return true
	}
	return false
}

// prepare readies the builder for the given methods and their defaults.
func (b *builder) prepare(methods []*types.Func, defaults []*directive.Directive) {
	b.SetDefaults(methods, defaults)
	b.resolve(b.source.site, b.Defaults)
	b.values = values.NewFinder(b.Interface, methods)
}

// warn reports what generates, but guards less than its author would expect.
func (b *builder) warn() {
	if slices.ContainsFunc(b.Model.Methods, func(m *model.Method) bool { return m.Policy != nil || m.Wrapped != nil }) {
		b.Warn()
		return
	}
	fix := "give it a method that returns an error, or remove its directives"
	if b.holdsErrors {
		fix = "add //retry:result-error, since its results keep their errors inside"
	}
	b.Warnf(b.Pos, "%s has no guarded method, so every call goes straight through; %s",
		b.Model.Name, fix)
}

// reportInvalid reports the type errors inside node, or else a general one at pos.
func (b *builder) reportInvalid(pkg *loader.Package, node ast.Node, pos token.Pos, what string) {
	found := false
	for _, e := range pkg.TypeErrors {
		if encloses(node, e.Pos) {
			found = true
			b.Errorf(e.Pos, "%s; fix it, since the wrapper must name this type", e.Msg)
		}
	}
	if !found {
		b.Errorf(pos, "%s uses a type that does not compile, comes from C or is in a missing module; "+
			"run go vet to see which, or give a C type a Go name", what)
	}
}

func (b *builder) typeParams(t types.Type) {
	for p := range typeParamsOf(t).TypeParams() {
		constraint, err := b.WriteType(p.Constraint())
		if errors.Is(err, typesource.ErrInvalid) {
			b.reportInvalid(b.Loaded, b.spec.TypeParams, p.Obj().Pos(), p.Obj().Name())
		} else if err != nil {
			b.Errorf(p.Obj().Pos(), "the constraint cannot be written again: %v; give it a name", err)
		}
		b.Model.TypeParams = append(b.Model.TypeParams, model.Var{Name: p.Obj().Name(), Type: constraint})
	}
}

// buildFunction makes the model of a function type, which is its own only method.
func (b *builder) buildFunction(sig *types.Signature) {
	b.Model.Kind = model.Function
	fn := types.NewFunc(b.Pos, b.Package, b.Model.Name, sig)
	var onType, onMethod []*directive.Directive
	for _, d := range b.directives {
		if d.Name == "wrap" {
			onType = append(onType, d)
		} else {
			onMethod = append(onMethod, d)
		}
	}
	b.prepare([]*types.Func{fn}, onType)
	own := b.Entries(true, onMethod...)
	b.resolve(b.source.site, own)
	b.addMethod(fn, nil, own)
}

// buildConcrete makes the model of an alias of a concrete type, and reports whether it has methods.
func (b *builder) buildConcrete(t types.Type) bool {
	b.Model.Kind = model.Concrete
	methods, generic := b.Loaded.ExportedMethods(b.Model.Name)
	target := b.TypeString(types.Unalias(t))
	_, isNamed := types.Unalias(t).(*types.Named)
	if len(methods) == 0 {
		fix := "name a type that has some"
		if isNamed {
			fix = "if its methods are on the pointer, write " + b.Model.Name + " = *" + target
		}
		b.Errorf(b.Pos, "%s has no exported methods; %s", target, fix)
		return false
	}
	for _, fn := range generic {
		b.Warnf(b.Pos, "the wrapper lacks %s, which is generic; "+
			"call it on the value itself, or list the methods that you need in an interface", fn.Name())
	}
	// Nobody can leave a method out of an alias, so one that cannot be written is no error.
	methods = slices.DeleteFunc(methods, func(fn *types.Func) bool {
		_, err := b.WriteSignature(fn.Name(), fn.Signature())
		if err != nil {
			b.Warnf(b.Pos, "the wrapper lacks %s, which cannot be written in this package: %v; "+
				"call it on the %s itself, or list the methods that you need in an interface", fn.Name(), err, target)
		}
		return err != nil
	})
	b.prepare(methods, b.directives)
	for _, fn := range methods {
		var doc []string
		if decl, ok := b.run.methods[fn.Pos()]; ok && !decl.Package.Std() {
			doc = readComments(decl.Field.Doc, nil, nil).doc
		}
		b.addMethod(fn, doc, nil)
	}
	return true
}
