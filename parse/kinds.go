package parse

import (
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
)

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
	b.resolve(b.source.site(), own)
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
