package directive

import (
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// settable are the directives that can change while a program runs.
var settable = []string{
	"max-attempts", "max-elapsed", "wait-out", "backoff", "timeout", "deadline", "hedge",
	"breaker", "budget", "bulkhead", "rate-limit",
}

// ParseLine reads one line of live settings: directives between semicolons, with or
// without "//retry:", as far as a // or # comment. Positions are columns, in bytes
// from 1. Unlike source, the line may say "breaker open", and may not say what only
// generated code can do. The caller must check the Err of each directive.
func ParseLine(line string) (found []*Directive) {
	line, _, _ = strings.Cut(line, "#")
	at := token.Pos(1)
	for statement := range strings.SplitSeq(line, ";") {
		for i, part := range strings.Split(statement, "//") {
			switch {
			case i > 0:
				d := liveComment(at, part)
				if d == nil {
					return found
				}
				found, at = append(found, d), at+token.Pos(len("//"))
			case strings.TrimFunc(part, isSpace) != "":
				found = append(found, parseLive(at, part))
			}
			at += token.Pos(len(part))
		}
		at += token.Pos(len(";"))
	}
	return found
}

// liveComment reads what follows the // at pos, and returns nil for prose. As in source,
// "rety:timeout 1s" is a mistake, and "Retry: less for now" is prose.
func liveComment(pos token.Pos, text string) *Directive {
	var d *Directive
	if prefix.MatchString(text) {
		d = parseLive(pos+2, text)
		if d.Err == nil {
			return d
		}
	}
	switch source := readLine(pos, pos+2, text); {
	case source == nil || source[0].IsProse(nil):
		return nil
	case d == nil:
		return source[0]
	}
	return d
}

func parseLive(at token.Pos, text string) *Directive {
	pos := at + token.Pos(len(text)-len(strings.TrimLeftFunc(text, isSpace)))
	if len(text) > MaxLength {
		return &Directive{Pos: pos, Err: tooLong(pos)}
	}
	lead := prefix.FindString(text)
	d := parse(at+token.Pos(len(lead)), text[len(lead):], live)
	d.Pos = pos
	if d.Name != "" && !slices.Contains(settable, d.Name) {
		d.Err = &Error{
			Pos: pos, Reason: fmt.Sprintf("%s cannot be set while the program runs, since %s", d.Name, whyFixed(d)),
			Fix: "change it in the source, or set one of " + strings.Join(settable, ", "),
		}
	}
	return d
}

func whyFixed(d *Directive) string {
	switch {
	case d.Slot == Safety || slices.Contains([]string{"replayable", "reset", "resume"}, d.Name):
		return "it decides what is safe to repeat"
	case d.Name == "on-result" || slices.Contains(Classes, d.Name):
		return "it decides which failures are safe to retry"
	}
	return "the generated code depends on it"
}
