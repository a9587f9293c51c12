package directive

import (
	"fmt"
	"go/token"
	"regexp"
	"strings"
)

var (
	// prefix is "retry:" as people type it.
	prefix = regexp.MustCompile(`^/?[\s\p{Z}\p{Cf}]*(?i:retry)([\s\p{Z}]*[:：][\s\p{Z}]*)`)
	// slip is a near miss, which is worth an error if a whole directive follows.
	slip = regexp.MustCompile(`^(?i:retry[ .;_/=-]|\s*[@+#]?(retrygen|go:retry|retry|rerty|rtery|rety|retr|retyr|retrry):)`)
)

// A Line is one line of a comment.
type Line struct {
	Text       string       // as a // comment
	Directives []*Directive // nil for prose
}

// Read returns the lines of the comment, with its // or /* */, that starts at pos.
func Read(pos token.Pos, comment string) (lines []Line) {
	if text, ok := strings.CutPrefix(comment, "//"); ok {
		return []Line{{comment, readLine(pos, pos+2, text)}}
	}
	at := pos + 2
	for line := range strings.Lines(strings.TrimSuffix(comment[2:], "*/")) {
		text := strings.TrimLeft(line, " \t*")
		start := at + token.Pos(len(line)-len(text))
		text = strings.TrimRight(text, "\n")
		lines = append(lines, Line{"// " + text, readLine(start, start, text)})
		at += token.Pos(len(line))
	}
	return lines
}

// Buried returns a directive that follows other text in the comment, with the
// error that says so, or nil.
func Buried(pos token.Pos, comment string) *Directive {
	text := comment[2:]
	i := strings.Index(text, "//")
	if i < 0 || comment[1] == '*' || strings.TrimSpace(text[:i]) == "" || readLine(pos, pos+2, text) != nil {
		return nil
	}
	pos += 2 + token.Pos(i)
	found := readLine(pos, pos+2, text[i+2:])
	if len(found) == 0 || found[0].Err != nil {
		return nil
	}
	d := found[0]
	d.Err = &Error{pos, "this directive follows other text in a comment", "move it to a line of its own"}
	return d
}

// readLine reads text, which starts at the position at, in a comment that starts at pos.
func readLine(pos, at token.Pos, text string) []*Directive {
	m := prefix.FindStringSubmatch(text)
	ours := m != nil
	if !ours {
		m = slip.FindStringSubmatch(text)
	}
	if m == nil {
		return nil
	}
	in := exact
	if !ours || m[1] != ":" {
		in = loose
	}
	body, comment, _ := strings.Cut(text[len(m[0]):], "//")
	at += token.Pos(len(m[0]))
	d := parse(at, body, in)
	d.Pos = pos
	switch {
	case d.Err != nil && in == loose, d.Text == "" && m[0] != "retry:":
		return nil // prose
	case !ours:
		d.Err, d.Stray = &Error{pos, fmt.Sprintf("unknown prefix %q", strings.TrimSpace(m[0])), "write //retry:" + d.Text}, true
	case d.Text == "":
		d.Stray = true // perhaps a label, commented out
	}
	if len(text) > MaxLength {
		d.Err = tooLong(pos)
		return []*Directive{d}
	}
	next := at + token.Pos(len(body))
	return append([]*Directive{d}, readLine(next, next+2, comment)...)
}
