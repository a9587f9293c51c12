// Package redact takes queries and credentials out of text that is to be logged.
// Clients put whole URLs and connection strings into their errors.
package redact

import "strings"

const mask = "REDACTED"

// secrets are the endings of names whose values are credentials, in lower case.
var secrets = [...]string{
	"password", "passwd", "pwd", "secret", "token",
	"apikey", "api_key", "api-key", "accountkey", "accesskey", "signature",
}

// Text returns s with a mask in place of each URL's query, fragment and user, the
// user of a MySQL data source name, what follows "Bearer" or "Authorization: Basic",
// and the value in pairs such as password=x. It takes linear time.
func Text(s string) string {
	var out strings.Builder
	for s != "" {
		n := wordLength(s, strings.HasSuffix(out.String(), `"`))
		word := s[:n]
		if s = s[n:]; strings.HasSuffix(out.String(), "Bearer ") || strings.HasSuffix(out.String(), "uthorization: Basic ") {
			word = mask
		}
		out.WriteString(clean(word))
	}
	return out.String()
}

const breaks = " \t\r\n\""

// wordLength measures a run of text up to a space or a quote, or one of those. Quotes
// make one word of a URL's query, as net/url prints it, and of the value in a pair.
func wordLength(s string, quoted bool) int {
	n := strings.IndexAny(s, breaks)
	if n < 0 {
		return len(s)
	}
	if quoted && strings.Contains(s[:n], "?") && strings.Contains(s[:n], "/") && !strings.HasSuffix(s[:n], `\`) {
		return n + untilQuote(s[n:], '"')
	}
	if i := strings.IndexByte(s[:n], '='); i >= 0 && isSecret(s[:i]) && (s[i+1] == '"' || s[i+1] == '\'') {
		return min(i+2+untilQuote(s[i+2:], s[i+1])+1, len(s))
	}
	return max(n, 1)
}

func untilQuote(s string, quote byte) (n int) {
	for ; n < len(s) && s[n] != quote; n++ {
		if s[n] == '\\' {
			n++
		}
	}
	return min(n, len(s))
}

func clean(word string) string {
	i := strings.IndexAny(word, "?#")
	if i >= 0 && i < len(word)-1 && (strings.Contains(word[:i], "://") || strings.Contains(word[i:], "=")) {
		return clean(word[:i]) + word[i:i+1] + mask
	}
	if scheme, rest, ok := strings.Cut(word, "://"); ok {
		host, _, _ := strings.Cut(rest, "/")
		if at := strings.LastIndexByte(host, '@'); at >= 0 {
			word = scheme + "://" + mask + rest[at:]
		}
	}
	for _, network := range [...]string{"@tcp(", "@unix("} {
		if at := strings.LastIndex(word, network); at > 0 {
			word = mask + word[at:]
		}
	}
	for i := range len(word) - 1 {
		if word[i] == '=' && isSecret(word[:i]) {
			return word[:i+1] + mask
		}
	}
	return word
}

func isSecret(name string) bool {
	for _, s := range &secrets {
		if len(name) >= len(s) && strings.EqualFold(name[len(name)-len(s):], s) {
			return true
		}
	}
	return false
}
