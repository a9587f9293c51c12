package directive

import (
	"cmp"
	"fmt"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/suggest"
)

// args holds the words after a directive's name. Its parser takes those it knows,
// and what is left is an error. Only the first error is kept.
type args struct {
	*Directive
	spec *spec
	end  token.Pos // where to report something missing
	in   place

	plain  [][]Word          // each is a comma-separated list
	keys   []Word            // in the order written
	values map[string][]Word // by key
	known  []string          // the keys that were asked for
}

// fail records an error, unless there is one already.
func (a *args) fail(pos token.Pos, reason, fix string) {
	a.Err = cmp.Or(a.Err, &Error{pos, reason, fix})
}

// reject records an error in w, whose text is the one operand of the reason. A word that
// is not given has nothing wrong with it.
func (a *args) reject(w Word, reason, fix string) {
	if w.Given() {
		a.fail(w.Pos, fmt.Sprintf(reason, w.Text), fix)
	}
}

func (a *args) usage() string { return "write //retry:" + strings.Join(a.spec.forms(), " or ") }

// group sorts words into plain values and key=value pairs.
func (a *args) group(words []Word) {
	is := func(i int, text string) bool { return i < len(words) && words[i].Text == text }
	for len(words) > 0 {
		var key Word
		if is(1, "=") {
			key, words = words[0], words[2:]
			if len(words) == 0 || is(1, "=") {
				a.reject(key, "%s= has no value", a.usage())
				return
			}
		}
		if is(0, "=") || is(0, ",") {
			a.reject(words[0], "unexpected %q", a.usage())
			return
		}
		list := []Word{words[0]}
		for words = words[1:]; is(0, ","); {
			words = words[1:]
			if len(words) > 0 && !is(0, ",") && !is(0, "=") && !is(1, "=") {
				list, words = append(list, words[0]), words[1:]
			}
		}
		if !key.Given() {
			a.plain = append(a.plain, list)
			continue
		}
		key.Text = strings.ToLower(key.Text)
		if a.values[key.Text] != nil {
			a.reject(key, "%s= is given twice", "keep one")
		}
		a.keys = append(a.keys, key)
		a.values[key.Text] = list
	}
}

// list takes the values of key.
func (a *args) list(key string) []Word {
	a.known = append(a.known, key)
	return a.values[key]
}

// value takes the one value of key. It is the zero Word if key is not given.
func (a *args) value(key string) Word { return a.single(a.list(key)) }

func (a *args) single(list []Word) Word {
	if len(list) == 0 {
		return Word{}
	}
	if len(list) > 1 {
		a.reject(list[1], "unexpected %q after a comma", a.usage())
	}
	return list[0]
}

// optional takes the next plain value, if there is one.
func (a *args) optional() Word {
	if len(a.plain) == 0 {
		return Word{}
	}
	list := a.plain[0]
	a.plain = a.plain[1:]
	return a.single(list)
}

// required takes the next plain value.
func (a *args) required(what string) Word {
	w := a.optional()
	if !w.Given() {
		a.fail(a.end, a.Name+" needs "+what, a.usage())
	}
	return w
}

// rest takes all the plain values, of which there must be one.
func (a *args) rest(what string) []Word {
	if len(a.plain) == 0 || a.in == loose && len(a.plain) > 1 { // prose has no commas between its words
		a.fail(a.end, a.Name+" needs "+what, a.usage())
	}
	words := slices.Concat(a.plain...)
	a.plain = nil
	return words
}

// keyword takes the next plain value if it is the given word.
func (a *args) keyword(word string) Word {
	if len(a.plain) > 0 && strings.EqualFold(a.plain[0][0].Text, word) {
		return a.optional()
	}
	return Word{}
}

// off takes the word "off", if it is next.
func (a *args) off() bool {
	a.Off = a.keyword("off").Given()
	return a.Off
}

func (a *args) globs() {
	a.Methods = a.list("methods")
	for _, g := range a.Methods {
		if _, err := path.Match(g.Text, ""); err != nil {
			a.reject(g, "bad glob %q", "write a method name, with * for any run of letters")
		}
	}
}

func (a *args) finish() {
	for _, list := range a.plain {
		w := list[0]
		name, fix := strings.ToLower(w.Text), a.usage()
		if lookup(name) != nil {
			fix = "put //retry:" + name + " on a line of its own"
		} else if slices.Contains(a.known, name) {
			fix = "write " + w.Text + "=VALUE"
		}
		a.reject(w, "unexpected %q", fix)
	}
	for _, key := range a.keys {
		if !slices.Contains(a.known, key.Text) {
			a.reject(key, a.Name+" takes no key %q here", suggest.Or(key.Text, a.known, a.usage()))
		}
	}
}
