package retrycontrol

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/directive"
)

// MaxSize is the longest text that [Control.Set] takes, in bytes.
const MaxSize = 64 << 10

// maxErrors is how many bad lines one error names.
const maxErrors = 10

// A line is one directive of the settings. It never changes.
type line struct {
	*directive.Directive
	number int
	globs  []glob // nil for all methods
	guard  string // the settings of the guard that it makes, spelled one way
	key    string // the same for lines that make the same guard for the same methods
}

// parse returns the directives of text, nearest first: those with methods= from last
// to first, and then the others.
func parse(text string) ([]*line, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the settings are %d bytes long, and the limit is %d; cover several methods with one glob", len(text), MaxSize)
	}
	var scoped, general []*line
	var problems []error
	for i, source := range splitLines(text) {
		if strings.Contains(source, "\x00") {
			return nil, fmt.Errorf("line %d: the text has a zero byte; save it as UTF-8", i+1)
		}
		for _, d := range directive.ParseLine(source) {
			if err := cmp.Or(d.Err, checkConflict(d, general)); err != nil {
				problems = append(problems, fmt.Errorf("line %d, column %d: %w", i+1, err.Pos, err))
			} else if l := newLine(d, i+1); l.globs != nil {
				scoped = append(scoped, l)
			} else {
				general = append(general, l)
			}
		}
		if len(problems) > maxErrors {
			problems = append(problems[:maxErrors], errors.New("too many errors"))
			break
		}
	}
	slices.Reverse(scoped)
	return append(scoped, general...), errors.Join(problems...)
}

// splitLines cuts text at LF, CRLF or CR, and drops a byte order mark.
func splitLines(text string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff")), "\n")
}

// checkConflict refuses a second directive of one name for all methods, since neither is nearer.
func checkConflict(d *directive.Directive, general []*line) *directive.Error {
	i := slices.IndexFunc(general, func(l *line) bool { return l.Name == d.Name })
	if i < 0 || d.Methods != nil {
		return nil
	}
	return &directive.Error{Pos: d.Pos, Reason: fmt.Sprintf("%q conflicts with %q on line %d", d.Text, general[i].Text, general[i].number), Fix: "keep one"}
}

func newLine(d *directive.Directive, number int) *line {
	l := &line{Directive: d, number: number, guard: describeGuard(newGuard(d))}
	var scope []string
	for _, w := range d.Methods {
		l.globs, scope = append(l.globs, newGlob(w.Text)), append(scope, strings.ToLower(w.Text))
	}
	slices.Sort(scope)
	l.key = l.guard + " " + strings.Join(scope, ",")
	return l
}

func (l *line) covers(name []string) bool {
	return l.globs == nil || slices.ContainsFunc(l.globs, func(g glob) bool { return g.matches(name) })
}

// A glob is a pattern for the names of methods.
type glob struct {
	parts []string // from splitName
	pkg   string   // what stands before a final ".*", as written
}

func newGlob(text string) glob {
	g := glob{parts: splitName(text)}
	if pkg, ok := strings.CutSuffix(text, ".*"); ok {
		g.pkg = pkg
	}
	return g
}

// splitName returns the parts between the dots, in lower case. A slash, which a
// closure's name may hold, gives way to a character that * matches.
func splitName(name string) []string {
	return strings.Split(strings.ReplaceAll(strings.ToLower(name), "/", "\x00"), ".")
}

// matches compares g with the end of name, part by part, so that Pay* picks out
// the method Payout and not every method of Payments. A whole package is picked out
// only in lower case, or Payments.* would take in the rest of package payments.
func (g glob) matches(name []string) bool {
	if len(name) == 3 && g.pkg != "" && g.pkg == name[0] {
		return true
	}
	return len(g.parts) <= len(name) && slices.EqualFunc(g.parts, name[len(name)-len(g.parts):], func(pattern, part string) bool {
		ok, _ := path.Match(pattern, part) // a bad pattern matches nothing
		return ok
	})
}
