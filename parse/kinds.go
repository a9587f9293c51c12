package parse

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/policy"
)

// buildFunction makes the model of a function type, which is its own only method.
func (b *builder) buildFunction(sig *types.Signature, directives []*directive.Directive) {
	b.model.Kind = model.Function
	fn := types.NewFunc(b.spec.Name.Pos(), b.writer.Package, b.model.Name, sig)
	var onType, onMethod []*directive.Directive
	for _, d := range directives {
		if d.Name == "wrap" {
			onType = append(onType, d)
		} else {
			onMethod = append(onMethod, d)
		}
	}
	b.prepare([]*types.Func{fn}, onType)
	own := policy.Entries(b.report, onMethod, true)
	b.names.resolve(b.source.site(), own)
	b.addMethod(fn, nil, own)
}

// buildConcrete makes the model of an alias of a concrete type, and reports whether it has methods.
func (b *builder) buildConcrete(t types.Type, directives []*directive.Directive) bool {
	b.model.Kind = model.Concrete
	name := b.spec.Name
	methods := b.source.pkg.ExportedMethods(name.Name)
	target := b.writer.String(types.Unalias(t))
	_, isNamed := types.Unalias(t).(*types.Named)
	if len(methods) == 0 {
		problem := diag.Newf("%s has no exported methods", target).Fixf("name a type that has some")
		if isNamed {
			problem.Fix = "if its methods are on the pointer, write " + name.Name + " = *" + target
		}
		b.report.Error(name.Pos(), problem)
		return false
	}
	// Nobody can leave a method out of an alias, so one that cannot be written is no error.
	methods = slices.DeleteFunc(methods, func(fn *types.Func) bool {
		_, err := b.writer.Signature(fn)
		if err != nil {
			b.report.Warn(name.Pos(), diag.Newf("the wrapper lacks %s, which cannot be written in this package: %v",
				fn.Name(), err).
				Fixf("call it on the %s itself, or list the methods that you need in an interface", target))
		}
		return err != nil
	})
	b.prepare(methods, directives)
	for _, fn := range methods {
		var doc []string
		if decl, ok := b.run.methods[fn.Pos()]; ok && !decl.Package.Std() {
			doc = readField(&ast.Field{Doc: decl.Field.Doc}).doc
		}
		b.addMethod(fn, doc, nil)
	}
	return true
}
