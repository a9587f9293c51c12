package values

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/shape"
)

// The kinds of argument through which an attempt runs the caller's code.
const (
	callback kind = "a callback"
	handler  kind = "an interface that may be a handler or a source"
	options  kind = "a list of options that can set a reader or a writer"
)

func (f *Finder) callerKind(t types.Type) kind {
	switch {
	case f.inputKind(t) != nothing || f.isService(t):
		return nothing
	case f.areOptions(t):
		return kindIf(options, slices.ContainsFunc(optionFuncs(shape.ElementOf(t)), f.canSetReader))
	case shape.IsFunc(t):
		return kindIf(callback, !f.isRepeatable(shape.FuncOf(t)))
	}
	return kindIf(handler, f.isHandler(t))
}

func (f *Finder) holdsNoCallbacks(t types.Type) bool {
	return f.isService(t) || isHTTP(t) || f.inputKind(t) != nothing || f.areOptions(t)
}

// isRepeatable recognises the body of a transaction, an update, and a function of a context that
// is no source of items. All are made to be run again.
func (f *Finder) isRepeatable(sig *types.Signature) bool {
	data, results := dataOf(sig), shape.Types(sig.Results())
	if len(data) == 0 {
		source := len(results) > 1 && types.Identical(results[1], shape.Bool) ||
			slices.ContainsFunc(results, f.isUsedUp)
		return sig.Params().Len() > 0 && !source
	}
	updates := slices.ContainsFunc(results, func(result types.Type) bool {
		answer := types.Identical(result, shape.Bool) || types.Identical(result, shape.Error)
		return !answer && shape.Contains(data, result)
	})
	return updates || !slices.ContainsFunc(data, func(t types.Type) bool { return !shape.TraitsOf(t).IsTransaction() })
}

// dataOf returns the types of sig's parameters that are not contexts.
func dataOf(sig *types.Signature) []types.Type {
	return slices.DeleteFunc(shape.Types(sig.Params()), isContext)
}

func isContext(t types.Type) bool { return shape.HasContext(t) && !shape.IsRequest(t) }

func (f *Finder) isHandler(t types.Type) bool {
	methods := methodsOf(t)
	return slices.ContainsFunc(methods, func(m *types.Func) bool {
		name := m.Name()
		params, results := shape.Types(m.Signature().Params()), shape.Types(m.Signature().Results())
		if shape.StartsWith(name, "Marshal", "Unmarshal", "Gob", "Value", "Validate", "Format",
			"Unwrap", "Equal", "Compare", "WithContext") ||
			name == "Scan" || name == "Encode" && params == nil || name == "AppendText" || name == "AppendBinary" {
			return false
		}
		return len(methods) == 1 && params != nil || slices.ContainsFunc(params, isContext) ||
			slices.ContainsFunc(results, func(t types.Type) bool {
				return types.Identical(t, shape.Error) || f.isUsedUp(t) || shape.IsChannel(t) && name != "Done" ||
					shape.IsFunc(t) && f.shape(t).IsIterator()
			})
	})
}

// areOptions reports whether t is a list of functions that are there to change what they are
// handed, of structs that hold one, or of interfaces that have one or are sealed.
func (f *Finder) areOptions(t types.Type) bool {
	option := shape.ElementOf(t)
	if option == nil || f.inputs.has(option) {
		return false
	}
	if methods := methodsOf(option); len(methods) > 1 {
		return !slices.ContainsFunc(methods, (*types.Func).Exported)
	}
	funcs := optionFuncs(option)
	return funcs != nil && !slices.ContainsFunc(funcs, cannotConfigure)
}

// optionFuncs returns the function that t is, those in its fields, or its one method.
func optionFuncs(t types.Type) (funcs []*types.Signature) {
	candidates := []types.Type{t}
	for _, v := range shape.FieldsOf(t) {
		candidates = append(candidates, v.Type())
	}
	if methods := methodsOf(t); len(methods) == 1 && !shape.IsTypeParam(t) {
		candidates = append(candidates, methods[0].Type())
	}
	for _, t := range candidates {
		if sig := shape.FuncOf(t); sig != nil {
			funcs = append(funcs, sig)
		}
	}
	return funcs
}

func cannotConfigure(sig *types.Signature) bool {
	return !slices.ContainsFunc(dataOf(sig), func(t types.Type) bool {
		switch t.Underlying().(type) {
		case *types.Pointer, *types.Map, *types.Interface:
			return true
		}
		return shape.Contains(shape.Types(sig.Results()), t)
	})
}

// canSetReader is true only of the options that the runtime can apply.
func (f *Finder) canSetReader(option *types.Signature) bool {
	params := shape.Types(option.Params())
	return len(params) == 1 && !isHTTP(params[0]) && f.usedUp.has(params[0])
}

// findCallbacks has the callbacks in parameter i watched, and stops the call for those that cannot be.
func (a *analysis) findCallbacks(at model.Place, t types.Type) {
	for _, f := range a.callers.find(at, t, a.typeVouched) {
		sig, isFunc := f.typ.Underlying().(*types.Signature)
		watchable := isFunc && !f.Indirect() && !f.unreachable
		if watchable {
			var err error
			f.Func, err = a.WriteSignature("", sig)
			watchable, f.Fails = err == nil, shape.EndsInError(sig)
		}
		switch {
		case a.Stream != nil && a.Stream.Pushed() && f.Label == a.Stream.Place.Label:
			continue
		case a.seenTo(f.Label):
			// Its errors still end the call, unless they may be those of a download that it reads.
			if !watchable || !f.Fails || a.Stream != nil && !a.Stream.Pushed() ||
				slices.ContainsFunc(dataOf(sig), a.isUsedUp) {
				continue
			}
			f.Use = model.WatchReplayable
		case a.Policy.Safety == model.Atomic && isFunc &&
			(len(dataOf(sig)) > 0 || returnsAtMostError(sig)):
			continue // it is repeated only if nothing has happened, but a source may have been drained by then
		case watchable:
			f.Use = model.Watch
		case f.kind == options && !f.unreachable:
			f.Use = model.Options
			a.warnOnce(f.Place, "is "+string(options))
		default:
			f.Use, f.Unset = model.Once, unsetOf(cmp.Or(f.outer, f.typ))
			if f.outer != nil {
				f.Path = f.Path[:len(f.Path)-1]
			}
			a.warnOnce(f.Place, "is or holds "+string(f.kind)+", and cannot be watched")
		}
		a.Replayed = append(a.Replayed, f.Place)
	}
}

// unsetOf says how to tell that a value of type t holds nothing.
func unsetOf(t types.Type) model.Unset {
	switch t.Underlying().(type) {
	case *types.Slice, *types.Map:
		return model.Empty
	case *types.Struct, *types.Array:
		return model.Never
	}
	if shape.IsTypeParam(t) {
		return model.Never
	}
	return model.Nil
}
