package classify

import (
	"strconv"
	"strings"
)

// A table gives the finding for a code or a text. Each line of its source is
//
//	FINDING KEY|KEY... [if PHRASES] [unless PHRASES] [// comment]
//
// where the phrases are looked for in the error's message. The first line that fits decides,
// and the key * stands for any other. The blank first line makes the empty key unknown.
type table map[string][]row

type row struct {
	finding
	when, unless phrases
}

// A finding with ! outranks the HTTP status that it comes with.
var findings = map[string]finding{
	"not-applied": notApplied, "transient": transient, "throttled": throttled, "permanent": permanent,
	"transient!": transient.by(serverCode), "throttled!": throttled.by(serverCode), "permanent!": permanent.by(serverCode),
	"broken": broken, "hopeless": hopeless, "bad-peer": permanent.by(badPeer), "tx-done": permanent.by(txDone),
}

func newTable(source string) table {
	t := table{}
	for line := range strings.Lines(source) {
		line, _, _ = strings.Cut(line, "//")
		line, unless, _ := strings.Cut(strings.TrimSpace(line), " unless ")
		line, when, _ := strings.Cut(line, " if ")
		name, keys, _ := strings.Cut(line, " ")
		for key := range strings.SplitSeq(keys, "|") {
			t[key] = append(t[key], row{findings[name], phrases(when), phrases(unless)})
		}
	}
	return t
}

func (t table) find(key, message string) finding {
	for _, r := range t[key] {
		if (r.when == "" || r.when.in(message)) && !r.unless.in(message) {
			return r.finding
		}
	}
	for _, r := range t["*"] {
		return r.finding
	}
	return unknown
}

func (t table) number(key int, message string) finding {
	return t.find(string(strconv.AppendInt(make([]byte, 0, 20), int64(key), 10)), message) // on the stack
}

// phrases are alternatives, with | between them.
type phrases string

func (p phrases) match(text string, matches func(text, phrase string) bool) bool {
	for rest := string(p); rest != "" && text != ""; {
		phrase, after, _ := strings.Cut(rest, "|")
		if matches(text, phrase) {
			return true
		}
		rest = after
	}
	return false
}

func (p phrases) in(text string) bool    { return p.match(text, strings.Contains) }
func (p phrases) begin(text string) bool { return p.match(text, strings.HasPrefix) }
func (p phrases) equal(text string) bool { return p.match(text, strings.EqualFold) }
