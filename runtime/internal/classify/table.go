package classify

import "strings"

// A table gives the verdict for a code or a text. Each line of its source is
//
//	VERDICT KEY|KEY... [if PHRASE|PHRASE...] [// comment]
//
// where the phrases are looked for in the error's message. The first line that fits decides.
type table map[string][]row

type row struct {
	Verdict
	phrases string
}

// A verdict with ! outranks the HTTP status that it comes with.
var verdicts = map[string]Verdict{
	"not-applied": notApplied, "transient": transient, "throttled": throttled, "permanent": permanent,
	"transient!": transient.by(serverCode), "throttled!": throttled.by(serverCode), "permanent!": permanent.by(serverCode),
	"broken": broken, "hopeless": hopeless, "bad-peer": permanent.by(badPeer), "tx-done": permanent.by(txDone),
}

func newTable(source string) table {
	t := table{}
	for line := range strings.Lines(source) {
		line, _, _ = strings.Cut(line, "//")
		line, phrases, _ := strings.Cut(strings.TrimSpace(line), " if ")
		name, keys, _ := strings.Cut(line, " ")
		for key := range strings.SplitSeq(keys, "|") {
			t[key] = append(t[key], row{verdicts[name], phrases})
		}
	}
	return t
}

func (t table) find(key, message string) Verdict {
	for _, r := range t[key] {
		if contains(message, r.phrases) {
			return r.Verdict
		}
	}
	return unknown
}

// matches reports whether text matches any of the phrases, which have | between them.
func matches(text, phrases string, match func(text, phrase string) bool) bool {
	for phrase := range strings.SplitSeq(phrases, "|") {
		if match(text, phrase) {
			return true
		}
	}
	return false
}

func contains(text, phrases string) bool { return matches(text, phrases, strings.Contains) }
func begins(text, phrases string) bool   { return matches(text, phrases, strings.HasPrefix) }
func equals(text, phrases string) bool   { return matches(text, phrases, strings.EqualFold) }
