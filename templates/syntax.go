package templates

import (
	"slices"
	"strings"
)

// These write Go's punctuation, and leave the layout to gofmt.

func commas(items ...string) string { return strings.Join(items, ", ") }

func call(function string, args ...string) string { return function + "(" + commas(args...) + ")" }

func returns(values ...string) string { return "return " + commas(values...) }

// lines puts each statement that is not "" on a line of its own.
func lines(statements ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(statements), func(s string) bool { return s == "" }), "\n")
}

// block writes head, and then the statements in braces.
func block(head string, statements ...string) string {
	return head + " {\n" + lines(statements...) + "\n}"
}

// when runs statement if all the conditions hold, of which there may be none.
func when(conditions []string, statement string) string {
	if conditions == nil {
		return statement
	}
	return block("if "+strings.Join(conditions, " && "), statement)
}

// indexed gives name its type arguments or parameters, if it has any.
func indexed(name string, types []string) string {
	if types == nil {
		return name
	}
	return name + "[" + commas(types...) + "]"
}

// inline writes the elements of a composite literal on one line.
func inline(items []string) string { return "{" + commas(items...) + "}" }

// multiline writes them each on a line of its own.
func multiline(items []string) string {
	if items == nil {
		return "{}"
	}
	return "{\n" + strings.Join(items, ",\n") + ",\n}"
}

// comment returns text as a comment, ready to stand before a declaration.
func comment(text ...string) (s string) {
	for _, line := range text {
		s += strings.TrimRight("// "+line, " ") + "\n"
	}
	return s
}
