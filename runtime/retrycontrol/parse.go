package retrycontrol

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/directive"
)

// MaxSize is the longest text that [Control.Set] takes, in bytes.
const MaxSize = 64 << 10

// A line is one directive of the settings. It never changes.
type line struct {
	*directive.Directive
	number int
	guard  string // the settings of the guard that it makes, spelled one way; or empty
	key    string // the same for lines that make the same guard for the same globs
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// parse returns the directives of text, farthest first: those for all methods, and then those
// with methods=.
func parse(text string) ([]*line, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the settings are %d bytes long, and the limit is %d; cover several methods with one glob",
			len(text), MaxSize)
	}
	var scoped, general []*line
	for i, source := range strings.Split(lineEndings.Replace(strings.TrimPrefix(text, "\ufeff")), "\n") {
		if strings.Contains(source, "\x00") {
			return nil, fmt.Errorf("line %d: the text has a zero byte; save it as UTF-8", i+1)
		}
		for _, d := range directive.ParseLine(source) {
			switch other := nearest(general, d.Name); {
			case d.Err != nil:
				return nil, fmt.Errorf("line %d, column %d: %w", i+1, d.Err.Pos, d.Err)
			case d.Methods != nil:
				scoped = append(scoped, newLine(d, i+1))
			case other != nil: // neither is nearer
				return nil, fmt.Errorf("line %d, column %d: %q conflicts with %q on line %d; keep one",
					i+1, d.Pos, d.Text, other.Text, other.number)
			default:
				general = append(general, newLine(d, i+1))
			}
		}
	}
	return append(general, scoped...), nil
}

func newLine(d *directive.Directive, number int) *line {
	var scope []string
	for _, glob := range d.Methods {
		scope = append(scope, strings.ToLower(glob.Text))
	}
	slices.Sort(scope)
	var guard string
	if !d.Off {
		s := directive.Settings{Breaker: &d.Breaker, Budget: &d.Budget, Bulkhead: &d.Bulkhead, RateLimit: &d.RateLimit}
		guard = guardText(s, d.Name)
	}
	return &line{d, number, guard, fmt.Sprintln(d.Name, guard, scope)}
}

// nearest returns the last of the lines that has the name, or nil.
func nearest(lines []*line, name string) *line {
	for _, l := range slices.Backward(lines) {
		if l.Name == name {
			return l
		}
	}
	return nil
}

// splitName returns the parts between the dots, in lower case. A slash, which a
// closure's name may hold, gives way to a character that * matches.
func splitName(name string) []string {
	return strings.Split(strings.ReplaceAll(strings.ToLower(name), "/", "\x00"), ".")
}

// matches compares glob with the end of m's name, part by part, so that Pay* picks out
// the method Payout and not every method of Payments. A whole package is picked out
// only in lower case, or Payments.* would take in the rest of package payments.
func (m *method) matches(glob directive.Word) bool {
	parts := splitName(glob.Text)
	ok, _ := path.Match(strings.Join(parts, "/"), strings.Join(m.name[max(len(m.name)-len(parts), 0):], "/"))
	return ok || len(m.name) == 3 && glob.Text == m.name[0]+".*"
}

func (l *line) covers(m *method) bool {
	return l.Methods == nil || slices.ContainsFunc(l.Methods, m.matches)
}
