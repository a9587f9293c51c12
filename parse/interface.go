package parse

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/loader"
	"github.com/retrygen/retrygen/parse/internal/policy"
	"github.com/retrygen/retrygen/parse/internal/selector"
	"github.com/retrygen/retrygen/parse/internal/shape"
	"github.com/retrygen/retrygen/parse/internal/streams"
	"github.com/retrygen/retrygen/parse/internal/typesource"
	"github.com/retrygen/retrygen/parse/internal/values"
)

// maxMethods is the most methods that an interface may have.
const maxMethods = 20_000

// A builder makes the model of one interface, by putting questions to its parts.
type builder struct {
	run    *run
	source *source
	spec   *ast.TypeSpec
	model  *model.Interface

	report   *diag.Reporter
	writer   *typesource.Writer
	names    *resolver
	defaults *policy.Defaults
	values   *values.Finder
	streams  *streams.Finder
	siblings map[*types.TypeName]sibling // found when wrap-results first needs them

	holdsErrors bool // some method lacks only result-error to be guarded
}

func (b *builder) selectors() selector.Resolver {
	return selector.Resolver{Package: b.source.pkg, Source: b.writer}
}

// refuse reports why the type cannot be wrapped, and returns false.
func (b *builder) refuse(reason, fix string) bool {
	b.report.Error(b.spec.Name.Pos(), diag.Problem{Subject: b.spec.Name.Name, Reason: reason, Fix: fix})
	return false
}

func (b *builder) build(a *annotated) bool {
	name := b.spec.Name
	obj := b.writer.Package.Scope().Lookup(name.Name)
	if obj == nil || obj.Pos() != name.Pos() {
		return b.refuse("cannot be referred to", "give the interface a name of its own")
	}
	t := obj.Type()
	iface, isInterface := t.Underlying().(*types.Interface)
	sig, isFunction := t.Underlying().(*types.Signature)
	switch {
	case !shape.IsValid(shape.Deref(t)):
		b.reportInvalid(b.source.pkg, b.spec, name.Pos(), name.Name)
		return false
	case !isInterface && len(a.directives) == 0:
		return false // what is wrong with its comments has been reported
	case !isInterface && !isFunction && !b.spec.Assign.IsValid():
		b.report.Error(a.directives[0].Pos, diag.Newf("%s is not an interface", name.Name).
			Fixf("put the directive on an interface that has its methods"))
		return false
	}

	b.model = &a.model
	b.model.Pos, b.model.Deprecated = b.report.Position(name.Pos()), a.deprecation()
	b.typeParams(t)
	switch {
	case isFunction:
		b.buildFunction(sig, a.directives)
	case isInterface && !b.buildInterface(iface, a.directives), !isInterface && !b.buildConcrete(t, a.directives):
		return false
	}
	b.needBuiltins(name.Pos(), name.Name, "string")
	if b.model.AskedAt.IsValid() {
		b.needBuiltins(name.Pos(), name.Name, "bool", "nil")
	}
	b.checkAsked(b.model)
	b.defaults.CheckUsed()
	b.values.CheckTransaction(t, name.Pos(), b.defaults)
	b.warn()
	return true
}

// buildInterface makes the model of an interface, and reports whether it can be wrapped.
func (b *builder) buildInterface(iface *types.Interface, directives []*directive.Directive) bool {
	name := b.spec.Name
	all, complete := declarations(iface)
	if !complete {
		b.reportInvalid(b.source.pkg, b.spec, name.Pos(), name.Name)
		return false
	}
	if !iface.IsMethodSet() {
		return b.refuse("is a constraint, so it has no values to wrap", "annotate an interface that has only methods")
	}
	if iface.NumMethods() > maxMethods {
		return b.refuse(fmt.Sprintf("has more than %d methods", maxMethods), "split it")
	}
	visible := slices.DeleteFunc(slices.Clone(all), func(d *declared) bool {
		return !shape.Visible(d.method, b.writer.Package)
	})
	b.model.Sealed = len(visible) < len(all)
	methods := make([]*types.Func, len(visible))
	for i, d := range visible {
		methods[i] = d.method
	}
	b.prepare(methods, directives)
	for _, d := range visible {
		doc, own := b.readMethod(d)
		b.addMethod(d.method, doc, own)
	}
	return true
}

// prepare makes the builder's parts, for the given methods and their defaults.
func (b *builder) prepare(methods []*types.Func, defaults []*directive.Directive) {
	names := make([]string, len(methods))
	for i, fn := range methods {
		names[i] = fn.Name()
	}
	slices.Sort(names)
	b.defaults = policy.NewDefaults(b.report, b.model.Name, names, defaults)
	b.values = values.NewFinder(b.selectors(), b.report, b.model, methods)
	b.streams = streams.NewFinder(b.selectors(), b.values, b.model)
	b.names = &resolver{
		run: b.run, report: b.report, writer: b.writer, at: b.source.site(), iface: b.spec.Name, model: b.model,
		rules: map[directive.Word][]model.Rule{}, predicates: map[directive.Word]*declaration{},
	}
	b.names.resolve(b.source.site(), b.defaults.Entries)
}

// warn reports what generates, but guards less than its author would expect.
func (b *builder) warn() {
	if slices.ContainsFunc(b.model.Methods, func(m *model.Method) bool { return m.Policy != nil || m.Wrapped != nil }) {
		b.defaults.Warn()
		return
	}
	fix := "give it a method that returns an error, or remove its directives"
	if b.holdsErrors {
		fix = "add //retry:result-error, since its results keep their errors inside"
	}
	b.report.Warn(b.spec.Name.Pos(), diag.Newf("%s has no guarded method, so every call goes straight through",
		b.model.Name).
		Fixf("%s", fix))
}

// reportInvalid reports the type errors inside node, or else a general one at pos.
func (b *builder) reportInvalid(pkg *loader.Package, node ast.Node, pos token.Pos, what string) {
	found := false
	for _, e := range pkg.TypeErrors {
		if node.Pos() <= e.Pos && e.Pos < node.End() {
			found = true
			b.report.Error(e.Pos, diag.Newf("%s", e.Msg).Fixf("fix it, since the wrapper must name this type"))
		}
	}
	if !found {
		b.report.Error(pos, diag.Newf("%s uses a type that does not compile, comes from C or is in a missing module",
			what).
			Fixf("run go vet to see which, or give a C type a Go name"))
	}
}

func (b *builder) typeParams(t types.Type) {
	for p := range typeParamsOf(t).TypeParams() {
		constraint, err := b.writer.Type(p.Constraint())
		if errors.Is(err, typesource.ErrInvalid) {
			b.reportInvalid(b.source.pkg, b.spec.TypeParams, p.Obj().Pos(), p.Obj().Name())
		} else if err != nil {
			b.report.Error(p.Obj().Pos(), diag.Newf("the constraint cannot be written again: %v", err).
				Fixf("give it a name"))
		}
		b.model.TypeParams = append(b.model.TypeParams, model.Var{Name: p.Obj().Name(), Type: constraint})
	}
}
