package parse

import (
	"go/token"
	"go/types"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/retrygen/retrygen/internal/model"
)

// claimNames names the wrapper and its constructor, and checks that the names are free.
func (b *builder) claimNames(generated map[string]bool) {
	m, pos := b.Model, b.Pos
	for _, e := range b.Defaults {
		if e.Name == "wrap" && e.Names != nil {
			nameWrapper(m, e.Names[0].Text)
			pos = e.Names[0].Pos
		}
	}
	claim := func(name, remedy string) {
		key := b.Package.Name() + "." + name
		if generated[key] || b.Loaded.Declares(name) || types.Universe.Lookup(name) != nil || name == "init" || name == "main" {
			b.Errorf(pos, "the name %s is taken; %s", name, remedy)
		}
		generated[key] = true
	}
	if m.Kind != model.Function { // whose wrapper has no type of its own
		claim(m.Wrapper, "choose another with //retry:wrap name=T")
	}
	claim(m.Constructor, "give the wrapper another name with //retry:wrap name=T")
	if slices.ContainsFunc(m.Methods, func(m *model.Method) bool { return m.Policy != nil && m.Policy.Fallback }) {
		m.Fallback = m.Name + "Fallback"
		claim(m.Fallback, "rename that declaration, since fallback generates an interface of this name")
	}
}

func nameWrapper(m *model.Interface, name string) {
	m.Wrapper, m.Constructor = name, prefixed("New", "new", name)
}

// prefixed puts a word before name, so that the result is exported only if name is.
func prefixed(exported, unexported, name string) string {
	if token.IsExported(name) {
		return exported + name
	}
	first, size := utf8.DecodeRuneInString(name)
	return unexported + string(unicode.ToUpper(first)) + name[size:]
}
