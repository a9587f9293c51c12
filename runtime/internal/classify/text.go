package classify

import (
	"strconv"
	"strings"
)

// readText is the last resort, for an error that was written by hand or flattened with %v.
// A text can quote anything, so it is only ever found transient, and never if it also
// speaks of a refusal.
func (r *Report) readText(err error) {
	defer func() { _ = recover() }() // Error may panic, as any accessor may
	text := err.Error()
	var v Verdict
	if status := statusIn(text); status != 0 {
		v = Reply{Status: status}.Verdict()
		r.Conflict = r.Conflict || status == 409
	} else if i := strings.LastIndexByte(text, ':'); i >= 0 {
		v = networkWords.find(strings.TrimSpace(text[i+1:]), text)
	}
	// "invalid character" is how encoding/json meets a proxy's page.
	if v.Class == Transient && !contains(fold(strings.ReplaceAll(text, "invalid character '", "")), vetoes) {
		r.Verdict = v
	}
}

const (
	vetoes      = refusals + "|notallowed|unsupported|mustbe|alreadyexists|insufficientquota|canceled|listentcp"
	statusWords = "status|statuscode|status_code|httpstatus|http_status|http|http/1.0|http/1.1|http/2|http/2.0"
	fillerWords = "code|error|response"
	statusLines = "408 Request Timeout|409 Conflict|429 Too Many Requests|500 Internal Server Error|502 Bad Gateway|" +
		"503 Service Unavailable|503 Service Temporarily Unavailable|504 Gateway Time"
	quotes = "\"'`"
)

// statusIn returns the first HTTP status that text states outside quotation marks: after a word
// such as "status", or before its phrase. It returns 0 if there is none.
func statusIn(text string) int {
	if !hasThreeDigits(text) {
		return 0
	}
	var quoted bool
	var previous, label string // the last two words that were no fillers
	for text != "" {
		word, rest := cutWord(text)
		number := strings.TrimSuffix(word, ".")
		switch {
		case word == "":
		case quoted || strings.ContainsAny(word[:1], quotes):
			quoted = !strings.ContainsAny(word[len(word)-1:], quotes) || strings.HasSuffix(word, `\"`)
			label = ""
		case len(number) == 3 && "400" <= number && number < "530": // 550 is SMTP's
			if equals(label, statusWords) && previous != "exit" || begins(text, statusLines) {
				status, _ := strconv.Atoi(number)
				return status
			}
			if number < "430" { // perhaps a refusal, whose body is the rest of the text
				return 400
			}
		case !equals(word, fillerWords):
			previous, label = label, word
		}
		text = rest
	}
	return 0
}

// hasThreeDigits spares most texts the cost of being cut into words.
func hasThreeDigits(text string) bool {
	start := 0 // of the current run of digits
	for i, c := range []byte(text) {
		if c < '0' || c > '9' {
			start = i + 1
		} else if i-start == 2 {
			return true
		}
	}
	return false
}

// cutWord returns the text before and after the first separator.
func cutWord(text string) (word, rest string) {
	if i := strings.IndexAny(text, " \n:;,=()[]"); i >= 0 {
		return text[:i], text[i+1:]
	}
	return text, ""
}

// wordAfter returns the word that follows the first label in text.
func wordAfter(text, label string) string {
	_, rest, _ := strings.Cut(text, label)
	word, _ := cutWord(rest)
	return word
}
