// Package directive reads retry directives, in comments and in live settings. It
// knows their syntax, and nothing of the code that they stand on.
package directive

import (
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/retrygen/retrygen/internal/suggest"
)

// MaxLength is the longest directive, in bytes.
const MaxLength = 8192

// Unlimited is the Count of "max-attempts unlimited".
const Unlimited = -1

// A Directive is one instruction. Its name says which other fields are set.
type Directive struct {
	Pos     token.Pos
	Name    string
	Slot    string // directives of one slot replace each other; "" if they add up
	Text    string // as written, without "//retry:"
	Methods []Word // the globs of methods=
	Err     *Error // if set, only Pos and Stray mean anything

	// Stray says that the line is an error on an interface or a method, but may
	// well be prose anywhere else.
	Stray bool
	loose bool // it has a space after the colon, or a near miss for a prefix

	Off       bool
	Count     int // attempts, or the max= of partition
	Duration  time.Duration
	Names     []Word // errors, a function, selectors such as req.ID, or a type name
	If        Word   // the if= of idempotent, if it is given
	From      string // the from= of resume
	Unit      string // its count=
	Length    string // its length=
	Backoff   Backoff
	Breaker   Breaker
	Budget    Budget
	Bulkhead  Bulkhead
	RateLimit RateLimit

	Selectors    []Word // all the words that name a parameter or a field
	Declarations []Name // all those that stand for an error or a function
}

// A Word is a piece of a directive.
type Word struct {
	Pos  token.Pos
	Text string
}

// Given reports whether w was written. The zero Word stands for one that is left out.
func (w Word) Given() bool { return w.Text != "" }

// An Error says what is wrong with a directive, and what to write instead.
type Error struct {
	Pos         token.Pos
	Reason, Fix string
}

func (e *Error) Error() string { return e.Reason + "; " + e.Fix }

// IsProse reports whether d only reads like a directive, as "Retry: log errors" does: it is
// loosely spelled, and has a plain word where one of params must stand. A line with a
// key or a field in it is not English, so a wrong name there is an error.
func (d *Directive) IsProse(params map[string]bool) bool {
	if !d.loose || strings.ContainsAny(d.Text, "=.") {
		return false
	}
	return slices.ContainsFunc(d.Selectors, func(w Word) bool { return !params[w.Text] })
}

func tooLong(pos token.Pos) *Error {
	return &Error{pos, fmt.Sprintf("directive is longer than %d bytes", MaxLength), "split it over several lines"}
}

// A place is where a directive is written.
type place uint8

const (
	exact place = iota // a comment that starts "retry:"
	loose              // a comment that might be prose
	live               // the settings of a running program
)

// parse reads what follows "retry:".
func parse(at token.Pos, body string, in place) *Directive {
	d := &Directive{Text: strings.Join(strings.FieldsFunc(body, isSpace), " "), loose: in == loose}
	a := &args{Directive: d, end: at, in: in, values: map[string][]Word{}}
	words := split(at, body[:min(len(body), MaxLength)])
	if len(words) == 0 {
		a.fail(at, "directive has no name", "write one of "+strings.Join(names(), ", "))
		return d
	}
	name := words[0]
	spec := lookup(strings.ToLower(name.Text))
	if spec == nil {
		a.reject(name, "unknown directive %q", suggest.Or(name.Text, names(), "run retrygen -h for the list"))
		return d
	}
	d.Name, d.Slot, a.spec, a.end = spec.name, spec.slot, spec, name.Pos
	words = words[1:]
	if len(words) > 0 && words[0].Text == "=" {
		words = words[1:]
	}
	a.group(words)
	spec.parse(a)
	if d.Name != "wrap" {
		a.globs()
	}
	a.finish()
	return d
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// wordPattern matches "=", ",", or what stands between those and the characters of isSpace.
var wordPattern = regexp.MustCompile(`[=,]|[^=,\s\v\x85\p{Z}\p{Cf}]+`)

// split cuts text into words.
func split(at token.Pos, text string) (words []Word) {
	for _, span := range wordPattern.FindAllStringIndex(text, -1) {
		words = append(words, Word{at + token.Pos(span[0]), text[span[0]:span[1]]})
	}
	return words
}

// Has reports whether one of the words is text.
func Has(words []Word, text string) bool {
	return slices.ContainsFunc(words, func(w Word) bool { return w.Text == text })
}
